"""The operator of a dribbling episode, who either holds the stick still or watches the ball and steers it to a mark."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, bearing, between, direction
from davis_sim.conditions import Uniform
from davis_train.physics import STEP

SLOW = (0.4, 1.0)  # m/s
_STOP_SHARE, _SLOW_SHARE = 0.12, 0.1  # of commands
_SMALL_TURN, _LARGE_TURN, _SMALL_SHARE = 0.7, 2.7, 0.5  # rad, rad, share of commands
_LEG, _ARRIVED, _LEG_TIME = (1.8, 3.0), 0.75, 4.0  # m to a mark, m from it that will do, and s until it is given up
_BERTH, _SWERVE = 1.2, 0.6  # m within which a pole is steered away from, and how hard beside a pull of 1
_NOTCH = np.pi / 6  # rad between the joystick's directions


class Stick(NamedTuple):
    """The command, and what lies behind it."""

    angle: Array  # in the world's frame
    speed: Array
    lasts: Array  # s
    steered: Array
    marks: Array  # (2, 2): where the ball is steered to, and a pole on the way

    @classmethod
    def held(cls, angle: Array, seconds: Array) -> "Stick":
        """Ask for full speed in one direction."""
        return cls(angle, jnp.ones(()), seconds, jnp.zeros((), bool), jnp.zeros((2, 2)))

    def moved(self, ball: Array, hold: tuple[float, float], steered_share: float, uniform: Uniform) -> "Stick":
        """Move on by one step. A new command is held for `hold` s, unless it is in the share that is steered."""
        turn, size, kind, slow, wait, style, leg, end, side = uniform((9,))
        due = (self.lasts <= 0) | self.steered & (jnp.linalg.norm(self.marks[0] - ball) < _ARRIVED)
        angle = self.angle + due * (2 * turn - 1) * jnp.where(size < _SMALL_SHARE, _SMALL_TURN, _LARGE_TURN)
        speed = (kind > _STOP_SHARE) * jnp.where(kind < _STOP_SHARE + _SLOW_SHARE, between(SLOW, slow), 1)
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
        )
