"""The thresholds of the checks; config/safety.yaml gives each one's unit and reason."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from davis_core.config import CONFIG, Positive, Section, Share, load
from davis_core.errors import DavisError
from davis_core.messages import BEAT

HEARTBEAT = 0.2  # s between a node's unchanged reports
LONGEST_ON_HARDWARE = 0.25  # s for which a real robot may go without state or command; by then it is falling
Beats = Annotated[float, Meta(ge=2 * BEAT)]


class Timeouts(Section, frozen=True):
    """How long each source may be silent."""

    state: Beats
    target: Beats
    command: Beats
    depth: Positive
    pad: Positive
    node: Annotated[float, Meta(gt=HEARTBEAT)]


class Body(Section, frozen=True):
    """Limits on the measured state."""

    tilt: Annotated[float, Meta(gt=0, le=1.5)]
    quaternion_error: Share
    gyro: Positive
    position_margin: Positive
    speed_share: Positive
    torque_share: Positive
    stall_share: Share
    stall_time: Positive
    knees: tuple[str, ...]
    knee_load: Positive


class Head(Section, frozen=True):
    """When a head servo counts as dead."""

    error: Positive
    movement: Positive
    time: Positive


class Temperatures(Section, frozen=True):
    """Three rising steps for one sensor."""

    warning: Positive
    soft_stop: Positive
    hard_stop: Annotated[float, Meta(le=120)]

    def __post_init__(self) -> None:
        """Refuse steps that would damp the robot without notice."""
        if not self.warning < self.soft_stop < self.hard_stop:
            raise ValueError("`warning`, `soft_stop` and `hard_stop` must rise in that order")


class Heat(Section, frozen=True):
    """Each motor's two sensors."""

    casing: Temperatures
    winding: Temperatures


class Battery(Section, frozen=True):
    """Charges that block a skill and that stop the robot."""

    low: Share
    empty: Share


class Depth(Section, frozen=True):
    """What a usable frame holds."""

    least_valid: Share


class Control(Section, frozen=True):
    """Limits on the control loop."""

    least_rate: Annotated[float, Meta(ge=0, lt=1 / BEAT)]
    rate_window: Positive
    largest_action: Positive
    stand_time: Annotated[float, Meta(ge=1)]


class Operator(Section, frozen=True):
    """How pads are read."""

    confirmation: Positive
    settle: Positive
    stuck: Positive
    dead_zone: Annotated[float, Meta(gt=0, lt=1)]
    walk_speed: tuple[Positive, Positive, Positive]
    ball_speed: Positive


class Safety(Section, frozen=True):
    """A whole safety file."""

    format: Literal[1]
    timeouts: Timeouts
    body: Body
    head: Head
    heat: Heat
    battery: Battery
    depth: Depth
    control: Control
    operator: Operator


def load_safety(path: str = "", hardware: bool = False) -> Safety:
    """Load a safety file, by default the shipped one. Only a simulation may have long timeouts."""
    safety = load(Path(path) if path else CONFIG / "safety.yaml", Safety)
    for name in ("state", "target", "command"):
        if hardware and getattr(safety.timeouts, name) > LONGEST_ON_HARDWARE:
            raise DavisError(f"{path}: `timeouts.{name}` may be at most {LONGEST_ON_HARDWARE} s on a real robot")
    return safety
