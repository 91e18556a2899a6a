"""The operator of a dribbling episode, who either holds the stick still or watches the ball and steers it to a mark."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, bearing, between, direction
from davis_sim.conditions import Uniform
from davis_train.features import LEVEL, Feature, join, scalars
from davis_train.physics import STEP
from davis_train.world import World

SLOW = (0.4, 1.0)  # m/s
_STOP_SHARE, _SLOW_SHARE = 0.12, 0.1  # of commands
_SMALL_TURN, _LARGE_TURN, _SMALL_SHARE = 0.7, 2.7, 0.5  # rad, rad, share of commands
_LEG, _ARRIVED, _LEG_TIME = (1.8, 3.0), 0.75, 5.0  # m to a mark, m from it that will do, and s until it is given up
_BERTH, _SWERVE = 1.2, 0.6  # m within which a pole is steered away from, and how hard beside a pull of 1
_PROMPT = 3.0  # s within which a mark should be reached
_NOTCH = np.pi / 6  # rad between the joystick's directions


class Stick(NamedTuple):
    """The command, and what lies behind it."""

    angle: Array  # in the world's frame
    speed: Array
    lasts: Array  # s
    steered: Array
    marks: Array  # (2, 2): where the ball is steered to, and a pole on the way
    coming: Array  # the next command's turn and speed, drawn ahead for the critic

    @classmethod
    def held(cls, angle: Array, seconds: Array, uniform: Uniform) -> "Stick":
        """Ask for full speed in one direction."""
        return cls(angle, jnp.ones(()), seconds, jnp.zeros((), bool), jnp.zeros((2, 2)), _draw(uniform))

    @property
    def late(self) -> Array:
        """Whether the ball should have reached its mark by now."""
        return self.steered & (self.lasts < _LEG_TIME - _PROMPT)

    def features(self, world: World) -> dict[str, Feature]:
        """Show the critic the operator's plans, so that PPO does not blame the last actions for a new command."""
        (turn, speed), marks = self.coming, world.local(self.marks - world.ball[:2]) * self.steered
        soon = 3 * jnp.exp(-jnp.where(self.steered, jnp.linalg.norm(marks[0]) - _ARRIVED, self.lasts))
        return {
            "marks": Feature(2 * jnp.tanh(marks / 2), join(LEVEL, LEVEL)),
            "next_way": Feature(soon * speed * world.local(direction(jnp, self.angle + turn)), LEVEL),
            "stick": scalars(soon, soon * speed, soon * jnp.cos(turn), self.steered, self.steered * self.lasts / 2),
        }

    def moved(self, ball: Array, hold: tuple[float, float], steered_share: float, uniform: Uniform) -> "Stick":
        """Move on by one step. A new command is held for `hold` s, unless it is in the share that is steered."""
        (turn, speed), (wait, style, leg, end, side) = self.coming, uniform((5,))
        due = (self.lasts <= 0) | self.steered & (jnp.linalg.norm(self.marks[0] - ball) < _ARRIVED)
        angle = self.angle + due * turn
        steered = jnp.where(due, (speed == 1) & (style < steered_share), self.steered)
        mark = ball + between(_LEG, leg) * direction(jnp, angle)
        pole = jnp.where(end < 0.5, mark, ball) + direction(jnp, 2 * np.pi * side)
        marks = jnp.where(due, jnp.stack([mark, pole]), self.marks)
        ranges = jnp.linalg.norm(marks - ball, axis=1) + 1e-6
        pull, push = (marks - ball) / ranges[:, None]
        aim = bearing(jnp, pull - _SWERVE * (ranges[1] < _BERTH) * push)
        return Stick(
            angle=jnp.where(steered, _NOTCH * jnp.round(aim / _NOTCH), angle),
            speed=jnp.where(due, speed, self.speed),
            lasts=jnp.where(due, jnp.where(steered, _LEG_TIME, between(hold, wait)), self.lasts - STEP),
            steered=steered,
            marks=marks,
            coming=jnp.where(due, _draw(uniform), self.coming),
        )


def _draw(uniform: Uniform) -> Array:
    turn, size, kind, slow = uniform((4,))
    speed = (kind > _STOP_SHARE) * jnp.where(kind < _STOP_SHARE + _SLOW_SHARE, between(SLOW, slow), 1)
    return jnp.array([(2 * turn - 1) * jnp.where(size < _SMALL_SHARE, _SMALL_TURN, _LARGE_TURN), speed])
