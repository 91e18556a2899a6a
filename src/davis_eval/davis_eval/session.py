"""What a report knows of one bag: trials, stops, and how the joints and the loop fared."""

from typing import Any, Literal, NamedTuple

import msgspec

from davis_eval.results import Trial

SETUP_TOPIC = "/davis/setup"


class RunSetup(msgspec.Struct, frozen=True):
    """What the recorder notes at the start of a bag."""

    version: Literal[1]
    settings: dict[str, Any]  # the launch arguments
    files: dict[str, str]  # the text of each settings file, by name


class Attempt(msgspec.Struct):
    """One stay in the skill state, and the operator's last mark before the next."""

    time_s: float
    skill: str
    seconds: float = 0.0
    outcome: str | None = None
    fell: bool = False
    # Where the robot stood relative to the ball in each frame that showed it, by the policy's own estimates; m, with x
    # along the robot's heading as the attempt began.
    approach: list[tuple[float, float]] = []


class Incident(msgspec.Struct, frozen=True):
    """A stop or a warning, at its onset."""

    time_s: float
    reaction: str
    state: str  # that the robot was in before it
    cause: str


class JointFigures(msgspec.Struct, frozen=True):
    """One joint over the beats in which it was driven to a position; the temperature covers the whole bag."""

    name: str
    rms_error_rad: float
    rms_torque_nm: float
    peak_torque_nm: float
    peak_temperature_c: float


class Second(NamedTuple):
    """The extremes of one second."""

    time_s: float
    state: int
    worst_latency_ms: float
    rms_error_rad: float
    peak_torque_nm: float
    peak_temperature_c: float


class Session(msgspec.Struct):
    """One bag. Times are seconds from its first beat."""

    bag: str
    seconds: float = 0.0
    beats: int = 0
    missed_beats: int = 0  # that the bridge skipped or the recorder lost
    settings: dict[str, Any] = {}
    models: dict[str, str] = {}  # SHA-256 by name
    trials: list[Trial] = []  # judged by the simulator's referee
    attempts: list[Attempt] = []
    incidents: list[Incident] = []
    joints: list[JointFigures] = []
    latency_ms: dict[str, float] = {}  # from a beat's stamp to its command: p50, p99 and worst
    timeline: list[Second] = []
    warnings: list[str] = []
