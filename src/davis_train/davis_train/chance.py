"""Random numbers for traced code, in the form that the shared draws ask for."""

import math

import jax

from davis_core.arrays import Array
from davis_sim.conditions import Uniform


def dice(key: Array, count: int) -> Uniform:
    """Deal out `count` numbers made in one go, which compiles and runs far faster than a key for each draw."""
    numbers, used = jax.random.uniform(key, (count,)), 0

    def uniform(shape: tuple[int, ...]) -> Array:
        nonlocal used
        used += math.prod(shape)
        return numbers[used - math.prod(shape) : used].reshape(shape)

    return uniform
