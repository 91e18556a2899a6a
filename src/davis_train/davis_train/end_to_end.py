"""Lets the policy's gradient reach the encoder, in a few worlds whose frames are cast again."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array
from davis_core.model import Percept
from davis_train.encoder import Encoder
from davis_train.learner import Optimiser, descend
from davis_train.perception import Perception
from davis_train.policy import Policy, Weights
from davis_train.ppo import log_probability
from davis_train.rollout import FRAMES, HORIZON, STEPS_PER_FRAME, Experience, Exposures
from davis_train.world import Knobs


def learn(
    policy: Policy,
    perception: Perception,
    weights: Weights,
    optimiser: Optimiser,
    exposures: Exposures,
    steps: Experience,
    advantage: Array,
    knobs: Knobs,
) -> tuple[Weights, Optimiser]:
    """Take one step on each frame of the exposed worlds, whose steps these are, with the weights that played them."""
    networks, normalisers, encoder, _ = weights

    def surrogate(observation: Array) -> Array:
        mean, _ = policy.act(networks, normalisers.actor.normalise(observation))
        return -(advantage * log_probability(steps.action, mean, policy.log_std(networks))).mean()

    latent = np.char.startswith(policy.actor_layout.names, "latent")
    frame = np.arange(HORIZON)[:, None] // STEPS_PER_FRAME - steps.frames_behind
    seen = steps.observation[..., latent].any(-1)  # a new episode has seen nothing yet
    used = jax.nn.one_hot(frame, FRAMES) * seen[..., None]
    pulls = jnp.einsum("twf,twi->fwi", used, jax.grad(surrogate)(steps.observation)[..., policy.sensed])

    def loss(encoder: Encoder, exposure: Exposures, pull: Array) -> Array:
        latent, centres, logits = perception.read(encoder, *exposure)
        percept = Percept(latent, centres, jax.lax.stop_gradient(jax.nn.sigmoid(logits)))  # the gate stays detached
        observe = jax.vmap(lambda seen: policy.observe(np.zeros(policy.history_shape), seen, policy.empty_memory))
        return knobs["beta"] * (pull * observe(percept)).sum()

    def update(carry: tuple[Encoder, Any], inputs: tuple[Exposures, Array]) -> tuple[tuple[Encoder, Any], None]:
        return descend(carry[0], jax.grad(loss)(carry[0], *inputs), carry[1], knobs["encoder_rate"]), None

    assert encoder is not None
    (encoder, state), _ = jax.lax.scan(update, (encoder, optimiser.encoder), (exposures, pulls))
    return weights._replace(encoder=encoder), optimiser._replace(encoder=state)
