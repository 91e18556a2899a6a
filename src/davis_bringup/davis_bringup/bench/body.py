"""The robot's body: it stands still, sends its state at 1 kHz over the Unitree link, and times every command."""

import gc
import time
from array import array
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np

from davis_bringup.bench import tags
from davis_core.link import Motion
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_hardware import wire
from davis_hardware.dds import Bus
from davis_sim.unitree_end import UnitreeEnd

STATE_PERIOD = 1e-3  # s
HEAD_EVERY = 10  # states for each message of the head service, whose serial bus is slower
KNEE_TORQUE = -10.0  # N m, as when the feet carry the robot
GRAVITY = 9.81  # m/s^2


class Log(NamedTuple):
    """What crossed the link. Times are monotonic seconds."""

    sent: np.ndarray  # of each state
    arrived: np.ndarray  # of each command with a sound checksum
    targets: np.ndarray  # of the two joints that echo the tags, a row for each command


def serve(domain: int, control: Connection) -> None:
    """Be the robot. `control` brings the remote's bytes, and at last None, which is answered with the `Log`."""
    robot = load_robot()
    end, tap = UnitreeEnd(robot, Bus("lo", domain)), Bus("lo", domain)
    commands = tap.reader(wire.LOW_COMMAND.topic, wire.LOW_COMMAND.sdk_type, keep=64)
    still = np.zeros_like(robot.default)
    torque = KNEE_TORQUE * np.isin(robot.joint_names, load_safety("").body.knees)
    echoing, up = robot.slots[[tags.STATE_JOINT, tags.FRAME_JOINT]], np.array([0, 0, 1.0])
    sent, arrived, targets = array("d"), array("d"), array("d")
    gc.freeze()  # a full collection would silence the robot for longer than a stack tolerates
    due = began = time.monotonic()
    while True:
        if len(sent) % HEAD_EVERY == 0 and control.poll():
            if (remote := control.recv()) is None:
                break
            end.remote = remote
        end.faults.head_silent = len(sent) % HEAD_EVERY != 0
        gyro = up * (len(sent) % tags.CYCLE * tags.GYRO_STEP)
        motion = Motion(due - began, robot.default, still, torque, np.eye(4)[0], gyro, GRAVITY * up)
        sent.append(time.monotonic())
        end.publish(motion)
        due = max(due + STATE_PERIOD, sent[-1])
        while commands.wait(max(due - time.monotonic(), 0)):
            now, data = time.monotonic(), commands.take()
            if data and (command := wire.LOW_COMMAND.decode(data)) is not None:
                arrived.append(now)
                targets.extend(command["motors"]["q"][echoing].tolist())
    control.send(Log(np.array(sent), np.array(arrived), np.reshape(targets, (-1, 2))))
    end.close()
    tap.close()
