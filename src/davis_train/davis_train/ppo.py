"""Proximal policy optimisation (Schulman et al., 2017), on every sample and its mirror image."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from davis_core.arrays import Array
from davis_train.features import POLAR
from davis_train.layers import Moments
from davis_train.learner import DEVICES, Optimiser, descend
from davis_train.policy import Networks, Normalisers, Policy, Weights
from davis_train.rollout import GAMMA, Experience
from davis_train.world import Knobs

EPOCHS, MINIBATCHES = 4, 8
LAMBDA, CLIP = 0.95, 0.2
_VALUE_WEIGHT, _SYMMETRY_WEIGHT = 0.5, 0.5
_RATES, _RATE_FACTOR = (2e-5, 2e-3), 1.2


class Batch(NamedTuple):
    """Samples ready to learn from."""

    observation: Array
    privileged: Array
    velocity: Array
    action: Array
    mean: Array
    target: Array
    advantage: Array


def advantages(reward: Array, value: Array, done: Array, last_value: Array) -> Array:
    """Return the generalised advantage estimate of each step."""

    def earlier(carry: tuple[Array, Array], step: tuple[Array, Array, Array]) -> tuple[tuple[Array, Array], Array]:
        (advantage, following), (reward, value, done) = carry, step
        advantage = reward - value + GAMMA * ~done * (following + LAMBDA * advantage)
        return (advantage, value), advantage

    return jax.lax.scan(earlier, (jnp.zeros_like(last_value), last_value), (reward, value, done), reverse=True)[1]


def whiten(advantage: Array) -> Array:
    """Scale advantages to zero mean and unit spread."""
    return (advantage - advantage.mean()) / (advantage.std() + 1e-6)


def learn(
    policy: Policy,
    weights: Weights,
    optimiser: Optimiser,
    steps: Experience,
    advantage: Array,
    key: Array,
    knobs: Knobs,
    orthogonal: bool,
) -> tuple[Weights, Optimiser, dict[str, Array]]:
    """Improve the networks on a rollout, then update the normalisers."""
    networks, normalisers = weights.networks, weights.normalisers
    batch = Batch(
        observation=normalisers.actor.normalise(steps.observation),
        privileged=normalisers.critic.normalise(steps.privileged),
        velocity=steps.velocity,
        action=steps.action,
        mean=steps.mean,
        target=advantage + steps.value,
        advantage=whiten(advantage),
    )
    batch = jax.tree.map(lambda leaf: leaf.reshape(-1, *leaf.shape[2:]), batch)
    old_log_std, desired_kl = policy.log_std(networks), knobs["desired_kl"]

    def update(carry: tuple[Networks, Any, Array], picks: Array) -> tuple[Any, dict[str, Array]]:
        networks, state, rate = carry
        minibatch = jax.tree.map(lambda leaf: leaf[picks], batch)
        gradients, report = jax.grad(_loss, has_aux=True)(networks, policy, minibatch, old_log_std, knobs["entropy"])
        kl = jax.lax.pmean(report["kl"], DEVICES)
        rate *= jnp.where(kl > 2 * desired_kl, 1 / _RATE_FACTOR, jnp.where(kl < desired_kl / 2, _RATE_FACTOR, 1))
        rate = rate.clip(*_RATES)
        return (*descend(networks, gradients, state, rate, orthogonal), rate), report | {"rate": rate}

    orders = jax.vmap(lambda key: jax.random.permutation(key, len(batch.target)))(jax.random.split(key, EPOCHS))
    start = networks, optimiser.networks, optimiser.rate
    (networks, state, rate), report = jax.lax.scan(update, start, orders.reshape(EPOCHS * MINIBATCHES, -1))
    weights = weights._replace(networks=networks, normalisers=_renormalise(policy, normalisers, steps))
    report = {f"ppo/{name}": jnp.array([values.mean(), 1]) for name, values in report.items()}
    return weights, optimiser._replace(networks=state, rate=rate), report


def _loss(
    networks: Networks, policy: Policy, batch: Batch, old_log_std: Array, entropy: Array
) -> tuple[Array, dict[str, Array]]:
    mirrored = batch._replace(
        observation=policy.actor_layout.mirror(batch.observation),
        privileged=policy.critic_layout.mirror(batch.privileged),
        velocity=POLAR(batch.velocity),
        action=policy.action_mirror(batch.action),
        mean=policy.action_mirror(batch.mean),
    )
    both = jax.tree.map(lambda *halves: jnp.concatenate(halves), batch, mirrored)
    (mean, velocity), log_std = policy.act(networks, both.observation), policy.log_std(networks)
    change = log_probability(both.action, mean, log_std) - log_probability(both.action, both.mean, old_log_std)
    ratio = jnp.exp(change.clip(-5, 2))
    surrogate = -jnp.minimum(ratio * both.advantage, ratio.clip(1 - CLIP, 1 + CLIP) * both.advantage).mean()
    direct, reflected = jnp.split(mean, 2)
    spread = (jnp.exp(2 * old_log_std) + (batch.mean - direct) ** 2) / (2 * jnp.exp(2 * log_std))
    report = {
        "value": ((policy.value(networks, both.privileged) - both.target) ** 2).mean(),
        "estimator": ((velocity - both.velocity) ** 2).mean(),
        "asymmetry": ((direct - policy.action_mirror(reflected)) ** 2).mean(),
        "kl": (log_std - old_log_std + spread - 0.5).sum(-1).mean(),
        "noise": jnp.exp(log_std).mean(),
    }
    auxiliary = _VALUE_WEIGHT * report["value"] + report["estimator"] + _SYMMETRY_WEIGHT * report["asymmetry"]
    return surrogate + auxiliary - entropy * log_std.sum(), report


def log_probability(action: Array, mean: Array, log_std: Array) -> Array:
    """Return the log of a Gaussian's density, up to a constant."""
    return (-0.5 * ((action - mean) * jnp.exp(-log_std)) ** 2 - log_std).sum(-1)


def _renormalise(policy: Policy, normalisers: Normalisers, steps: Experience) -> Normalisers:
    updated: list[Moments] = []
    inputs, layouts = (steps.observation, steps.privileged), (policy.actor_layout, policy.critic_layout)
    for moments, values, layout, floor in zip(normalisers, inputs, layouts, policy.floors, strict=True):
        mean, mean_square = jax.lax.pmean((values.mean((0, 1)), (values**2).mean((0, 1))), DEVICES)
        updated.append(moments.updated(mean, mean_square, layout.mirror, floor))
    return Normalisers(*updated)
