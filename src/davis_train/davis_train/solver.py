"""Solves MuJoCo's soft-contact problem by rounds of an active-set method, one linear system each."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array
from davis_train.matrices import apply, product

ROUNDS = 3  # with fewer, the grass grips a struck ball: two send it 5 degrees astray, and one slows it by 30 %
_BLOCK = 7  # unknowns removed in one pass over the system
_FEW_ROWS = 8  # more are multiplied faster by a kernel of their own


class Rows(NamedTuple):
    """One-sided springs: each pushes by `stiffness` times the amount by which its acceleration is under a reference."""

    matrix: Array  # the Jacobian, then a column of those references
    stiffness: Array

    def guess(self, acceleration: Array) -> Array:
        """Tell which will push, from the last step's acceleration."""
        return self.pushing(acceleration) | (self.matrix[:, -1] > 0)

    def pushing(self, acceleration: Array) -> Array:
        """Tell which push at this acceleration."""
        return apply(self.matrix, jnp.append(acceleration, -1)) < 0

    def system(self, active: Array) -> Array:
        """Return what the active ones add to the equations of motion."""
        weighted = self.matrix[:, :-1].T * (self.stiffness * active)
        return weighted @ self.matrix if len(active) > _FEW_ROWS else product(weighted, self.matrix)


def accelerate(system: Array, gripping: Rows, last: Array) -> Array:
    """Return the acceleration under the equations `system`, whose last column is their right side, and `gripping`.

    Those rows have columns only for the last degrees of freedom. The others are removed once for all rounds.
    """
    others = system.shape[1] - gripping.matrix.shape[1]
    (core, complete), active = _eliminate(system, others), gripping.guess(last[others:])
    for _ in range(ROUNDS):
        acceleration = _eliminate(core + gripping.system(active), len(core))[1](jnp.zeros(0))
        active = gripping.pushing(acceleration)
    return complete(acceleration)


def _eliminate(system: Array, count: int) -> tuple[Array, Callable[[Array], Array]]:
    """Remove the first unknowns. Return the rest's equations, and the function from their solution to the whole."""
    panels = []
    for size in map(len, np.array_split(range(count), -(-count // _BLOCK))):
        panel = system[:size]
        for index in range(size):
            pivot = panel[index] / panel[index, index]
            panel = jnp.where(np.arange(size)[:, None] == index, pivot, panel - panel[:, index, None] * pivot)
        panels.append(panel[:, size:])
        system = system[size:, size:] - product(system[size:, :size], panels[-1])

    def complete(solution: Array) -> Array:
        for panel in reversed(panels):
            solution = jnp.concatenate([panel[:, -1] - apply(panel[:, :-1], solution), solution])
        return solution

    return system, complete
