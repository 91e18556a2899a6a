"""Where the robot and the ball start. Each set-up maps two numbers in [0, 1] to a start, so callers can stratify."""

from typing import NamedTuple

import numpy as np

from davis_core.arrays import Array, Namespace, bearing, between, direction
from davis_core.pitch import Pitch


class Start(NamedTuple):
    """Level positions in m, and the robot's heading in rad."""

    robot: Array
    yaw: Array
    ball: Array


def behind(xp: Namespace, ball: Array, distance: Array, angle: Array) -> Start:
    """Face the ball from `angle` off the line that runs through it to the goal's centre."""
    yaw = bearing(xp, -ball) + angle
    return Start(ball - distance * direction(xp, yaw), yaw, ball)


def penalty(xp: Namespace, pitch: Pitch, distance: Array, angle: Array) -> Start:
    """Start in the sector behind the penalty spot, facing the ball."""
    area = pitch.penalty
    ball = xp.asarray([-area.spot, 0.0])
    return behind(xp, ball, between(area.distance, distance), (2 * angle - 1) * area.half_angle)


def free_kick(xp: Namespace, pitch: Pitch, ahead: Array, across: Array) -> Start:
    """Start facing the goal; a ball that would lie too near is moved straight out to the clearance."""
    area = pitch.free_kick
    robot = np.array([-area.start, 0.0])
    offset = xp.stack([between(area.ahead, ahead), (2 * across - 1) * area.half_width])
    reach = xp.maximum(xp.linalg.norm(offset), area.clearance)
    return Start(xp.asarray(robot), xp.zeros(()), robot + reach * direction(xp, bearing(xp, offset)))
