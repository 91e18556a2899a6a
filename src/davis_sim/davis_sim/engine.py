"""The small interface behind which a physics engine sits. `world.World` adds everything that engines share."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from davis_core.errors import DavisError
from davis_core.link import Setpoint
from davis_core.robot import Robot
from davis_core.starts import Start
from davis_sim.conditions import Draw
from davis_sim.scenery import Scenery

TICK = 0.005  # s by which an engine advances; commands and measurements cross the interface at this rate
SUBSTEPS = 2  # physics steps in a tick
STEP = TICK / SUBSTEPS  # s
SIGHT = 30.0  # m that a camera sees; beyond every range at which one may be drawn to go blind
GRAVITY = 9.81  # m/s^2


class Post(NamedTuple):
    """An upright capsule on the pitch, in m."""

    x: float
    y: float
    radius: float
    height: float


class Stage(NamedTuple):
    """How one trial begins. The robot is at rest in its default pose."""

    start: Start
    lift: float  # m between the soles and the ground
    draw: Draw
    scenery: Scenery | None
    bumps: np.ndarray  # (2,), m: where the pattern of the ground's unevenness begins
    post: Post | None = None

    @property
    def gravity(self) -> np.ndarray:
        """Gravity in the pitch's frame. The frame leans with a sloping pitch, so that the ground stays at z = 0."""
        down = -np.append(self.draw.slope, 1.0)
        return GRAVITY * down / np.linalg.norm(down)


class Truth(NamedTuple):
    """The exact state after a tick, in the pitch's frame and SI units. No policy may read it."""

    position: np.ndarray  # of the pelvis
    quaternion: np.ndarray  # w, x, y, z
    velocity: np.ndarray
    gyro: np.ndarray  # in the pelvis's frame
    acceleration: np.ndarray  # as its accelerometer feels it
    q: np.ndarray
    dq: np.ndarray
    torque: np.ndarray  # delivered by the motors
    ball: np.ndarray
    ball_velocity: np.ndarray
    touch: bool  # some part of the robot touched the ball during the tick
    foot_touch: bool  # a foot did
    foot_load: float  # the most that the ground pressed on one foot during the tick; 0 where that is not measured
    self_contact: bool  # two parts of the robot touched
    post_touch: bool  # the robot or the ball touched the post


class View(NamedTuple):
    """A perfect depth frame, and the pose of the camera: x along its line of sight, y left, z up."""

    depth: np.ndarray  # infinity where nothing is hit
    origin: np.ndarray
    rotation: np.ndarray


class Engine(Protocol):
    """Rigid-body physics and a depth camera for the robot, the ball, the goal and a user's scene."""

    frame_period: float  # s between the camera's exposures, the first of which is at the start of a trial

    def reset(self, stage: Stage) -> Truth:
        """Begin a trial."""

    def advance(self, command: Setpoint, wrench: np.ndarray) -> Truth:
        """Run one tick under `motor.torque`, with a force and a torque (6,) on the pelvis in the pitch's frame."""

    def push(self, velocity: np.ndarray) -> None:
        """Add a linear and an angular velocity (6,) to the whole robot."""

    def move_ball(self, position: np.ndarray, lift: float = 0.0, speed: float = 0.0) -> None:
        """Put the ball at a level position (2,), so high above the ground, sliding so fast along x without spin."""

    def look(self) -> View:
        """Return what the camera sees now, in the policy's `DepthGeometry`."""

    def close(self) -> None:
        """Release what the engine holds."""


def open_engine(name: str, robot: Robot, scene: Path | None = None) -> Engine:
    """Start the engine of this name."""
    if name == "mujoco":
        from davis_sim.mujoco_engine import MujocoEngine

        return MujocoEngine(robot, scene)
    if name == "gazebo":
        from davis_sim.gazebo_engine import GazeboEngine

        return GazeboEngine(robot, scene)
    raise DavisError(f"there is no simulator named {name}")
