"""The trainer's operator, with a ball that goes exactly where it is told."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from davis_core.arrays import direction
from davis_train.chance import dice
from davis_train.physics import STEP
from davis_train.stick import Stick

HOLD = (0.5, 4.0)


def played(seed, steered_share, seconds=300, pace=1.0):
    def step(carry, key):
        stick, ball = carry
        stick = stick.moved(ball, HOLD, steered_share, dice(key, 16))
        return (stick, ball + STEP * pace * stick.speed * direction(jnp, stick.angle)), (stick, ball)

    keys = jax.random.split(jax.random.key(seed), round(seconds / STEP))
    first = Stick.held(jnp.zeros(()), jnp.ones(()), dice(jax.random.key(seed + 1), 4))
    return jax.device_get(jax.lax.scan(step, (first, jnp.zeros(2)), keys)[1])


@pytest.mark.parametrize("seed", range(2))
def test_a_held_command_lasts_its_time_and_sometimes_stops_the_ball(seed):
    sticks, _ = played(seed, 0.0)
    seconds = STEP * np.diff(np.flatnonzero(np.diff(sticks.angle)))
    assert HOLD[0] <= seconds.min() and seconds.max() <= HOLD[1] + 2 * STEP
    assert not sticks.steered.any()
    assert 0.02 < np.mean(sticks.speed == 0) < 0.3


@pytest.mark.parametrize("seed", range(2))
def test_steering_keeps_to_the_joysticks_ring_and_brings_the_ball_to_its_marks(seed):
    sticks, balls = played(seed, 1.0)
    notches = np.degrees(sticks.angle[sticks.steered]) / 30
    np.testing.assert_allclose(notches, notches.round(), atol=1e-4)
    assert (sticks.speed[sticks.steered] == 1).all()
    last = np.flatnonzero(np.diff(sticks.marks[:, 0, 0]) * sticks.steered[:-1])
    assert np.mean(np.linalg.norm(sticks.marks[last, 0] - balls[last], axis=1) < 0.8) > 0.9


def test_each_command_is_the_one_that_the_critic_was_shown():
    sticks, _ = played(0, 0.0)
    last = np.flatnonzero(np.diff(sticks.angle))
    np.testing.assert_allclose(sticks.coming[last].T, [np.diff(sticks.angle)[last], sticks.speed[last + 1]], atol=1e-5)


def test_only_a_slow_ball_is_late_for_its_mark():
    assert not played(0, 1.0, pace=1.2)[0].late.any()
    assert played(0, 1.0, pace=0.3)[0].late.mean() > 0.2
