"""Casts one world's depth image analytically: everything in it is a plane, a sphere or a capsule."""

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array
from davis_core.depth import DepthGeometry
from davis_core.pitch import Pitch
from davis_sim import depth_noise
from davis_sim.conditions import load_conditions
from davis_sim.scenery import WALL_AXES, WALL_SIDES, net_depth
from davis_train.matrices import apply, product
from davis_train.physics import Physics
from davis_train.world import World

_GEOMETRY = DepthGeometry()
_MOST_IN_VIEW = 12  # of the limbs, the scenery's capsules and the ball
_WALL_GAP = 0.5  # m; walls are not solid here, so they retreat from the robot and the ball


def photograph(physics: Physics, pitch: Pitch, world: World, side: Array, key: Array) -> Array:
    """Return the normalised, noisy image. With `side` -1 it is of the world mirrored through the head's middle."""
    uniform = jax.random.uniform(key, (depth_noise.RANDOM_NUMBERS,))
    frame, noise = expose(physics, pitch, world, side), load_conditions().depth_noise
    metres = depth_noise.corrupt(jnp, noise, _GEOMETRY, physics.robot.camera.baseline, frame, uniform)
    return jax.lax.optimization_barrier(_GEOMETRY.normalise(jnp, metres))  # or each reader would cast it again


def expose(physics: Physics, pitch: Pitch, world: World, side: Array) -> depth_noise.Exposure:
    """Return the perfect image."""
    pose, scenery, draw = world.pose, world.scenery, world.draw
    origin = pose.camera + (side - 1) * physics.robot.camera.position[1] * pose.camera_axes[:, 1]
    axes = pose.camera_axes * jnp.array([1, side, 1])
    focal, column, row = draw.camera_intrinsics
    rays = _GEOMETRY.rays()
    left = (rays[:1, :, 1] * _GEOMETRY.focal + column) / (_GEOMETRY.focal + focal)
    up = (rays[:, :1, 2] * _GEOMETRY.focal + row) / (_GEOMETRY.focal + focal)
    length_squared = 1 + left**2 + up**2

    def along(vector: Array) -> Array:
        return vector[0] + vector[1] * left + vector[2] * up

    ball, capsules = apply(axes.T, world.ball - origin), _capsules_in_view(physics, world, origin, axes)
    centre, axis, (half, radius) = jnp.split(capsules.T[..., None, None], [3, 6])
    offset, to_centre, to_axis = (centre * axis).sum(0), along(centre), along(axis)
    slide = (to_centre * to_axis - offset * length_squared) / jnp.maximum(length_squared - to_axis**2, 1e-6)
    slide = jnp.clip(slide, -half, half)  # a capsule is its sphere that lies nearest to the ray
    projection, clearance = to_centre + slide * to_axis, (centre**2).sum(0) - radius**2 + slide * (2 * offset + slide)
    discriminant = projection**2 - length_squared * clearance
    near = projection - discriminant * jax.lax.rsqrt(discriminant)  # NaN for a miss
    nearest = jnp.where(near > 0, near, jnp.inf).min(0)

    x, y, z = world_rays = along(axes[0]), along(axes[1]), along(axes[2])
    depth = jnp.minimum(nearest / length_squared, jnp.where(z < 0, -origin[2] / z, jnp.inf))
    for index, (across, sign) in enumerate(zip(WALL_AXES, WALL_SIDES, strict=True)):
        occupied = jnp.maximum(sign * origin[across], sign * world.ball[across]) + _WALL_GAP
        place = sign * jnp.maximum(sign * scenery.wall_position[index], occupied)
        reach = (place - origin[across]) / world_rays[across]
        hit = (reach > 0) & (origin[2] + reach * z < scenery.wall_height[index])
        depth = jnp.where(hit, jnp.minimum(depth, reach), depth)
    net, ball_pixel = net_depth(jnp, pitch, origin, (x, y, z)), _GEOMETRY.project(jnp, ball)
    return depth_noise.Exposure(depth, net, draw.net_density, ball_pixel, draw.blind_beyond)


def _capsules_in_view(physics: Physics, world: World, origin: Array, camera_axes: Array) -> Array:
    """Return those that reach furthest into the view, the ball among them: centre, axis, half-length and radius."""
    pose, scenery = world.pose, world.scenery
    spans = scenery.end - scenery.start
    lengths = jnp.linalg.norm(spans, axis=1)
    centres = apply(
        camera_axes.T, jnp.concatenate([pose.centres, scenery.start + spans / 2, world.ball[None]]) - origin
    )
    axes = apply(camera_axes.T, jnp.concatenate([pose.axes, spans / lengths[:, None], np.eye(1, 3)]))
    halves = jnp.concatenate([physics.half_lengths, lengths / 2, np.zeros(1)])
    radii = jnp.concatenate([physics.radii, scenery.radius, world.draw.ball_radius[None]])
    _, across, up = _GEOMETRY.rays()[0, 0]
    inwards = np.array([[across, 1, 0], [across, -1, 0], [up, 0, 1], [up, 0, -1]])
    inwards /= np.linalg.norm(inwards, axis=1, keepdims=True)
    reach = (product(centres, inwards.T) + halves[:, None] * jnp.abs(product(axes, inwards.T))).min(1) + radii
    return jnp.column_stack([centres, axes, halves, radii])[jax.lax.top_k(reach, _MOST_IN_VIEW)[1]]
