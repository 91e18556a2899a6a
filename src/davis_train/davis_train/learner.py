"""The optimiser, and its state."""

from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax

from davis_core.arrays import Array
from davis_train.layers import quick_precision
from davis_train.policy import Weights

DEVICES = "devices"  # the axis over which worlds are split and gradients averaged
_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())
_FIRST_RATE = 1e-4
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.775, 2.0315), 5
_DECAY = 0.1  # of the weights; orthogonal steps would let those that no input uses wander
T = TypeVar("T")


class Optimiser(NamedTuple):
    """What only further training needs."""

    networks: Any
    encoder: Any
    belief: Any
    rate: Array  # PPO's, which adapts
    discriminator: Any  # the motion prior's, if there is one

    @classmethod
    def new(cls, weights: Weights, discriminator: Any) -> "Optimiser":
        """Start without momentum."""
        networks, encoder, belief = map(new_adam, (weights.networks, weights.encoder, weights.belief))
        return cls(networks, encoder, belief, np.float32(_FIRST_RATE), discriminator)


def new_adam(parameters: Any) -> Any:
    """Return the optimiser's first state."""
    return jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), jax.eval_shape(_ADAM.init, parameters))


def descend(parameters: T, gradients: T, state: Any, rate: Array, orthogonal: bool = False) -> tuple[T, Any]:
    """Take one step of Adam on the gradient averaged over all devices."""
    updates, state = _ADAM.update(jax.lax.pmean(jax.tree.map(jnp.nan_to_num, gradients), DEVICES), state)
    if orthogonal:
        updates = jax.tree.map(
            lambda step, value: orthogonalised(step) + _DECAY * value if step.ndim == 2 else step, updates, parameters
        )
    return jax.tree.map(lambda value, update: value - rate * update, parameters, updates), state


def orthogonalised(step: Array) -> Array:
    """Return a matrix of the same norm whose singular values are about equal, as Muon does (Jordan et al., 2024).

    The actor's inputs are strongly correlated, and a plain step goes almost wholly into their commonest patterns.
    """
    if step.shape[0] > step.shape[1]:
        return orthogonalised(step.T).T
    (linear, cubic, quintic), norm = _NEWTON_SCHULZ, jnp.linalg.norm(step)
    even = (step / (norm + 1e-12)).astype(quick_precision())
    for _ in range(_ROUNDS):
        square = even @ even.T
        even = linear * even + (cubic * square + quintic * square @ square) @ even
    even = even.astype(step.dtype)
    return even * norm / (jnp.linalg.norm(even) + 1e-12)
