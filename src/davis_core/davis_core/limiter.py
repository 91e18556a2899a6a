"""The last bounds on a command, applied by the bridge to every one that it sends."""

import numpy as np

from davis_core.link import Motion, Setpoint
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


def limit(robot: Robot, command: Setpoint, motion: Motion) -> Setpoint:
    """Bound a well-formed command by the joints' ranges and, in the measured state, by the motors' torque limits.

    Torque is bounded by scaling a joint's two gains together, which always has a solution and never moves the target.
    The head's servos ignore gains and bound their own torque.
    """
    q = np.minimum(np.maximum(command.q, robot.lower), robot.upper)
    kp = np.minimum(np.maximum(command.kp, 0.0), MAX_KP_FACTOR * robot.kp)
    kd = np.minimum(np.maximum(command.kd, 0.0), MAX_KD_FACTOR * robot.kd)
    torque = np.abs(kp * (q - motion.q) - kd * motion.dq)
    scale = robot.torque_limit / np.maximum(torque, robot.torque_limit)
    scale[robot.head] = 1.0
    return Setpoint(q, kp * scale, kd * scale)
