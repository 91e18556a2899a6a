"""A gantry and the person at it: a rope that carries the robot, and hands that keep it upright and in place."""

import numpy as np

from davis_core.arrays import heading, wrap
from davis_sim.engine import TICK, Truth

LIFT = 0.08  # m at which a trial that starts on the gantry hangs, before the rope stretches
WINCH_SPEED = 0.2  # m/s
_SLACK = 0.02  # m of rope paid out after the feet have taken the load
_STIFFNESS, _DAMPING = np.array([2000.0, 2000.0, 12000.0]), np.array([300.0, 300.0, 800.0])  # N/m, N s/m
_TURN_STIFFNESS, _TURN_DAMPING = np.array([400.0, 400.0, 40.0]), np.array([20.0, 20.0, 1.5])  # N m/rad, N m s/rad
_NOTHING = np.zeros(6)


class Gantry:
    """Holds the robot where it began until told to lower it or to let go."""

    def __init__(self, truth: Truth, holding: bool) -> None:
        """Take hold, or stand aside."""
        self.holding = holding
        self._hook, self._yaw = truth.position.copy(), heading(np, truth.quaternion)
        self._goal = self._hook[2]
        self._lowest = self._goal - LIFT - _SLACK

    @property
    def lowered(self) -> bool:
        """Whether the rope is slack for a robot in its default pose."""
        return bool(self._hook[2] == self._lowest)

    def lower(self) -> None:
        """Start paying out the rope."""
        self._goal = self._lowest

    def let_go(self) -> None:
        """Leave the robot to itself."""
        self.holding = False

    def wrench(self, truth: Truth) -> np.ndarray:
        """Run the winch for one tick, and return the force and torque on the pelvis."""
        if not self.holding:
            return _NOTHING
        self._hook[2] = max(self._goal, self._hook[2] - WINCH_SPEED * TICK)
        force = _STIFFNESS * (self._hook - truth.position) - _DAMPING * truth.velocity
        force[2] = max(force[2], 0.0) * (truth.position[2] < self._hook[2])  # a rope only pulls
        w, x, y, z = truth.quaternion
        yaw = heading(np, truth.quaternion)
        lean = np.array([2 * (y * z + w * x), 2 * (w * y - x * z), wrap(yaw - self._yaw)])  # roll, pitch, yaw
        roll, pitch, turn = -_TURN_STIFFNESS * lean - _TURN_DAMPING * truth.gyro
        cos, sin = np.cos(yaw), np.sin(yaw)
        return np.array([*force, cos * roll - sin * pitch, sin * roll + cos * pitch, turn])
