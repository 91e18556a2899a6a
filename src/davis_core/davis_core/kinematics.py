"""Where the camera and the soles are, given the joints and the IMU.

Poses are in the level frame: its origin is the pelvis, z is up, and x is where the pelvis faces.
Given joints and attitudes with time as a leading axis, the links' poses have it too.
"""

from typing import NamedTuple

import numpy as np

from davis_core.arrays import heading, unrotate
from davis_core.robot import Link, Robot

X, Y, Z = np.eye(3)


class Pose(NamedTuple):
    """A frame's origin, and its axes as the columns of a matrix."""

    position: np.ndarray
    rotation: np.ndarray


def turn(axis: np.ndarray, angle: float | np.ndarray) -> np.ndarray:
    """Return the matrix of a turn about a unit axis."""
    x, y, z = axis
    cross, angle = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.asarray(angle)[..., None, None]
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def link_poses(robot: Robot, q: np.ndarray, quaternion: np.ndarray) -> dict[str, Pose]:
    """Return each link's pose."""
    attitude = np.stack([unrotate(np, quaternion.T, axis).T for axis in (X, Y, Z)], -2)
    poses = {robot.links[0].name: Pose(np.zeros(3), turn(Z, -heading(np, quaternion.T)) @ attitude)}
    for link, joint, angle in zip(robot.links[1:], robot.joints, q.T, strict=True):
        position, rotation = poses[joint.parent]
        position = position + rotation @ joint.position
        for axis, by in zip((Z, Y, X), joint.rpy[::-1], strict=True):
            rotation = rotation @ turn(axis, by) if by else rotation
        poses[link.name] = Pose(position, rotation @ turn(np.array(joint.axis), angle))
    return poses


def camera_pose(robot: Robot, links: dict[str, Pose]) -> Pose:
    """Return the depth camera's pose: x along its line of sight, y left, z up."""
    position, rotation = links[robot.camera.link]
    return Pose(position + rotation @ robot.camera.position, rotation @ turn(Y, robot.camera.tilt))


def underside(link: Link, pose: Pose) -> np.ndarray:
    """Return the height of the lowest point of a link that has shapes."""
    ends = [(end, shape.radius) for shape in link.shapes for end in (shape.start, shape.end)]
    return pose.position[..., 2] + np.min([pose.rotation[..., 2, :] @ end - radius for end, radius in ends], axis=0)


def lowest_point(robot: Robot, links: dict[str, Pose]) -> float:
    """Return the height of the robot's lowest point, which is the floor's while it stands."""
    return min(float(underside(link, links[link.name])) for link in robot.links if link.shapes)
