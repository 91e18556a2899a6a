"""Measures a gait from the robot's poses, so that it means the same in every engine."""

from collections.abc import Sequence

import numpy as np

from davis_core.kinematics import link_poses, underside
from davis_core.messages import BEAT
from davis_core.robot import Robot
from davis_sim.engine import Truth

RAISED = 0.005  # m by which one sole must rise above the other to make a step
LONGEST_STEP = 1.0  # s; after any longer, the robot was standing


def sole_heights(robot: Robot, beats: Sequence[Truth]) -> np.ndarray:
    """Return the height of each foot's lowest point at each beat; shape (2, beats)."""
    links = link_poses(robot, np.array([beat.q for beat in beats]), np.array([beat.quaternion for beat in beats]))
    feet = [link for link in robot.links if any(shape.name.endswith("_foot") for shape in link.shapes)]
    return np.array([underside(foot, links[foot.name]) for foot in feet]) + [beat.position[2] for beat in beats]


def gait_metrics(soles: np.ndarray) -> dict[str, float]:
    """Return the rate of steps and their median lift, or nothing without any. A step lasts until the other foot's."""
    (beats,) = np.nonzero(np.abs(soles[1] - soles[0]) > RAISED)
    feet = soles[:, beats].argmax(0)
    (starts,) = np.nonzero(np.diff(feet, prepend=-1))
    seconds, lifts = BEAT * np.diff(beats[starts]), np.maximum.reduceat(soles[feet, beats], starts)[:-1]
    if not (steps := seconds <= LONGEST_STEP).any():
        return {}
    return {"step_rate_hz": 1 / seconds[steps].mean(), "foot_lift_m": float(np.median(lifts[steps]))}
