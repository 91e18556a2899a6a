"""Teaches the belief on a rollout, a few worlds' whole stretches at a time."""

import math
from typing import Any

import jax
import jax.numpy as jnp

from davis_core.arrays import Array
from davis_train import belief
from davis_train.learner import Optimiser, descend
from davis_train.policy import Policy, Weights
from davis_train.rollout import Experience

_UPDATES = 16  # at most, in each iteration
_RATE_FACTOR = 2  # times PPO's, so that the guesses settle as the actor does


def teach(
    policy: Policy, weights: Weights, optimiser: Optimiser, cells: Array, steps: Experience
) -> tuple[Weights, Optimiser, dict[str, Array]]:
    """Learn from the steps that the worlds played, whose beliefs began with these cells."""
    moments, rate = weights.normalisers.actor.part(policy.sensed), _RATE_FACTOR * optimiser.rate

    def update(carry: tuple[Any, Any], worlds: Array) -> tuple[tuple[Any, Any], dict[str, Array]]:
        inputs = moments.normalise(steps.observation[:, worlds, policy.sensed])
        lesson = cells[worlds], inputs, steps.answers[:, worlds], steps.done[:, worlds]
        gradients, errors = jax.grad(belief.loss, has_aux=True)(carry[0], *lesson)
        return descend(carry[0], gradients, carry[1], rate, orthogonal=True), errors

    groups = jnp.arange(len(cells)).reshape(math.gcd(len(cells), _UPDATES), -1)
    (layers, state), errors = jax.lax.scan(update, (weights.belief, optimiser.belief), groups)
    report = {f"belief/{name}": jnp.array([error.mean(), 1]) for name, error in errors.items()}
    return weights._replace(belief=layers), optimiser._replace(belief=state), report
