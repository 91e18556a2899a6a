"""Small geometry written against an array namespace `xp`, so that numpy and JAX run the same code."""

from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A numpy or JAX array; the core cannot name JAX's type."""
Namespace: TypeAlias = ModuleType
"""`numpy` or `jax.numpy`."""


def between(bounds: Array, share: Array) -> Array:
    """Return the value that lies `share` of the way from one of a pair of bounds to the other."""
    return bounds[0] + (bounds[1] - bounds[0]) * share


def wrap(angle: Array) -> Array:
    """Bring an angle into [-pi, pi)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def bearing(xp: Namespace, vector: Array) -> Array:
    """Return the angle of a vector's level part from the x axis."""
    return xp.arctan2(vector[..., 1], vector[..., 0])


def direction(xp: Namespace, angle: Array) -> Array:
    """Return the level unit vector at an angle."""
    return xp.stack([xp.cos(angle), xp.sin(angle)], -1)


def heading(xp: Namespace, quaternion: Array) -> Array:
    """Return the yaw of a (w, x, y, z) quaternion."""
    w, x, y, z = quaternion
    return xp.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


def unturn(xp: Namespace, yaw: Array, vector: Array) -> Array:
    """Express 2-D or 3-D world vectors in the level frame that faces `yaw`."""
    cos, sin, x, y = xp.cos(yaw)[..., None], xp.sin(yaw)[..., None], vector[..., :1], vector[..., 1:2]
    return xp.concatenate([cos * x + sin * y, cos * y - sin * x, vector[..., 2:]], -1)


def unrotate(xp: Namespace, quaternion: Array, vector: Array) -> Array:
    """Express a world vector in the frame whose attitude is a (w, x, y, z) quaternion."""
    w, x, y, z = quaternion
    a, b, c = vector
    i, j, k = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    return xp.asarray([a + w * i + j * z - k * y, b + w * j + k * x - i * z, c + w * k + i * y - j * x])
