"""What crosses a link between the bridge and a robot, and the two ends that carry it.

Every per-joint array is in `Robot.joint_names` order, with the URDF's signs and SI units.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from davis_core.events import Findings
from davis_core.messages import Beat
from davis_core.pad import Pad


@dataclass(frozen=True, slots=True)
class Motion:
    """What the joints and the pelvis IMU measure at one instant."""

    time: float  # s, on the robot's own clock; it may wrap or restart, so only a change means anything
    q: np.ndarray  # rad
    dq: np.ndarray  # rad/s; the head servos report zero
    torque: np.ndarray  # N m; the head servos report zero
    quaternion: np.ndarray  # w, x, y, z
    gyro: np.ndarray  # rad/s
    acceleration: np.ndarray  # m/s^2, gravity included


@dataclass(frozen=True, slots=True)
class Health:
    """What a Unitree robot says about itself. The head servos read as cold, faultless and enabled."""

    temperature: np.ndarray  # (joints, 2), deg C: casing, winding
    faults: np.ndarray  # `motorstate` bits
    enabled: np.ndarray  # False where a motor has left servo mode
    battery: float  # charge from 0 to 1; NaN until the battery has reported


@dataclass(frozen=True, slots=True)
class Reading:
    """One sample from the robot. The `topics` link carries only the motion."""

    motion: Motion
    health: Health | None = None
    remote: Pad | None = None  # None while the robot hears no remote

    def glance(self) -> "Glance":
        """Return the part of this sample that each command is checked against."""
        enabled = self.health.enabled.tolist() if self.health else []
        return Glance(self.motion.q.tolist(), self.motion.dq.tolist(), enabled, self.remote, lambda: self)

    def beat(self, stamp: int) -> Beat:
        """Return this sample as the graph carries it."""
        motion, health, nothing = self.motion, self.health, np.zeros(len(self.motion.q))
        return Beat(
            *(stamp, round(motion.time * 1e3) % 2**32),
            *(motion.q, motion.dq, motion.torque, motion.quaternion, motion.gyro),
            casing=health.temperature[:, 0] if health else nothing,
            winding=health.temperature[:, 1] if health else nothing,
            faults=health.faults if health else nothing,
            battery=health.battery if health else math.nan,
        )


class Glance(NamedTuple):
    """The part of a `Reading` that each command is checked against. Three samples in four are read no further.

    It holds plain numbers: just after a sleep, one call of numpy takes longer than a loop over the joints.
    """

    q: Sequence[float]
    dq: Sequence[float]
    enabled: Sequence[bool]  # of the motors that report it, which come first
    remote: Pad | None
    whole: Callable[[], Reading]


@dataclass(frozen=True, slots=True)
class Setpoint:
    """PD targets: torque = kp (q - measured q) - kd (measured dq).

    The head servos have fixed gains: they follow `q` while their `kp` is positive and hang free otherwise.
    Its arrays never change, so a link that is given the same one again may send the same bytes.
    """

    q: np.ndarray  # rad
    kp: np.ndarray  # N m/rad
    kd: np.ndarray  # N m s/rad


class Link(Protocol):
    """The bridge's end of a link. No call blocks unless it is asked to."""

    address: str  # where it listens, for error messages

    def glance(self, wait: float = 0.0) -> Glance | None:
        """Return the newest state, or None if none has come since the last call. It may `wait` s for one more."""

    def write(self, command: Setpoint) -> None:
        """Send a command. Nothing is sent before the first state has been read."""

    def check(self, now: float) -> Findings:
        """Return what is wrong with the link itself; call it about once a beat."""

    def take_over(self, now: float) -> None:
        """Start releasing the robot's own controller, if it has one. The robot goes limp."""

    def close(self) -> None:
        """Leave the network."""


class Damper(Protocol):
    """The watchdog's own writer, which is silent and costs nothing until the bridge is gone."""

    def damp(self, beat: Beat) -> None:
        """Send one damping command, given the last beat that the bridge sent."""

    def close(self) -> None:
        """Leave the network."""


class RobotEnd(Protocol):
    """A simulated robot's end of a link. No call blocks."""

    def publish(self, motion: Motion) -> None:
        """Report the newest measurements."""

    def command(self) -> Setpoint | None:
        """Return the command in force, which stays until another replaces it, or None while the motors are off."""

    def close(self) -> None:
        """Leave the network."""
