"""Everything that learning changes, and the optimiser that changes it."""

from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax

from davis_core.arrays import Array
from davis_train.encoder import Encoder
from davis_train.policy import Networks, Normalisers

DEVICES = "devices"  # the axis over which worlds are split and gradients averaged
_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())
_FIRST_RATE = 1e-4
T = TypeVar("T")


class Weights(NamedTuple):
    """What a model is made from."""

    networks: Networks
    normalisers: Normalisers
    encoder: Encoder | None


class Optimiser(NamedTuple):
    """What only further training needs."""

    networks: Any
    encoder: Any
    rate: Array  # PPO's, which adapts
    discriminator: Any  # the motion prior's, if there is one

    @classmethod
    def new(cls, weights: Weights, discriminator: Any) -> "Optimiser":
        """Start without momentum."""
        return cls(new_adam(weights.networks), new_adam(weights.encoder), np.float32(_FIRST_RATE), discriminator)


def new_adam(parameters: Any) -> Any:
    """Return the optimiser's first state."""
    return jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), jax.eval_shape(_ADAM.init, parameters))


def descend(parameters: T, gradients: T, state: Any, rate: Array) -> tuple[T, Any]:
    """Take one step of Adam on the gradient averaged over all devices."""
    updates, state = _ADAM.update(jax.lax.pmean(jax.tree.map(jnp.nan_to_num, gradients), DEVICES), state)
    return jax.tree.map(lambda value, update: value - rate * update, parameters, updates), state
