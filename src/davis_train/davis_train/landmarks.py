"""The objects that an encoder is taught to find: where each truly is, and whether it is in view."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, bearing, unturn
from davis_core.depth import DepthGeometry
from davis_core.pitch import Pitch
from davis_core.robot import Robot
from davis_train.features import POLAR, Feature, sides
from davis_train.matrices import apply
from davis_train.world import Terms, World

_BALL_POINTS = 0.05 * np.concatenate([np.eye(3), -np.eye(3)])  # m; part of a ball at the image's edge still shows it
_POINTS_PER_POST = 4
GAZE_DROP = 0.2  # rad; with the ball this far below the line of sight, there is room above it for the goal


class Labels(NamedTuple):
    """One row per object, in the frame of `davis_core.model.Percept`."""

    centres: Array
    visible: Array


def in_camera(world: World, points: Array) -> Array:
    """Express world points in the camera's frame."""
    return apply(world.pose.camera_axes.T, points - world.pose.camera)


def label(robot: Robot, pitch: Pitch, objects: Sequence[str], world: World) -> Labels:
    """Locate the objects from the middle of the head, so that a mirrored scene has mirrored labels."""
    left = world.pose.camera_axes[:, 1]
    origin = world.pose.mount - robot.camera.position[1] * left
    centres = jnp.stack([_structure(pitch, name, world)[0] for name in objects])
    visible = jnp.stack([sees(pitch, name, world) for name in objects])
    return Labels(unturn(jnp, bearing(jnp, left) - np.pi / 2, centres - origin), visible.astype(jnp.float32))


def sees(pitch: Pitch, name: str, world: World) -> Array:
    """Tell whether some point of each of an object's parts is in view. One post does not show where a goal is."""
    return DepthGeometry().sees(jnp, in_camera(world, _structure(pitch, name, world)[1])).any(-1).all()


def watching(pitch: Pitch, world: World) -> Terms:
    """Return the reward terms for keeping an eye on the ball."""
    ahead, left, up = in_camera(world, world.ball)
    miss = jnp.arctan2(left, jnp.hypot(ahead, up)) ** 2 + (jnp.arctan2(up, ahead) + GAZE_DROP) ** 2
    return {"gaze": jnp.exp(-miss / 0.3), "ball_seen": sees(pitch, "ball", world)}


def ball_features(world: World) -> dict[str, Feature]:
    """Return what a critic should know of the ball."""
    return {
        "ball": Feature(world.local(world.ball - world.position), POLAR),
        "ball_velocity": Feature(world.local(world.ball_velocity), POLAR),
        "ball_from_feet": Feature(jnp.tanh(2 * world.local(world.ball - world.pose.feet)), sides(POLAR)),
    }


def _structure(pitch: Pitch, name: str, world: World) -> tuple[Array, Array]:
    """Return an object's centre, and its structural points by part. The obstacle is the scenery's first capsule."""
    if name == "ball":
        return world.ball, (world.ball + _BALL_POINTS)[None]
    if name == "goal":
        heights = np.linspace(0.1, pitch.goal.height, _POINTS_PER_POST)
        posts = [[(0, side * pitch.goal.width / 2, z) for z in heights] for side in (1, -1)]
        return jnp.array([0, 0, pitch.goal.height / 2]), np.array(posts)
    post = jnp.linspace(world.scenery.start[0], world.scenery.end[0], _POINTS_PER_POST)
    return post[0], post[None]
