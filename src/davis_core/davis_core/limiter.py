"""The last bounds on a command, applied by the bridge to every one that it sends."""

from collections.abc import Sequence

import numpy as np

from davis_core.link import Setpoint
from davis_core.robot import Robot

# Multiples of the robot file's gains. They admit the stiffest that Unitree's own controllers use: 5 and 2 times.
MAX_KP_FACTOR = 8.0
MAX_KD_FACTOR = 4.0


def damping(robot: Robot) -> Setpoint:
    """Return the command that resists motion and holds nothing. It frees the head."""
    return Setpoint(robot.default, np.zeros_like(robot.kp), robot.kd)


def well_formed(robot: Robot, command: Setpoint) -> bool:
    """Tell whether a command has one finite target and gains for each joint."""
    parts = (command.q, command.kp, command.kd)
    return all(part.shape == robot.default.shape for part in parts) and all(np.isfinite(np.concatenate(parts)).tolist())


class Limited:
    """A well-formed command, bounded once by the joints' ranges and then, in each measured state, by torque."""

    def __init__(self, robot: Robot, command: Setpoint) -> None:
        """Bound the targets and the gains."""
        q = np.minimum(np.maximum(command.q, robot.lower), robot.upper)
        kp = np.minimum(np.maximum(command.kp, 0.0), MAX_KP_FACTOR * robot.kp)
        kd = np.minimum(np.maximum(command.kd, 0.0), MAX_KD_FACTOR * robot.kd)
        self._setpoint = Setpoint(q, kp, kd)
        # The head's servos ignore gains and bound their own torque.
        self._motors = q.tolist(), kp.tolist(), kd.tolist(), robot.torque_limit.tolist()[robot.body]

    def at(self, q: Sequence[float], dq: Sequence[float]) -> Setpoint:
        """Return the command for joints at these finite angles and speeds; the same object while no torque is cut.

        Torque is bounded by scaling a joint's two gains together, which always has a solution and never moves the
        target.
        """
        whole, cuts = self._setpoint, {}
        for joint, (target, kp, kd, most) in enumerate(zip(*self._motors, strict=False)):
            torque = kp * (target - q[joint]) - kd * dq[joint]
            if not -most <= torque <= most:
                cuts[joint] = most / abs(torque)
        if not cuts:
            return whole
        scale = np.array([cuts.get(joint, 1.0) for joint in range(len(q))])
        return Setpoint(whole.q, whole.kp * scale, whole.kd * scale)
