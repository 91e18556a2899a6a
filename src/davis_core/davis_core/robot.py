"""The robot's description: one file under config/robots, and the per-joint arrays that follow from it."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from davis_core.config import CONFIG, Positive, Range, Section, Vector, load
from davis_core.motor import Curve


class Motor(Section, frozen=True):
    """One type of actuator, in N m, rad/s and kg m^2."""

    armature: Positive
    drive_torque: Positive
    brake_torque: Positive
    full_torque_speed: Positive
    no_load_speed: Positive
    torque_limit: Positive
    speed_limit: Positive
    kp: Positive
    kd: Positive


class Joint(Section, frozen=True):
    """A hinge, placed in its parent link. The head's joints have no SDK slot."""

    name: str
    parent: str
    position: Vector
    rpy: Vector
    axis: Vector
    range: Range
    motor: str
    default: float
    action_scale: Positive
    slot: int | None = None

    def __post_init__(self) -> None:
        """Refuse a default pose that the joint cannot reach."""
        super().__post_init__()
        if not self.range[0] <= self.default <= self.range[1]:
            raise ValueError(f"the default of {self.name} is outside its range")


class Shape(Section, frozen=True):
    """A capsule in its link's frame."""

    name: str
    start: Vector
    end: Vector
    radius: Positive
    tone: Literal["light", "dark"]
    seen: bool = True


class Link(Section, frozen=True):
    """A rigid body. Only the root has no joint."""

    name: str
    mass: Positive
    com: Vector
    inertia: tuple[float, float, float, float, float, float]
    joint: Joint | None = None
    shapes: tuple[Shape, ...] = ()


class Head(Section, frozen=True):
    """The yaw and pitch servos; the head service's angle is the joint's times its sign."""

    joints: tuple[str, str]
    service_signs: tuple[Literal[-1, 1], Literal[-1, 1]]


class Camera(Section, frozen=True):
    """Where depth is seen from, pitched down by `tilt`."""

    link: str
    position: Vector
    tilt: float
    baseline: Positive


class Description(Section, frozen=True):
    """A whole robot file."""

    format: Literal[1]
    name: str
    machine_types: tuple[int, ...]
    imu_position: Vector
    motors: dict[str, Motor]
    head: Head
    camera: Camera
    links: tuple[Link, ...]

    def __post_init__(self) -> None:
        """Refuse names that lead nowhere and slots that would drive the wrong motor."""
        super().__post_init__()
        joints = [link.joint for link in self.links if link.joint]
        for index, link in enumerate(self.links[1:], 1):
            if not link.joint or link.joint.parent not in [earlier.name for earlier in self.links[:index]]:
                raise ValueError(f"{link.name} needs a joint to a link listed before it")
            if link.joint.motor not in self.motors:
                raise ValueError(f"{link.joint.name} names the unknown motor {link.joint.motor}")
        if tuple(joint.name for joint in joints[-2:]) != self.head.joints:
            raise ValueError("the head's yaw and pitch must be the last two joints")
        if len({joint.slot for joint in joints[:-2]} - {None}) != len(joints) - 2:
            raise ValueError("every body joint needs a slot of its own")


class Robot:
    """A description laid out as arrays in joint order: the body in SDK order, then head yaw and head pitch."""

    def __init__(self, description: Description) -> None:
        """Derive the arrays."""
        self.description = description
        self.name, self.links, self.camera = description.name, description.links, description.camera
        self.joints = tuple(link.joint for link in description.links if link.joint)
        self.joint_names = tuple(joint.name for joint in self.joints)
        self.body, self.head = slice(0, len(self.joints) - 2), slice(len(self.joints) - 2, len(self.joints))
        self.slots = np.array([joint.slot for joint in self.joints[self.body]])
        self.head_signs = np.array(description.head.service_signs, float)
        self.lower, self.upper = np.array([joint.range for joint in self.joints]).T
        self.default = np.array([joint.default for joint in self.joints])
        self.action_scale = np.array([joint.action_scale for joint in self.joints])
        self.kp, self.kd, self.armature = self._motors("kp"), self._motors("kd"), self._motors("armature")
        self.torque_limit, self.speed_limit = self._motors("torque_limit"), self._motors("speed_limit")
        self.curve = Curve(*map(self._motors, Curve._fields))
        self.reports_speed = np.array([joint.slot is not None for joint in self.joints], float)

    def _motors(self, figure: str) -> NDArray[np.float64]:
        return np.array([getattr(self.description.motors[joint.motor], figure) for joint in self.joints])


@cache
def load_robot(name: str = "g1_comp") -> Robot:
    """Load config/robots/NAME.yaml."""
    return Robot(load(CONFIG / "robots" / f"{name}.yaml", Description))
