"""What a policy is told about its body, and what its answer means."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from davis_core.arrays import Array, Namespace, unrotate

POLICY_RATE = 50.0  # Hz
HISTORY_STEPS = 5
COMMAND_SIZE = 3
_DOWN = (0.0, 0.0, -1.0)


class Sample(NamedTuple):
    """Proprioception in physical units, the same for every model. Leading axes, if any, are time, oldest first."""

    gyro: Array  # rad/s, pelvis frame
    gravity: Array  # unit vector, pelvis frame
    position: Array  # rad
    speed: Array  # rad/s; zero for the head, whose servos report none
    target: Array  # rad; the joint targets in force when this was measured
    command: Array  # three values; a model without a command ignores them


class ActionMap(NamedTuple):
    """Turns actions into joint targets: `default + scale * action`, kept inside the joints' ranges."""

    default: Array
    scale: Array
    lower: Array
    upper: Array

    def targets(self, xp: Namespace, action: Array) -> Array:
        """Return the joint targets for an action."""
        return xp.minimum(xp.maximum(self.default + self.scale * action, self.lower), self.upper)


def projected_gravity(xp: Namespace, quaternion: Array) -> Array:
    """Return the direction of gravity in the frame whose attitude is a (w, x, y, z) quaternion."""
    return unrotate(xp, quaternion, _DOWN)


def frames(xp: Namespace, sample: Sample, actions: ActionMap, commanded: bool) -> Array:
    """Lay samples out as the paper does: gyro, gravity, joint offset, joint speed, last action, and any command."""
    last_action = (sample.target - actions.default) / actions.scale
    parts = [sample.gyro, sample.gravity, sample.position - actions.default, sample.speed, last_action]
    return xp.concatenate([*parts, sample.command] if commanded else parts, axis=-1)


class History:
    """The last five samples, kept apart from any model so that one policy can take over from another."""

    def __init__(self, rows: NDArray[np.float32]) -> None:
        """Wrap packed samples, one row each, as `rows` holds them."""
        self.rows = rows
        joints = (rows.shape[1] - 6 - COMMAND_SIZE) // 3
        edges = accumulate([0, 3, 3, joints, joints, joints, COMMAND_SIZE])
        self.samples = Sample(*(rows[:, start:end] for start, end in pairwise(edges)))

    @classmethod
    def starting_from(cls, sample: Sample) -> "History":
        """Begin as though nothing had changed before `sample`."""
        return cls(np.tile(np.concatenate(sample, dtype=np.float32), (HISTORY_STEPS, 1)))

    def push(self, sample: Sample, handed_over: bool = False) -> None:
        """Add the newest sample and forget the oldest. One model's commands mean something else to the next."""
        self.rows[:-1] = self.rows[1:]
        np.concatenate(sample, out=self.rows[-1])
        if handed_over:
            self.samples.command[:] = sample.command
