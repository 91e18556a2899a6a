"""The single factors that a tolerance sweep holds at one value after another."""

import copy
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from davis_core.robot import Robot
from davis_sim.conditions import Draw

STRENGTH = "motor-strength"


class Factor(NamedTuple):
    """One thing in which a user's robot may differ from ours."""

    label: str
    nominal: float  # one of the values
    values: tuple[float, ...]
    change: Callable[[Draw, Robot, float], Draw]


def _tilted(draw: Draw, _: Robot, degrees: float) -> Draw:
    return draw._replace(camera_rotation=np.array([0, math.radians(degrees), 0]))


def _weakened(draw: Draw, robot: Robot, share: float) -> Draw:
    body = np.where(robot.reports_speed, share, 1.0)
    return draw._replace(kp=draw.kp * body, kd=draw.kd * body)


def _lagging(draw: Draw, robot: Robot, ms: float) -> Draw:
    return draw._replace(kp=np.where(robot.reports_speed, draw.kp, robot.kd / robot.kp / (ms / 1000)))


FACTORS = {
    "camera-latency": Factor(
        "camera latency (ms)", 60, (0, 60, 110, 160, 220, 300), lambda d, _, ms: d._replace(camera_latency=ms / 1000)
    ),
    "camera-tilt": Factor("camera mounting error, downwards (deg)", 0, (-12, -8, -4, 0, 4, 8, 12), _tilted),
    "friction": Factor(
        "ground friction", 0.8, (0.15, 0.25, 0.35, 0.5, 0.8, 1.5), lambda d, _, mu: d._replace(friction=mu)
    ),
    "ball-mass": Factor("ball mass (kg)", 0.43, (0.15, 0.43, 0.8, 1.3, 2), lambda d, _, kg: d._replace(ball_mass=kg)),
    STRENGTH: Factor("motor strength (share of nominal)", 1, (0.5, 0.6, 0.7, 0.85, 1, 1.3), _weakened),
    "head-lag": Factor("head servo lag (ms)", 60, (30, 60, 120, 200, 350, 600), _lagging),
}


def hold(robot: Robot, factor: tuple[str, float] | None) -> tuple[Robot, Callable[[Draw], Draw]]:
    """Return the robot to simulate and the change to each trial's draw that hold a factor at a value."""
    if factor is None:
        return robot, lambda draw: draw
    (name, value), robot = factor, copy.copy(robot)
    if name == STRENGTH:
        body, curve = np.where(robot.reports_speed, value, 1.0), robot.curve
        robot.curve = curve._replace(drive_torque=curve.drive_torque * body, brake_torque=curve.brake_torque * body)
    return robot, lambda draw: FACTORS[name].change(draw, robot, value)
