"""Turns the sticks into the command that the running model expects."""

import math

import numpy as np

from davis_core.arrays import heading
from davis_core.events import State
from davis_core.messages import Status
from davis_core.pad import Sticks
from davis_core.safety import Safety

_CENTRED = Sticks()


def _yaw(quaternion: np.ndarray) -> float:
    return float(heading(np, quaternion.tolist()))


class Steering:
    """Sticks count only once they have been centred in the present state, so nothing starts moving by itself."""

    def __init__(self, safety: Safety, directions: int) -> None:
        """Start with centred sticks. Dribbling snaps to a ring of so many directions, unless that is 0."""
        self._directions = directions
        self._limits, self._timeout = safety.operator, safety.timeouts.pad
        self._status = Status()
        self._sticks, self._heard = Sticks(), -math.inf
        self._centred = False
        self._field: float | None = None  # rad; the IMU's yaw when facing up the field
        self._bearing = 0.0  # rad in the field's frame

    def follow(self, status: Status) -> None:
        """Take up the watchdog's decision."""
        if status.state is not self._status.state or status.stops:
            self._centred = False
        self._status = status

    def move(self, sticks: Sticks, now: float) -> None:
        """Take in the sticks."""
        self._sticks, self._heard = sticks, now

    def rezero(self) -> None:
        """Take the robot's present heading as up the field."""
        self._field = None

    def command(self, quaternion: np.ndarray, dribbling: bool, now: float) -> np.ndarray:
        """Return a walking velocity or, for a skill that is `dribbling`, the ball's direction and speed."""
        if self._field is None or not self._status.state.balancing:
            self._field = _yaw(quaternion)
        sticks = self._sticks if now - self._heard <= self._timeout else _CENTRED
        self._centred = not self._status.stops and (self._centred or sticks == _CENTRED)
        if not self._centred:
            sticks = _CENTRED
        if self._status.state is State.WALK:
            return np.multiply((sticks.forward, sticks.left, sticks.turn), self._limits.walk_speed)
        if not (dribbling and self._status.state is State.SKILL):
            return np.zeros(3)
        if speed := min(math.hypot(sticks.forward, sticks.left), 1.0):
            self._bearing = math.atan2(sticks.left, sticks.forward)
            if self._directions:
                self._bearing -= math.remainder(self._bearing, math.tau / self._directions)
        angle = self._field + self._bearing - _yaw(quaternion)
        return np.array([math.cos(angle), math.sin(angle), speed * self._limits.ball_speed])
