"""Balance blind: stand still, follow a velocity, and take over from another skill in mid-stride."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between, unturn
from davis_core.starts import Start
from davis_sim.conditions import Uniform
from davis_train.features import Feature, scalars, signs
from davis_train.gait import FAIR_STRIDE
from davis_train.physics import STEP
from davis_train.skill import Guide, Metric, Skill, Verdict
from davis_train.world import Knobs, Terms, World, choose

_HOLD = (1.5, 5.0)  # s for which a command lasts
_STANDING_SHARE, _FIRST_STANDING_SHARE = 0.3, 0.7  # of commands; a hand-over always begins with a stop
_AXIS_SHARE = 0.7  # chance that a command uses each axis
_SPOT_SHARE = 0.3  # of commands that turn on the spot
_SLOWEST = 0.1  # a smaller command means standing
_WIDEST_STAND = 0.28  # m between the feet
_STEADY = 0.3  # m/s; above this the robot is catching itself, and may step


class Order(NamedTuple):
    """The task's state."""

    velocity: Array  # forward m/s, left m/s, yaw rad/s
    lasts: Array  # s


class Walk(Skill):
    """The policy that every other skill starts from and ends in."""

    command = "velocity"
    command_low, command_high = (-0.5, -0.4, -1.0), (1.0, 0.4, 1.0)
    command_mirror = signs(1, -1, -1)

    def start(self, uniform: Uniform, knobs: Knobs) -> tuple[Start, Order]:
        """Start well clear of the ball; the bank's moments bring it under the feet."""
        return Start(jnp.zeros(2), jnp.zeros(()), jnp.array([-3.0, 3.0])), self._draw(uniform, _FIRST_STANDING_SHARE)

    def order(self, world: World) -> Array:
        """Return the velocity to follow."""
        return world.task.velocity

    def guide(self, world: World) -> Guide:
        """Follow the command."""
        return Guide(unturn(jnp, -world.yaw, world.task.velocity[:2]), jnp.zeros(()))

    def privileged(self, world: World) -> dict[str, Feature]:
        """Tell the critic whether the robot should stand."""
        return {"standing": scalars(~world.task.velocity.any())}

    def judge(self, world: World, touched: Array, shared: Terms, uniform: Uniform, knobs: Knobs) -> Verdict:
        """Pay for tracking while told to move, and for stillness otherwise."""
        order, head = world.task, self.robot.head
        moving, error = order.velocity.any(), jnp.linalg.norm(world.velocity[:2] - self.guide(world).velocity)
        steady = ~moving & (error < _STEADY)
        rate, turning = order.velocity[2], jnp.abs(order.velocity[2]) > _SLOWEST
        turn_error = jnp.abs(world.gyro[2] - rate)
        ahead, apart, _ = world.local(world.pose.feet[0] - world.pose.feet[1])
        terms = {
            "progress": jnp.exp(-4 * error),
            "heading": jnp.exp(-(turn_error**2) / 0.25),
            "turning": turning * jnp.maximum(1 - turn_error / jnp.maximum(jnp.abs(rate), _SLOWEST), -0.5),
            "stagger": steady * (jnp.abs(ahead) + jnp.maximum(apart - _WIDEST_STAND, 0)),
            "strain": steady * shared["torque"],
            "stride": jnp.where(moving, shared["stride"], FAIR_STRIDE),
            "stand": ~moving * shared["stand"],
            "fidget": steady * jnp.minimum(jnp.abs(world.joint_speeds[self.robot.body]).mean(), 1),
            "slouch": steady * jnp.abs(world.joints - self.robot.default)[self.robot.body].mean(),
            "head_still": jnp.abs(world.target[head] - self.robot.default[head]).sum(),
        }
        results = {"speed_error": Metric(error, moving), "still": Metric(shared["stand"], ~moving)}
        results["spot_turn_error"] = Metric(turn_error, turning & ~order.velocity[:2].any())
        waiting, fresh = order._replace(lasts=order.lasts - STEP), self._draw(uniform, _STANDING_SHARE)
        order = choose(order.lasts <= 0, fresh, waiting)
        return Verdict(world._replace(task=order), terms, np.False_, np.False_, results)

    def _draw(self, uniform: Uniform, standing_share: float) -> Order:
        bounds = np.array(self.command_low), np.array(self.command_high)
        axes = jnp.where(uniform(()) < _SPOT_SHARE, np.array([False, False, True]), uniform((3,)) < _AXIS_SHARE)
        velocity = between(bounds, uniform((3,))) * axes
        moving = (uniform(()) > standing_share) & (jnp.linalg.norm(velocity) > _SLOWEST)
        return Order(moving * velocity, between(_HOLD, uniform(())))
