"""Contacts between listed pairs of shapes, and joint limits, as MuJoCo's soft constraints."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from davis_core.arrays import Array, between
from davis_train.matrices import apply, fill, product, widen
from davis_train.mechanics import Freedoms, Mechanics
from davis_train.solver import Rows

_PYRAMID = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]], np.float32)  # the tangents in each edge of a friction cone
_TINY = 1e-9


class Touches(NamedTuple):
    """Where each pair of shapes is nearest, in the world's frame."""

    gap: Array  # m; below zero they overlap
    point: Array
    normal: Array  # from the first shape to the second
    axis: Array  # of a capsule on a plane, along which friction's pyramid lies; otherwise zero


class Contacts:
    """Pairs of planes, spheres and capsules. A plane comes first in its pair, and meets both ends of a capsule."""

    def __init__(
        self, model: mujoco.MjModel, mechanics: Mechanics, pairs: Sequence[tuple[str, str]], most: int, rough: bool
    ) -> None:
        """List contacts of which `most` push at once. `rough` ones have friction, and need `low` degrees of freedom."""
        self._model, self._mechanics, self._most, self._rough, listed = model, mechanics, most, rough, []
        for first, second in ((model.geom(name).id for name in pair) for pair in pairs):
            flat = model.geom_type[first] == mujoco.mjtGeom.mjGEOM_PLANE
            listed += [(first, second, flat, end) for end in ((1, -1) if flat and model.geom_size[second, 1] else (0,))]
        table = np.array(listed, int).T
        self.geoms, self._flat, self._end = table[:2], table[2, :, None] > 0, table[3]
        self._bodies = model.geom_bodyid[self.geoms]
        self._leader = np.choose(model.geom_priority[self.geoms].argmax(0), self.geoms)  # whose surface counts
        self._moved = slice(-mechanics.low if rough else 0, None)  # the columns of the rows
        carried = mechanics.carries[self._bodies, self._moved]
        self._signs = carried[1] * 1.0 - carried[0]

    def find(self, qpos: Array, frames: Array, sizes: Array) -> Touches:
        """Measure every pair."""
        (first, second), (first_axis, second_axis) = place(self._model, self._mechanics, self.geoms, qpos, frames)
        half, offset = self._model.geom_size[self.geoms, 1], second - first
        radius = sizes[self.geoms, 0]
        cosine, ahead, behind = _dot(first_axis, second_axis), _dot(first_axis, offset), _dot(second_axis, offset)
        along_first = jnp.clip((ahead - cosine * behind) / jnp.maximum(1 - cosine**2, _TINY), -half[0], half[0])
        along_second = jnp.clip(cosine * along_first - behind, -half[1], half[1])
        along_first = jnp.clip(ahead + cosine * along_second, -half[0], half[0])
        along_second = jnp.where(self._flat[:, 0], self._end * half[1], along_second)
        nearest = second + along_second[:, None] * second_axis
        apart = nearest - first - along_first[:, None] * first_axis
        normal = jnp.where(self._flat, first_axis, _unit(apart))
        gap = _dot(normal, apart) - radius.sum(0)
        return Touches(
            gap, nearest - (radius[1] + gap / 2)[:, None] * normal, normal, np.abs(self._end[:, None]) * second_axis
        )

    def rows(self, touches: Touches, qpos: Array, speeds: Array, axes: Freedoms, fields: Mapping[str, Array]) -> Rows:
        """Return one row for each of the deepest contacts without friction, and four for each with it."""
        model, masses = self._model, fields["body_mass"][self._bodies] + _TINY
        yielding = jnp.where(self._bodies == model.nbody - 1, 1 / masses, model.body_invweight0[self._bodies, 0]).sum(0)
        surface = fields["geom_friction"][self._leader, 0], fields["geom_solref"][self._leader]
        deepest = jax.lax.top_k(-touches.gap, self._most)[1]
        (gap, point, normal, axis), (friction, solref), yielding, signs = jax.tree.map(
            lambda values: jnp.asarray(values)[deepest], (touches, surface, yielding, self._signs)
        )
        directions = normal[:, None]
        if self._rough:
            upright = jnp.where(jnp.abs(normal[:, 1:2]) < 0.5, np.eye(3)[1], np.eye(3)[2])
            hint = jnp.where(axis.any(1, keepdims=True), axis, upright)
            tangent = _unit(hint - _dot(hint, normal)[:, None] * normal)
            tangents = jnp.stack([tangent, jnp.cross(normal, tangent)], axis=1)
            directions += friction[:, None, None] * product(_PYRAMID, tangents)
            yielding *= 2 * friction**2 * (1 + friction**2)
        lever = point[:, None] - self._mechanics.roots(qpos, self._mechanics.owners[self._moved])
        parting = (signs[..., None] * (axes.slide[self._moved] + jnp.cross(axes.spin[self._moved], lever))).mT
        speed = apply(directions, apply(parting, speeds[self._moved]))
        stiffness, reference = _spring(model, gap[:, None], speed, solref[:, None])
        matrix = fill(product(directions, widen(parting)), reference).reshape(speed.size, -1)
        return Rows(matrix, jnp.broadcast_to(stiffness / yielding[:, None], speed.shape).ravel())


