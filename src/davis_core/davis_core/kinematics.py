"""Where the camera and the soles are, given the joints and the IMU.

Poses are in the level frame: its origin is the pelvis, z is up, and x is where the pelvis faces.
"""

from typing import NamedTuple

import cv2
import numpy as np

from davis_core.arrays import heading, unrotate
from davis_core.robot import Robot

X, Y, Z = np.eye(3)


class Pose(NamedTuple):
    """A frame's origin, and its axes as the columns of a matrix."""

    position: np.ndarray
    rotation: np.ndarray


def turn(axis: np.ndarray, angle: float) -> np.ndarray:
    """Return the matrix of a turn about a unit axis."""
    return cv2.Rodrigues(axis * angle)[0]


def link_poses(robot: Robot, q: np.ndarray, quaternion: np.ndarray) -> dict[str, Pose]:
    """Return each link's pose."""
    attitude = np.array([unrotate(np, quaternion, axis) for axis in (X, Y, Z)])
    poses = {robot.links[0].name: Pose(np.zeros(3), turn(Z, -heading(np, quaternion)) @ attitude)}
    for link, joint, angle in zip(robot.links[1:], robot.joints, q, strict=True):
        position, rotation = poses[joint.parent]
        position = position + rotation @ joint.position
        for axis, by in (*zip((Z, Y, X), joint.rpy[::-1], strict=True), (np.array(joint.axis, float), angle)):
            rotation = rotation @ turn(axis, by) if by else rotation
        poses[link.name] = Pose(position, rotation)
    return poses


def camera_pose(robot: Robot, links: dict[str, Pose]) -> Pose:
    """Return the depth camera's pose: x along its line of sight, y left, z up."""
    position, rotation = links[robot.camera.link]
    return Pose(position + rotation @ robot.camera.position, rotation @ turn(Y, robot.camera.tilt))


def lowest_point(robot: Robot, links: dict[str, Pose]) -> float:
    """Return the height of the robot's lowest point, which is the floor's while it stands."""
    return min(
        float(links[link.name].position[2] + links[link.name].rotation[2] @ end - shape.radius)
        for link in robot.links
        for shape in link.shapes
        for end in (shape.start, shape.end)
    )
