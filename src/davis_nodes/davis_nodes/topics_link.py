"""The bridge's end of the `topics` link: `JointState` and `Imu`, as Isaac Sim speaks them."""

import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
from sensor_msgs.msg import Imu, JointState

from davis_core.events import Event, Findings
from davis_core.link import Glance, Motion, Reading, Setpoint
from davis_core.messages import Beat
from davis_core.robot import Robot
from davis_nodes import packing, topics
from davis_nodes.host import Node

IMU_FRAME_ID = "imu_in_pelvis"


def doubles(values: np.ndarray) -> "array.array[float]":
    """Return an array in the form that a message takes without checking every element."""
    return array.array("d", values.astype(float, copy=False).tobytes())


def pack_joints(robot: Robot, motion: Motion, stamp: int) -> JointState:
    """Return the joints' part of a measurement."""
    joints = JointState(header=packing.header(stamp), name=robot.joint_names)
    joints.position, joints.velocity, joints.effort = doubles(motion.q), doubles(motion.dq), doubles(motion.torque)
    return joints


def pack_imu(motion: Motion, stamp: int) -> Imu:
    """Return the IMU's part of a measurement."""
    imu = Imu(header=packing.header(stamp, IMU_FRAME_ID))
    attitude, spin, push = imu.orientation, imu.angular_velocity, imu.linear_acceleration
    attitude.w, attitude.x, attitude.y, attitude.z = motion.quaternion.tolist()
    spin.x, spin.y, spin.z = motion.gyro.tolist()
    push.x, push.y, push.z = motion.acceleration.tolist()
    return imu


@lru_cache(maxsize=4)
def _places(wanted: tuple[str, ...], given: tuple[str, ...]) -> np.ndarray:
    if missing := [name for name in wanted if name not in given]:
        raise ValueError(f"it lacks {', '.join(missing)}")
    return np.array([given.index(name) for name in wanted])


def by_name(robot: Robot, names: Sequence[str], values: Sequence[float]) -> np.ndarray:
    """Put a `JointState`'s values in the robot's order; raise ValueError if a joint has none."""
    if len(values) != len(names):
        raise ValueError(f"it has {len(values)} values for {len(names)} joints")
    return np.asarray(values)[_places(robot.joint_names, tuple(names))]


class TopicsLink:
    """A `Link` to a simulator whose joint drives have the robot file's gains.

    A `JointState` carries no gains, so another stiffness is reached by moving the target towards the measured angle.
    Damping is the limit of that: a target that follows the joint.
    """

    def __init__(self, node: Node, robot: Robot, *, writable: bool = True) -> None:
        self._robot = robot
        self.address = f"{topics.JOINT_STATES.name} and {topics.IMU.name}"
        self.on_reading: Callable[[], None] = lambda: None
        self._joints: JointState | None = None
        self._imu: Imu | None = None
        self._fresh = False
        self._motion: Motion | None = None
        self._findings: Findings = {}
        self._command = JointState(name=robot.joint_names)
        self._send = node.output(topics.JOINT_COMMAND) if writable else None
        node.listen(topics.JOINT_STATES, lambda joints: self._pair(joints, self._imu))
        node.listen(topics.IMU, lambda imu: self._pair(self._joints, imu))

    def glance(self, wait: float = 0.0) -> Glance | None:
        """Return the newest pair of messages, or None if none has come since the last call."""
        if not self._fresh or self._joints is None or self._imu is None:
            return None
        self._fresh, robot, joints, imu = False, self._robot, self._joints, self._imu
        try:
            q, dq = by_name(robot, joints.name, joints.position), by_name(robot, joints.name, joints.velocity)
            torque = by_name(robot, joints.name, joints.effort) if joints.effort else np.zeros_like(q)
        except ValueError as error:
            self._findings = {Event.STATE_CORRUPT: f"{topics.JOINT_STATES.name}: {error}"}
            return None
        attitude, spin, push = imu.orientation, imu.angular_velocity, imu.linear_acceleration
        self._findings, self._command.header = {}, joints.header
        self._motion = Motion(
            packing.stamp_of(joints) / packing.SECOND,
            *(q, dq * robot.reports_speed, torque * robot.reports_speed),
            np.array([attitude.w, attitude.x, attitude.y, attitude.z]),
            np.array([spin.x, spin.y, spin.z]),
            np.array([push.x, push.y, push.z]),
        )
        return Reading(self._motion).glance()

    def write(self, command: Setpoint) -> None:
        """Send the position targets that give the command's stiffness."""
        if self._send and self._motion:
            q = np.where(np.isfinite(self._motion.q), self._motion.q, command.q)
            self._command.position = doubles(q + command.kp / self._robot.kp * (command.q - q))
            self._send(self._command)

    def check(self, now: float) -> Findings:
        """Return what was wrong with the newest message."""
        return self._findings

    def take_over(self, now: float) -> None:
        """Do nothing: a simulator on this link has no controller of its own."""

    def close(self) -> None:
        """Do nothing: the node owns the topics."""

    def _pair(self, joints: JointState | None, imu: Imu | None) -> None:
        self._joints, self._imu = joints, imu
        if joints and imu and joints.header.stamp == imu.header.stamp:
            self._fresh = True
            self.on_reading()


class TopicsDamper:
    """A `Damper` whose targets follow the joints, to which it starts listening only when it is needed."""

    def __init__(self, node: Node, robot: Robot) -> None:
        self._node, self._robot = node, robot
        self._send = node.output(topics.JOINT_COMMAND)
        self._q: np.ndarray | None = None

    def damp(self, beat: Beat) -> None:
        """Ask each joint to stay where it is now."""
        if self._q is None:
            self._q = beat.q
            self._node.listen(topics.JOINT_STATES, self._hear)
        q = np.where(np.isfinite(self._q), self._q, self._robot.default)
        self._send(JointState(name=self._robot.joint_names, position=doubles(q)))

    def close(self) -> None:
        """Do nothing: the node owns the topics."""

    def _hear(self, joints: JointState) -> None:
        with suppress(ValueError):
            self._q = by_name(self._robot, joints.name, joints.position)