def limits(model: mujoco.MjModel, qpos: Array, qvel: Array, last: Array) -> tuple[Array, Array]:
    """Return the inertia and the force that the joints' end stops add, given the last step's acceleration."""
    to_lower, to_upper = qpos[7:-7] - model.jnt_range[1:-1, 0], model.jnt_range[1:-1, 1] - qpos[7:-7]
    sign = jnp.where(to_lower < to_upper, 1.0, -1.0)
    stiffness, reference = _spring(model, jnp.minimum(to_lower, to_upper), sign * qvel[6:-6], model.jnt_solref[1:-1])
    stiffness *= ((sign * last[6:-6] < reference) | (reference > 0)) / model.dof_invweight0[6:-6]
    return jnp.pad(stiffness, 6), jnp.pad(stiffness * sign * reference, 6)


def place(
    model: mujoco.MjModel, mechanics: Mechanics, geoms: np.ndarray, qpos: Array, frames: Array
) -> tuple[Array, Array]:
    """Return the centres of some shapes, and their axes."""
    bodies, turned = model.geom_bodyid[geoms], Rotation.from_quat(model.geom_quat, scalar_first=True)
    rotation, origin = frames[bodies, :3, :3], frames[bodies, :3, 3] + mechanics.roots(qpos, bodies)
    return origin + apply(rotation, model.geom_pos[geoms]), apply(rotation, turned.apply([0, 0, 1])[geoms])


def _spring(model: mujoco.MjModel, gap: Array, speed: Array, solref: Array) -> tuple[Array, Array]:
    """Return a constraint's stiffness for a unit mass, and its reference acceleration."""
    softest, hardest, width = model.geom_solimp[0, :3]
    depth = jnp.minimum(-gap / width, 1)
    impedance = between((softest, hardest), jnp.where(depth < 0.5, 2 * depth**2, 1 - 2 * (1 - depth) ** 2))
    first, second = solref[..., 0], solref[..., 1]  # a time constant and a damping ratio, or the negated coefficients
    spring = jnp.where(first > 0, 1 / (first * second) ** 2, -first) / hardest**2
    damper = jnp.where(first > 0, 2 / first, -second) / hardest
    touching = gap < 0
    return jnp.where(touching, impedance / (1 - impedance), 0), touching * (-damper * speed - spring * impedance * gap)


def _dot(first: Array, second: Array) -> Array:
    return (first * second).sum(-1)


def _unit(vector: Array) -> Array:
    return vector / jnp.sqrt(_dot(vector, vector) + _TINY**2)[..., None]
