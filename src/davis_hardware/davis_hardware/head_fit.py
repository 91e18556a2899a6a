"""Works out how the head was built from views of a level floor and of a ball at a measured spot."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from davis_core.arrays import bearing, wrap
from davis_core.floor import GEOMETRY, RAYS, Floor
from davis_core.kinematics import Pose, X, camera_pose, link_poses, turn
from davis_core.link import Motion
from davis_core.robot import Robot

BALL_RADIUS = 0.11  # m
ABOVE_FLOOR = 0.06  # m from which a point belongs to something that lies on the floor
RANGE_ERROR = 0.3  # m by which a ball may be nearer or further than measured; the camera is not above the pelvis
_ITERATIONS, _NUDGE = 5, 1e-5  # of Gauss-Newton, and rad for its derivatives


class Sighting(NamedTuple):
    """What one view showed, in the camera's frame, and what the robot reported at the time."""

    motion: Motion
    floor: Floor
    ball: np.ndarray | None = None


class Fit(NamedTuple):
    """The parts of a `Calibration` that views can show."""

    error: float  # rad; the most by which any view disagrees
    signs: tuple[int, int]
    angles: np.ndarray  # rad: yaw zero, pitch zero, roll

    def camera(self, robot: Robot, motion: Motion) -> Pose:
        """Return where the camera truly is when the robot reports this."""
        q = motion.q.copy()
        q[robot.head] = q[robot.head] * self.signs + self.angles[:2]
        position, rotation = camera_pose(robot, link_poses(robot, q, motion.quaternion))
        return Pose(position, rotation @ turn(X, self.angles[2]))


def find_balls(metres: np.ndarray, floor: Floor, distance: float) -> list[np.ndarray]:
    """Return the centres of the whole, ball-sized things on the floor about this far from the camera's foot."""
    points = RAYS * metres[..., None]
    heights = points @ floor.up + floor.height
    level = points - (points @ floor.up)[..., None] * floor.up
    raised = (metres > GEOMETRY.near) & (metres < GEOMETRY.far) & (heights > ABOVE_FLOOR)
    raised &= np.abs(np.linalg.norm(level, axis=-1) - distance) < RANGE_ERROR + BALL_RADIUS
    count, labels = cv2.connectedComponents(raised.astype(np.uint8))
    cut_off = {*labels[[0, -1]].ravel().tolist(), *labels[:, [0, -1]].ravel().tolist()}
    balls = []
    for label in sorted(set(range(1, count)) - cut_off):
        part = labels == label
        surface = points[part].mean(0)
        centre = surface * (1 + 2 / 3 * BALL_RADIUS / np.linalg.norm(surface))  # a hemisphere's mean depth
        disc = math.pi * (BALL_RADIUS * GEOMETRY.focal / centre[0]) ** 2
        off_sphere = np.abs(np.linalg.norm(points[part] - centre, axis=-1) - BALL_RADIUS)
        if 0.5 < part.sum() / disc < 1.6 and np.quantile(off_sphere, 0.9) < 0.4 * BALL_RADIUS:
            balls.append(centre)
    return balls


def fit(robot: Robot, sightings: Sequence[Sighting], spot: np.ndarray) -> Fit:
    """Return the build that best explains the sightings. Without a ball among them, the yaw means nothing."""
    free = [0, 1, 2] if any(sighting.ball is not None for sighting in sightings) else [1, 2]

    def errors(signs: tuple[int, int], angles: np.ndarray) -> np.ndarray:
        found = []
        for motion, floor, ball in sightings:
            position, rotation = Fit(0.0, signs, angles).camera(robot, motion)
            x, y, z = rotation @ floor.up
            found += [math.atan2(x, z), math.atan2(y, z)]
            if ball is not None:
                found.append(wrap(bearing(np, position + rotation @ ball) - bearing(np, spot)))
        return np.array(found)

    def solve(signs: tuple[int, int]) -> Fit:
        angles = np.zeros(3)
        for _ in range(_ITERATIONS):
            now = errors(signs, angles)
            slopes = [(errors(signs, angles + nudge) - now) / _NUDGE for nudge in _NUDGE * np.eye(3)[free]]
            angles[free] -= np.linalg.lstsq(np.transpose(slopes), now, rcond=None)[0]
        return Fit(float(np.abs(errors(signs, angles)).max()), signs, angles)

    return min((solve((yaw, pitch)) for yaw, pitch in itertools.product((1, -1), (1, -1))), key=lambda one: one.error)


def lag_and_gain(times: np.ndarray, angles: np.ndarray, frequency: float) -> tuple[np.ndarray, np.ndarray]:
    """Return by how many seconds each column of angles trails `sin(frequency * time)`, and its amplitude."""
    basis = np.stack([np.sin(frequency * times), -np.cos(frequency * times), np.ones_like(times)], -1)
    in_phase, behind, _ = np.linalg.lstsq(basis, angles, rcond=None)[0]
    return np.arctan2(behind, in_phase) / frequency, np.hypot(in_phase, behind)
