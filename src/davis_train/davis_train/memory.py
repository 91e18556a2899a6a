"""What the actor carries from beat to beat: the gait's clock, where each object is and how it moves, and any belief.

It is part of the exported actor, and reads only what the actor does. Without a clock the robot learns a shuffle.
One frame shows no velocity, and a goal or a post leaves the view just when the eyes are needed on the ball.
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between, unturn
from davis_core.model import Percept
from davis_core.observation import COMMAND_SIZE
from davis_core.robot import Robot
from davis_train import gait
from davis_train.features import EVEN, LEVEL, Feature, join
from davis_train.physics import STEP

FIRST_JOINT = 6  # its column in the history, after the gyro and gravity
_CAMERA_AHEAD, _CAMERA_ABOVE = 0.1, 0.5  # m from the pelvis
_DOUBTED, _BELIEVED = 0.5, 0.9  # visibilities
_FASTEST = 3.0  # m/s; a greater speed is a mistaken sighting, or a ball that is gone
_COASTING = 1.0  # s in which an unseen ball's speed fades
NEAR_GAIN = 1.5  # per m; a squashed copy of each position makes centimetres at the foot count
_FAR_GAIN = 0.2  # per m
_LONGEST_WAIT = 0.2  # s; the head finds a ball at the feet in half of that
_AT_REST = 0.08  # rad that all joints together move within the history; standing gives 0.04, and walking over 0.12
_SHOVED = 0.25  # m/s
_SIDE_TRIM, _MOST_ASIDE = 1.2, 0.1  # rad per m that the ball lies to one side, up to so many m
_DRIFT_TRIM, _MOST_DRIFT = 0.5, 0.2  # rad per m/s at which it crosses the command's line, up to so many m/s


class _Filter(NamedTuple):
    place: float  # share of a sighting's surprise that corrects the place, each step
    velocity: float  # the same for the velocity, per s
    lifetime: float  # s in which trust fades


_ROLLING, _FIXED = _Filter(0.35, 3.0, 2.0), _Filter(0.1, 0.0, 10.0)


class Tracks(NamedTuple):
    """Level vectors in the frame that faces the robot's heading. They move as the robot does."""

    place: Array  # (objects, 2), m from the pelvis
    velocity: Array  # (objects, 2), m/s over the ground
    trust: Array  # (objects, 1)
    own_velocity: Array  # (2,), the actor's last estimate

    @classmethod
    def empty(cls, objects: int) -> "Tracks":
        """Remember nothing."""
        return cls(*(np.zeros(shape, np.float32) for shape in ((objects, 2), (objects, 2), (objects, 1), 2)))

    def updated(self, robot: Robot, objects: Sequence[str], history: Array, percept: Percept) -> "Tracks":
        """Move on by one step. The percept is taken to be as old as the history's first row."""
        gains = _Filter(
            *np.array([_ROLLING if name == "ball" else _FIXED for name in objects], np.float32).T[..., None]
        )
        turns = -STEP * (history[:, :3] * history[:, 3:6]).sum(1)
        necks = [FIRST_JOINT + index for index in (robot.joint_names.index("waist_yaw_joint"), robot.head.start)]
        gaze = sum(history[0, column] for column in necks) - turns[1:].sum()
        sighting = unturn(jnp, -gaze, percept.centres[:, :2] + np.array([_CAMERA_AHEAD, 0]))
        sighting += _CAMERA_ABOVE * history[0, 3:5]
        seen = jnp.clip((percept.visibility[:, None] - _DOUBTED) / (_BELIEVED - _DOUBTED), 0.0, 1.0)

        moved = self.place + STEP * (self.velocity - self.own_velocity)
        place, velocity = jnp.split(unturn(jnp, turns[-1], jnp.concatenate([moved, self.velocity])), 2)
        velocity *= 1 - (1 - seen) * STEP / _COASTING
        surprise = seen * (sighting - place)
        return self._replace(
            place=place + between((1.0, gains.place), self.trust) * surprise,
            velocity=jnp.clip(velocity + gains.velocity * self.trust * self.trust * surprise, -_FASTEST, _FASTEST),
            trust=jnp.maximum(self.trust * (1 - STEP / gains.lifetime), seen),
        )

    def trim(self, history: Array) -> Array:
        """Turn a `ball` command against the ball's drift. A foot sends the ball some degrees towards the other foot."""
        body, ways, speeds = history[:, :-COMMAND_SIZE], history[:, -COMMAND_SIZE:-1], history[:, -1:]
        (ahead, left), (forward, sideways) = ways[-1], self.velocity[0]
        drift = jnp.clip(sideways * ahead - forward * left, -_MOST_DRIFT, _MOST_DRIFT)
        angle = _DRIFT_TRIM * drift - _SIDE_TRIM * jnp.clip(self.place[0, 1], -_MOST_ASIDE, _MOST_ASIDE)
        return jnp.concatenate([body, unturn(jnp, angle, ways), speeds], axis=1)

    def features(self, objects: Sequence[str]) -> dict[str, Feature]:
        """Return the actor's inputs, with the line from the first object, the ball, to each of the others."""
        features, known = {}, jnp.tanh(5 * self.trust)
        for index, name in enumerate(objects):
            place, line = self.place[index], self.place[index] - self.place[0]
            line *= known[0] / jnp.sqrt((line * line).sum() + 0.01)
            parts = [jnp.tanh(_FAR_GAIN * place), jnp.tanh(NEAR_GAIN * place), line if index else self.velocity[0]]
            values = jnp.concatenate([known[index] * jnp.concatenate(parts), self.trust[index]])
            features[f"remembered_{name}"] = Feature(values, join(LEVEL, LEVEL, LEVEL, EVEN))
        return features


class Memory(NamedTuple):
    """A skill starts with all zeros."""

    phase: Array
    tracks: Tracks | None
    cells: Array  # the belief's, or None
    waited: Array  # s for which the clock has waited to see the ball, and 1 once it runs; None if it never waits

    def ticked(self, robot: Robot, history: Array) -> "Memory":
        """Move the clock on. One that waits starts on the ball's side: a fixed first foot bends all starts one way.

        Only a robot at rest may wait. One that is in mid-step, or is shoved, would fall.
        """
        phase = gait.tick(self.phase)
        if self.waited is None or self.tracks is None:
            return self._replace(phase=phase)
        travel, own = (history[-1] - history[0])[FIRST_JOINT:][robot.body], self.tracks.own_velocity
        stepping = jnp.float32(self.waited < STEP / 2) * ((travel * travel).sum() > _AT_REST**2)
        waited = self.waited + stepping + ((own * own).sum() > _SHOVED**2)
        phase = between((0.5 * (self.tracks.place[0, 1] < 0), phase), waited > _LONGEST_WAIT)
        return self._replace(phase=phase, waited=jnp.minimum(waited + STEP + (self.tracks.trust[0, 0] > 0), 1))
