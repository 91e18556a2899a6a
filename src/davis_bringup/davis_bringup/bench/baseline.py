"""The usual deployment script: `python -m davis_bringup.bench.baseline DOMAIN MODEL STYLE`.

It follows Unitree's examples: the SDK's classes, and a callback on every state. It runs the whole network on every
tick, and sends commands at 200 Hz. It has no checks at all, and borrows our own fastest resampling and model code.
"""

import itertools
import os
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rclpy
from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelPublisher, ChannelSubscriber
from unitree_sdk2py.idl import default
from unitree_sdk2py.utils.crc import CRC
from unitree_sdk2py.utils.thread import RecurrentThread

from davis_core.depth import DepthGeometry
from davis_core.messages import BEAT
from davis_core.model import Memory, load_model
from davis_core.observation import COMMAND_SIZE, History, Sample, projected_gravity
from davis_core.resample import MILLIMETRE, Resampler
from davis_core.robot import load_robot
from davis_hardware import wire
from davis_nodes import topics
from davis_nodes.bridge import REPEATS
from davis_nodes.cameras import pinhole_of

QUEUE = 10  # states, as in the SDK's examples
SLIP = 1.001  # of the writer's period; two timers that began together would keep one arbitrary phase for ever


class Script:
    """Keeps the newest of each input, and the newest targets."""

    def __init__(self, folder: Path) -> None:
        self.robot = load_robot()
        self.model, self.memory = load_model(folder, self.robot), Memory()
        self.state = self.head = self.depth = self.resample = self.history = None  # type: Any
        self.targets, self.slots = self.model.actions.default, self.robot.slots.tolist()
        self.command, self.crc = default.unitree_hg_msg_dds__LowCmd_(), CRC()
        servos = [default.unitree_go_msg_dds__MotorCmd_() for _ in range(wire.HEAD_SERVOS)]
        self.head_command = wire.HEAD_COMMAND.sdk_type(servos)
        for slot, kp, kd in zip(self.slots, self.model.kp, self.model.kd, strict=False):
            motor = self.command.motor_cmd[slot]
            motor.mode, motor.kp, motor.kd = 1, float(kp), float(kd)
        self.writers = [ChannelPublisher(m.topic, m.sdk_type) for m in (wire.LOW_COMMAND, wire.HEAD_COMMAND)]
        for writer in self.writers:
            writer.Init()
        self.readers = [ChannelSubscriber(m.topic, m.sdk_type) for m in (wire.LOW_STATE, wire.HEAD_STATE)]
        self.readers[0].Init(lambda state: setattr(self, "state", state), QUEUE)
        self.readers[1].Init(lambda head: setattr(self, "head", head), QUEUE)

    def on_info(self, info: Any) -> None:
        """Plan the resampling, once."""
        self.resample = self.resample or Resampler(pinhole_of(info), DepthGeometry())

    def on_image(self, image: Any) -> None:
        """Keep a frame, already shrunk."""
        if self.resample:
            self.depth = self.resample(np.frombuffer(image.data, np.uint16).reshape(image.height, -1), MILLIMETRE)

    def think(self) -> None:
        """Run the network on the newest state and frame."""
        state = self.state
        if state is None or self.head is None or self.depth is None:
            return
        motors, imu = [state.motor_state[slot] for slot in self.slots], state.imu_state
        head = np.radians([servo.q for servo in self.head.states]) * self.robot.head_signs
        q, dq = np.array([m.q for m in motors] + [*head]), np.array([m.dq for m in motors] + [0, 0])
        gravity = projected_gravity(np, imu.quaternion)
        sample = Sample(np.array(imu.gyroscope), gravity, q, dq, self.targets, np.zeros(COMMAND_SIZE))
        self.history = self.history or History.starting_from(sample)
        self.history.push(sample)
        self.targets = self.model.act(self.history, self.model.encode(self.depth), self.memory)

    def send(self) -> None:
        """Write the newest targets to the body and the head."""
        if self.history is None:
            return
        targets = self.targets
        for slot, q in zip(self.slots, targets.tolist(), strict=False):
            self.command.motor_cmd[slot].q = q
        self.command.mode_machine = self.state.mode_machine
        self.command.crc = self.crc.Crc(self.command)
        self.writers[0].Write(self.command)
        degrees = np.degrees(targets[self.robot.head] * self.robot.head_signs).tolist()
        for servo, q in zip(self.head_command.cmds, degrees, strict=True):
            servo.mode, servo.q = 1, q
        self.writers[1].Write(self.head_command)


def main(domain: str, folder: str, style: str) -> None:
    """Run until a signal ends the process."""
    cv2.setNumThreads(1)
    ChannelFactoryInitialize(int(domain), "lo")
    script, ticks = Script(Path(folder)), itertools.count()

    def think_and_send() -> None:
        if next(ticks) % REPEATS == 0:
            script.think()
        script.send()

    loops = {
        "threads": [(BEAT, script.think), (SLIP * BEAT / REPEATS, script.send)],
        "loop": [(BEAT / REPEATS, think_and_send)],
    }
    for period, work in loops[style]:
        RecurrentThread(period, work).Start()
    rclpy.init()
    node = rclpy.create_node("baseline", start_parameter_services=False)
    for topic, callback in ((topics.CAMERA_INFO, script.on_info), (topics.CAMERA_IMAGE, script.on_image)):
        node.create_subscription(topic.type, topic.name, callback, topic.qos)
    try:
        rclpy.spin(node)
    except (KeyboardInterrupt, Exception):  # what a signal makes rclpy raise depends on when it comes
        if rclpy.ok():
            raise
    node.destroy_node()
    os._exit(0)  # the SDK's threads cannot be stopped while states arrive


if __name__ == "__main__":
    main(*sys.argv[1:])
