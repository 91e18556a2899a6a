"""Bags whose every figure is known, written with the recorder's own writer."""

import msgspec
import numpy as np
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from davis_core.events import State
from davis_core.messages import Beat, Command, Drive, Status
from davis_core.robot import load_robot
from davis_eval.bag_writer import Bag
from davis_eval.protocols import find_protocol
from davis_eval.recorder_node import recorded_types
from davis_eval.results import SUCCESS, Trial
from davis_eval.session import SETUP_TOPIC, RunSetup
from davis_nodes import topics

ROBOT = load_robot()
KNEE = ROBOT.joint_names.index("left_knee_joint")
MODELS = {name: {"folder": name, "sha256": name * 4, "objects": ["ball", "goal"]} for name in ("shoot", "dribble")}
BEAT_NS = 20_000_000


def beat(stamp=1, q=ROBOT.default, quaternion=(1.0, 0, 0, 0), torque=0.0, heat=0.0):
    """A robot at rest, but for its left knee's torque and winding."""
    knee = np.eye(len(q))[KNEE]
    return Beat(stamp, 1, q, 0 * q, torque * knee, np.array(quaternion), np.zeros(3), 0 * q, heat * knee, 0 * q, 0.9)


def trial(seed, outcome=SUCCESS, protocol="penalty"):
    placement = find_protocol(protocol).place(seed)
    robot, ball = tuple(placement.start.robot.tolist()), tuple(placement.start.ball.tolist())
    metrics = {"e_ang_deg": 10.0 + seed % 7, "r_contact": 1.0}
    end = (0.5, 0.0 if outcome == SUCCESS else 2.0)
    paths = {"robot_path": [robot, ball], "ball_path": [ball, end]}
    return Trial(seed, placement.stratum, (*robot, 0.0), ball, outcome, False, 5.0, metrics, **paths)


class Script:
    """Call its steps in the order of a run, inside a `with`."""

    def __init__(self, folder, **settings):
        self.bag, self.time = Bag(folder, recorded_types()), 1_800_000_000_000_000_000
        setup = String(data=msgspec.json.encode(RunSetup(1, settings, {})).decode())
        self.bag.write(SETUP_TOPIC, self.time, serialize_message(setup))
        self.send(topics.MODELS, MODELS)
        self.enter(State.WALK)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.bag.close()

    def send(self, topic, value, delay=0):
        self.bag.write(topic.name, self.time + delay, serialize_message(topic.pack(value)))

    def enter(self, state, skill="shoot", **more):
        self.send(topics.STATUS, Status(state, skill, **more))

    def beats(self, count, error=0.0, latency_ms=2.0, **state):
        q = ROBOT.default + error * np.eye(len(ROBOT.default))[KNEE]
        for _ in range(count):
            self.time += BEAT_NS
            self.send(topics.STATE, beat(self.time, **state))
            self.send(topics.COMMAND, Command(self.time, Drive.POSITION, q, ROBOT.kp, ROBOT.kd), int(latency_ms * 1e6))

    def attempt(self, *marks, skill="shoot"):
        self.enter(State.SKILL, skill)
        self.beats(2)
        self.enter(State.WALK, skill)
        for mark in marks:
            self.send(topics.REQUEST, mark)

    def verdict(self, *arguments):
        self.send(topics.TRIAL, msgspec.to_builtins(trial(*arguments)))
