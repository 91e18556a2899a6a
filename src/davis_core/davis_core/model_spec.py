"""What an exported model says about itself. The actor's ONNX metadata holds it as JSON."""

from typing import Any, Literal

import numpy as np

from davis_core.config import Positive, Section
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.observation import HISTORY_STEPS, POLICY_RATE
from davis_core.robot import Robot

FORMAT = 1
ACTOR_FILE, ENCODER_FILE = "actor.onnx", "encoder.onnx"
SPEC_KEY = "davis.spec"
PROBE_KEY = "davis.probe"  # in each graph: a stored input and its output, as a base64 .npz keyed by tensor name
PROBE_TOLERANCE, PROBE_SHARE = 1e-4, 1e-5  # the second is of an output's largest value, as rounding grows with that
LAYOUT = ("gyro", "gravity", "joint_offset", "joint_speed", "last_action")
Command = Literal["none", "velocity", "ball"]
"""No command; (forward m/s, left m/s, yaw rad/s); or (cosine, sine, ball m/s) in the heading frame."""


class Stage(Section, frozen=True):
    """One stretch of training behind a model."""

    skill: str
    steps: int
    seconds: float
    device: str


class ModelSpec(Section, frozen=True):
    """Everything that is needed to run a model, and to tell that it suits a robot."""

    format: int
    skill: str
    robot: str
    joint_names: tuple[str, ...]
    default: tuple[float, ...]  # rad
    action_scale: tuple[Positive, ...]  # rad
    kp: tuple[Positive, ...]  # N m/rad
    kd: tuple[Positive, ...]  # N m s/rad
    policy_rate: Positive  # Hz
    history_steps: int
    layout: tuple[str, ...]  # of one history row; the command, if any, follows
    command: Command
    command_low: tuple[float, ...]  # the commands that it was trained on; others are clamped to these
    command_high: tuple[float, ...]
    objects: tuple[str, ...]  # none for a blind model
    depth: DepthGeometry | None
    depth_rate: Positive | None  # Hz
    encoder_sha256: str | None
    training: tuple[Stage, ...]

    @classmethod
    def for_robot(cls, robot: Robot, sees: bool, **own: Any) -> "ModelSpec":
        """Describe a new model, given what is its own. `write_model` fills in the encoder's hash."""
        return cls(
            format=FORMAT,
            robot=robot.name,
            joint_names=robot.joint_names,
            policy_rate=POLICY_RATE,
            history_steps=HISTORY_STEPS,
            layout=LAYOUT,
            depth=DepthGeometry() if sees else None,
            depth_rate=DEPTH_RATE if sees else None,
            encoder_sha256=None,
            **own,
        )

    def check(self, robot: Robot) -> None:
        """Raise unless this runtime and this robot can run the model."""
        expected = {
            "robot": robot.name,
            "joint_names": robot.joint_names,
            "policy_rate": POLICY_RATE,
            "history_steps": HISTORY_STEPS,
            "layout": LAYOUT,
            "depth": DepthGeometry() if self.objects or self.depth else None,
        }
        for name, value in expected.items():
            if getattr(self, name) != value:
                raise DavisError(f"its {name} is {getattr(self, name)}, but this robot needs {value}")
        for name in ("default", "action_scale", "kp", "kd"):
            if len(getattr(self, name)) != len(robot.joints):
                raise DavisError(f"its {name} does not have one value for each of the {len(robot.joints)} joints")
        if np.any((self.default < robot.lower) | (self.default > robot.upper)):
            raise DavisError("its default pose is outside the robot's joint ranges")
