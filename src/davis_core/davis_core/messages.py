"""The values that nodes exchange, free of ROS. Joint arrays follow `Robot.joint_names`, in SI units.

A stamp is integer nanoseconds and identifies a beat or a frame. Freshness is never judged from another process' stamp.
"""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from davis_core.events import Findings, State
from davis_core.observation import POLICY_RATE

BEAT = 1 / POLICY_RATE  # s between the bridge's states, each of which triggers the chain


@dataclass(frozen=True)
class Beat:
    """Everything that the robot reports at one beat. What a link cannot measure is zero, except the battery."""

    stamp: int
    tick: int  # the robot's own counter or time in ms, modulo 2**32; it must change from beat to beat
    q: np.ndarray
    dq: np.ndarray
    torque: np.ndarray  # N m, measured
    quaternion: np.ndarray  # pelvis in the world: w, x, y, z
    gyro: np.ndarray  # rad/s in the pelvis frame
    casing: np.ndarray  # deg C
    winding: np.ndarray  # deg C
    faults: np.ndarray  # each motor's fault bits; 0 is healthy
    battery: float  # charge from 0 to 1; NaN when unknown


@dataclass(frozen=True)
class DepthFrame:
    """Depth in the policy's geometry: float32 metres, 0 where there is no data."""

    stamp: int
    metres: np.ndarray


@dataclass(frozen=True)
class Proprioception:
    """The recent samples that the actor reads, oldest first, flattened."""

    stamp: int
    samples: np.ndarray


@dataclass(frozen=True)
class Estimate:
    """What the encoder made of the depth frame with this stamp, in the order of the model's objects."""

    stamp: int
    centres: np.ndarray  # m in the head-yaw frame, flattened: x, y, z of each object
    visibility: np.ndarray  # probability


@dataclass(frozen=True)
class Target:
    """The policy's answer to the beat with this stamp."""

    stamp: int
    depth_stamp: int  # of the newest encoded frame; 0 before the first
    state: State  # that it was computed for
    finished: bool  # the stand ramp or the skill has done its job
    q: np.ndarray
    kp: np.ndarray
    kd: np.ndarray


class Drive(IntEnum):
    """What the bridge is to do with the motors."""

    OFF = 0  # send nothing
    DAMP = 1
    POSITION = 2


@dataclass(frozen=True)
class Command:
    """The watchdog's answer to the beat with this stamp. The arrays are empty unless `drive` is POSITION."""

    stamp: int
    drive: Drive
    q: np.ndarray = field(default_factory=lambda: np.zeros(0))
    kp: np.ndarray = field(default_factory=lambda: np.zeros(0))
    kd: np.ndarray = field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True)
class Report:
    """A node's heartbeat, with the events that hold for it now."""

    node: str
    findings: Findings


@dataclass(frozen=True)
class Status:
    """What the state machine has decided, and why."""

    state: State = State.PASSIVE
    skill: str = ""  # the chosen model's name
    stops: Findings = field(default_factory=dict)  # latched soft and hard stops, until the operator clears them
    findings: Findings = field(default_factory=dict)  # every event that holds now
    blocked: str = ""  # why a step up would be refused; empty when it would be taken
    supported: bool = False  # the operator has just confirmed that the gantry holds the robot


@dataclass(frozen=True)
class Truth:
    """Simulator ground truth in the pitch frame, for the referee, the recorder and the viewer only."""

    stamp: int
    trial: int
    position: np.ndarray  # of the pelvis
    quaternion: np.ndarray  # w, x, y, z
    ball: np.ndarray
    ball_velocity: np.ndarray
