"""The state of one training world."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import jax
import jax.numpy as jnp

from davis_core.arrays import Array, heading, unrotate, unturn
from davis_sim.conditions import Draw, Push
from davis_sim.scenery import Scenery
from davis_train.physics import Motion, Pose, down

Knobs: TypeAlias = Mapping[str, Array]
"""The recipe's scheduled values at this moment. They are inputs of the compiled program, not constants in it."""
Terms: TypeAlias = dict[str, Array]
"""Reward terms by name, before their weights."""
T = TypeVar("T")


class Bank(NamedTuple):
    """Moments of another motion from which an episode may begin, one row each."""

    qpos: Array
    qvel: Array
    target: Array


class World(NamedTuple):
    """Everything that one episode carries. Times are in s."""

    motion: Motion
    pose: Pose
    draw: Draw
    scenery: Scenery
    bumps: Array  # m of extra ground under each foot
    push: Push
    difficulty: Array  # 0 for a nominal body and ground, 1 for the field's
    target: Array  # rad, the joint targets in force
    history: Array  # what the actor is told of its body
    phase: Array  # of the gait's clock, which the actor keeps
    time_left: Array
    since_touch: Array  # of the ball
    air_time: Array  # per foot
    ground_time: Array
    task: Any  # the skill's own state

    @property
    def position(self) -> Array:
        """The pelvis's position."""
        return self.motion.qpos[:3]

    @property
    def velocity(self) -> Array:
        """The pelvis's velocity, in the world's frame."""
        return self.motion.qvel[:3]

    @property
    def gyro(self) -> Array:
        """The pelvis's angular velocity, in its own frame."""
        return self.motion.qvel[3:6]

    @property
    def yaw(self) -> Array:
        """The pelvis's heading."""
        return heading(jnp, self.motion.qpos[3:7])

    @property
    def gravity(self) -> Array:
        """The direction of gravity, in the pelvis's frame."""
        return unrotate(jnp, self.motion.qpos[3:7], down(self.draw))

    @property
    def joints(self) -> Array:
        """The joints' true angles."""
        return self.motion.qpos[7:-7]

    @property
    def joint_speeds(self) -> Array:
        """The joints' true speeds."""
        return self.motion.qvel[6:-6]

    @property
    def ball(self) -> Array:
        """The ball's position."""
        return self.motion.qpos[-7:-4]

    @property
    def ball_velocity(self) -> Array:
        """The ball's velocity."""
        return self.motion.qvel[-6:-3]

    def local(self, vector: Array) -> Array:
        """Express world vectors in the level frame that faces the robot's heading."""
        return unturn(jnp, self.yaw, vector)


def choose(condition: Array, chosen: T, other: T) -> T:
    """Return one of two tuples of arrays."""
    return jax.tree.map(partial(jnp.where, condition), chosen, other)
