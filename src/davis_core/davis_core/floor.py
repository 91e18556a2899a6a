"""Finds the floor in a depth frame, and compares it with where the joints and the IMU say that it is."""

import math
from typing import NamedTuple

import numpy as np

from davis_core.depth import DepthGeometry
from davis_core.kinematics import camera_pose, link_poses, lowest_point
from davis_core.robot import Robot

GEOMETRY = DepthGeometry()
RAYS = GEOMETRY.rays()
MAX_TILT = math.radians(4)  # policies are trained with up to 3.4 degrees of camera error, on slopes of up to 2
MAX_HEIGHT_ERROR = 0.12  # m
CONE = math.radians(65)  # round the expected normal; it holds a floor's, however wrong the head's zero, and no wall's
HEIGHTS = (0.6, 2.5)  # m of the camera above a floor; nearer planes are tables, or the robot itself
ON_PLANE = 0.03  # share of its depth by which a point may miss a plane; three times a D455's noise at 4 m
LEAST_SHARE = 0.1  # of the image that a floor must fill
GUESSES = 128  # planes tried; enough to find one that holds a third of the points 99 times in 100
_STRIDE = 2  # px between the points that are fitted
_VOTERS = 4  # one in so many of them chooses among the guesses
_REFITS = 5


class Floor(NamedTuple):
    """A plane as the camera sees it."""

    up: np.ndarray  # its unit normal in the camera's frame
    height: float  # m of the camera above it


def find_floor(metres: np.ndarray, expected_up: np.ndarray) -> Floor | None:
    """Return the largest plane that could be the floor, or None if there is none.

    A plane is linear in inverse depth, `1 / depth = ray . p`, where a stereo camera's noise is nearly even. A point
    weighs less the further it lies from the plane (Tukey's biweight), or the foot of a wall would tip the fit.
    """
    depth, rays = metres[::_STRIDE, ::_STRIDE], RAYS[::_STRIDE, ::_STRIDE]
    least, valid = LEAST_SHARE * depth.size, (depth >= GEOMETRY.near) & (depth < GEOMETRY.far)
    if valid.sum() < least:
        return None
    depth, rays = depth[valid], rays[valid]
    points = rays * depth[:, None]
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, GUESSES))]
    normals = np.cross(b - a, c - a)
    offsets = np.sum(normals * a, -1, keepdims=True)
    planes = np.divide(normals, offsets, out=np.zeros_like(normals), where=offsets != 0)
    planes = planes[_plausible(planes, expected_up)]
    if not len(planes):
        return None
    plane = planes[(np.abs(planes @ points[::_VOTERS].T - 1) < ON_PLANE).sum(-1).argmax()]
    for _ in range(_REFITS):
        weights = np.maximum(1 - ((points @ plane - 1) / ON_PLANE) ** 2, 0) ** 2
        weighted = weights * rays.T
        plane = np.linalg.lstsq(weighted @ rays, weighted @ (1 / depth), rcond=None)[0]
    if np.count_nonzero(weights) < least or not _plausible(plane, expected_up):
        return None
    height = 1 / float(np.linalg.norm(plane))
    return Floor(-plane * height, height)


def _plausible(planes: np.ndarray, expected_up: np.ndarray) -> np.ndarray:
    nearness = np.linalg.norm(planes, axis=-1)
    at_height = (nearness * HEIGHTS[0] < 1) & (nearness * HEIGHTS[1] > 1)
    return at_height & (-planes @ expected_up > math.cos(CONE) * nearness)


def floor_mismatch(robot: Robot, metres: np.ndarray, q: np.ndarray, quaternion: np.ndarray, standing: bool) -> str:
    """Say how the floor differs from what this pose should show; empty if it does not. Hanging, height is free."""
    if not np.isfinite(q.sum() + quaternion.sum()):
        return "the robot's pose is unknown"
    links = link_poses(robot, q, quaternion)
    camera = camera_pose(robot, links)
    floor = find_floor(metres, camera.rotation[2])
    if floor is None:
        return "no floor is in view: give the camera 2 m of clear floor"
    tilt = math.acos(min(floor.up @ camera.rotation[2], 1.0))
    if tilt > MAX_TILT:
        return f"it is tilted by {math.degrees(tilt):.0f} degrees: run davis calibrate"
    expected = camera.position[2] - lowest_point(robot, links)
    if standing and abs(floor.height - expected) > MAX_HEIGHT_ERROR:
        return f"it is {floor.height:.2f} m below the camera, not {expected:.2f} m: check the camera's depth units"
    return ""
