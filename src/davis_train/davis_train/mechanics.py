"""Rigid-body mechanics of a MuJoCo model's trees: where the bodies are, their inertia, and the forces of their motion.

Vectors have the world's axes. Each tree is measured from its own root, so that 32 bits suffice far from the origin.
"""

from typing import NamedTuple

import jax.numpy as jnp
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from davis_core.arrays import Array, unrotate
from davis_train.matrices import apply, fill, product, widen


class Freedoms(NamedTuple):
    """What a unit speed of each degree of freedom does to the bodies that it carries."""

    spin: Array
    slide: Array  # velocity of the point that lies at the tree's root


class Mechanics:
    """A floating robot with one hinge for each link, then a ball. The ball's attitude is ignored: it is round."""

    def __init__(self, model: mujoco.MjModel, feet: np.ndarray) -> None:
        """Take the degrees of freedom in `order`: last come the `low` ones, which move these bodies or the ball."""
        self._model, bodies = model, np.arange(model.nbody)
        below = np.eye(model.nbody, dtype=bool)
        for body in bodies[1:]:
            below[body] |= below[model.body_parentid[body]]
        low = below[[*feet, -1]][:, model.dof_bodyid].any(0)
        self.order, self.low = np.argsort(low, kind="stable"), int(low.sum())
        self.owners = model.dof_bodyid[self.order]
        self.carries = below[:, self.owners]  # by body and degree of freedom
        self._carriers = np.argsort(~self.carries, axis=1, kind="stable")[:, : self.carries.sum(1).max()]
        self._hops = [model.body_parentid]  # each one reaches twice as far up the tree
        while (further := self._hops[-1][self._hops[-1]]).any():
            self._hops.append(further)

        free, hinges = np.eye(6), model.jnt_axis[1:-1]
        axes = np.concatenate([free, np.pad(hinges, ((0, 0), (3, 0))), free])[self.order].astype(np.float32)
        self._slides, self._spins = axes[:, :3], axes[:, 3:]
        rest = Rotation.from_quat(model.body_quat[2:-1], scalar_first=True).as_matrix()
        along = hinges[:, :, None] * hinges[:, None]
        self._links = np.zeros((3, model.nbody, 4, 4), np.float32)  # constant, times the cosine, times the sine
        self._links[0] = np.eye(4)
        self._links[:, 2:-1, :3, :3] = rest @ np.stack([along, np.eye(3) - along, np.cross(np.eye(3), hinges[:, None])])
        self._links[0, 2:-1, :3, 3] = model.body_pos[2:-1]

    def frames(self, qpos: Array) -> Array:
        """Return each body's 4x4 transform from its tree's root."""
        angles = jnp.pad(qpos[7:-7], (2, 1))[:, None, None]
        frames = self._links[0] + self._links[1] * jnp.cos(angles) + self._links[2] * jnp.sin(angles)
        pelvis = jnp.pad(unrotate(jnp, qpos[3:7], np.eye(3)).T - np.eye(3), (0, 1))
        frames += (np.arange(len(frames)) == 1)[:, None, None] * pelvis
        for parents in self._hops:
            frames = product(frames[parents], frames)
        return frames

    def roots(self, qpos: Array, bodies: np.ndarray) -> Array:
        """Return where the trees of these bodies have their roots."""
        root = self._model.body_rootid[bodies, None]
        return (root == 1) * qpos[:3] + (root > 1) * qpos[-7:-4]

    def freedoms(self, frames: Array) -> Freedoms:
        """Return the motion of each degree of freedom."""
        frames = frames[self.owners]
        spin = apply(frames[:, :3, :3], self._spins)
        return Freedoms(spin, self._slides + jnp.cross(frames[:, :3, 3], spin))

    def moments(self, mass: Array, centre: Array, inertia: Array) -> Array:
        """Return each body's 4x4 second moment of mass in its own frame, given MuJoCo's fields."""
        axes = jnp.asarray(Rotation.from_quat(self._model.body_iquat, scalar_first=True).as_matrix())
        spread = product(axes * (inertia.sum(1, keepdims=True) / 2 - inertia)[:, None], axes.mT)
        point = jnp.pad(centre, ((0, 0), (0, 1)), constant_values=1)
        return jnp.pad(spread, ((0, 0), (0, 1), (0, 1))) + mass[:, None, None] * point[:, None] * point[:, :, None]

    def dynamics(
        self, frames: Array, moments: Array, axes: Freedoms, speeds: Array, gravity: Array, stops: Array, force: Array
    ) -> Array:
        """Return the equations of motion: the mass matrix with `stops` on its diagonal, then a column of all forces."""
        carries, owner = self.carries.astype(np.float32), self.owners
        moments, unit = product(product(frames, moments), frames.mT), jnp.concatenate(axes, axis=1)
        own = unit * speeds[:, None]
        velocity = self._inherited(own)
        (spin, slide), (own_spin, own_slide) = (
            _halves(velocity[owner]),
            _halves(own * self._spins.any(1, keepdims=True)),
        )
        swept = [jnp.cross(spin, own_spin), jnp.cross(spin, own_slide) + jnp.cross(slide, own_spin)]
        acceleration = self._inherited(jnp.concatenate(swept, axis=1)) - jnp.pad(gravity, (3, 0))
        (spin, slide), (angular, linear) = _halves(velocity), _halves(_momentum(moments, velocity))
        turning = [jnp.cross(spin, angular) + jnp.cross(slide, linear), jnp.cross(spin, linear)]
        wrench = _momentum(moments, acceleration) + jnp.concatenate(turning, axis=1)

        carried = _momentum(product(carries.T, moments.reshape(-1, 16)).reshape(-1, 4, 4), unit)
        nested = self.carries[owner]  # the column's degree of freedom carries the row's
        inertia = jnp.where(
            widen(nested), product(carried, widen(unit.T)), widen(nested.T) * product(unit, widen(carried.T))
        )
        force -= (unit * product(carries.T, wrench)).sum(1)
        diagonal = self._model.dof_armature[self.order] + stops
        return fill(inertia + np.eye(*inertia.shape) * diagonal[:, None], force)

    def _inherited(self, motions: Array) -> Array:
        """Add up for each body the motions of the degrees of freedom that carry it."""
        return (motions[self._carriers] * np.take_along_axis(self.carries, self._carriers, 1)[..., None]).sum(1)


def integrate(qpos: Array, qvel: Array, step: float) -> Array:
    """Move on at these speeds for `step` seconds."""
    w, axis, half = qpos[3], qpos[4:7], qvel[3:6] * step / 2
    attitude = jnp.append(w - (axis * half).sum(), axis + w * half + jnp.cross(axis, half))
    moved = qpos[:3] + step * qvel[:3], qpos[7:-4] + step * qvel[6:-3]
    return jnp.concatenate([moved[0], attitude / jnp.linalg.norm(attitude), moved[1], qpos[-4:]])


def _halves(spatial: Array) -> tuple[Array, Array]:
    return spatial[:, :3], spatial[:, 3:]


def _momentum(moments: Array, motion: Array) -> Array:
    (spin, slide), second, first = _halves(motion), moments[:, :3, :3], moments[:, :3, 3]
    angular = (second * np.eye(3)).sum((1, 2))[:, None] * spin - apply(second, spin) + jnp.cross(first, slide)
    return jnp.concatenate([angular, moments[:, 3, 3:] * slide + jnp.cross(spin, first)], axis=1)
