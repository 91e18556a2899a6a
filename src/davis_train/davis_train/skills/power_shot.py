"""Hit a near ball as hard as possible, and still score."""

import jax.numpy as jnp

from davis_core import rules, starts
from davis_core.arrays import between
from davis_sim.conditions import Uniform
from davis_train.skills.shoot import CLOSE, Shoot, Shot
from davis_train.world import Knobs

_RANGE, _ACROSS = (2.5, 3.5), 0.5  # m from the ball to the goal line, and off its centre
_RUN_UP, _ANGLE = (0.45, 1.2), 0.3  # m from the robot to the ball, rad off the line of the shot


class PowerShot(Shoot):
    """Shooting from close starts alone; the recipe raises the speed that is paid for."""

    def start(self, uniform: Uniform, knobs: Knobs) -> tuple[starts.Start, Shot]:
        """Stand a step or two behind the ball."""
        out, across, run_up, angle = uniform((4,))
        ball = jnp.array([-between(_RANGE, out), (2 * across - 1) * _ACROSS])
        start = starts.behind(jnp, ball, between(_RUN_UP, run_up), (2 * angle - 1) * _ANGLE)
        return start, Shot(jnp.array(CLOSE), rules.no_kick(jnp), jnp.zeros(()))
