"""Small matrices, handled element by element so that a GPU fuses them with the work round them."""

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array


def product(left: Array, right: Array) -> Array:
    """Multiply matrices."""
    return (left[..., None] * right[..., None, :, :]).sum(-2)


def apply(matrix: Array, vector: Array) -> Array:
    """Multiply matrices by vectors."""
    return (matrix * vector[..., None, :]).sum(-1)


def widen(matrix: Array) -> Array:
    """Add a column of zeros. Widening a factor and filling the product saves a GPU from copying the product."""
    return jnp.concatenate([matrix, np.zeros((*matrix.shape[:-1], 1), matrix.dtype)], axis=-1)


def fill(matrix: Array, column: Array) -> Array:
    """Replace the last column."""
    return jnp.where(np.arange(matrix.shape[-1]) < matrix.shape[-1] - 1, matrix, column[..., None])
