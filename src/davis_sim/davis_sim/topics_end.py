"""A simulated robot's end of the `topics` link, which behaves as Isaac Sim's ROS 2 bridge does."""

from contextlib import suppress

from sensor_msgs.msg import JointState

from davis_core.link import Motion, Setpoint
from davis_core.robot import Robot
from davis_nodes import packing, topics
from davis_nodes.host import Node
from davis_nodes.topics_link import by_name, pack_imu, pack_joints


class TopicsEnd:
    """A `RobotEnd` whose joint drives have the robot file's gains, and whose messages are stamped in simulated time."""

    def __init__(self, node: Node, robot: Robot) -> None:
        self._robot = robot
        self._joints, self._imu = node.output(topics.JOINT_STATES), node.output(topics.IMU)
        self._command: Setpoint | None = None
        node.listen(topics.JOINT_COMMAND, self._hear)

    def publish(self, motion: Motion) -> None:
        """Report the joints and the IMU under one stamp."""
        stamp = round(motion.time * packing.SECOND)
        self._joints(pack_joints(self._robot, motion, stamp))
        self._imu(pack_imu(motion, stamp))

    def command(self) -> Setpoint | None:
        """Return the newest targets, or None before the first."""
        return self._command

    def close(self) -> None:
        """Do nothing: the node owns the topics."""

    def _hear(self, command: JointState) -> None:
        with suppress(ValueError):  # a command that lacks a joint is dropped
            self._command = Setpoint(
                by_name(self._robot, command.name, command.position), self._robot.kp, self._robot.kd
            )
