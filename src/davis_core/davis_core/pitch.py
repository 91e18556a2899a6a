"""The figures of config/pitch.yaml, in m, s and rad."""

import math
from functools import cache
from typing import Annotated

from msgspec import Meta

from davis_core.config import CONFIG, Positive, Section, load

LONGEST = 100.0  # m; more is a length in other units
_Length = Annotated[float, Meta(gt=0, le=LONGEST)]
_Span = tuple[Annotated[float, Meta(ge=0)], Annotated[float, Meta(le=LONGEST)]]
_Angle = Annotated[float, Meta(gt=0, le=round(math.pi, 4))]  # rad; more is in degrees


class Goal(Section, frozen=True):
    """The goal's mouth, between the posts and under the bar, and the depth of its net."""

    width: _Length
    height: _Length
    depth: _Length
    post_radius: _Length


class Penalty(Section, frozen=True):
    """The spot, and the sector round it in which the robot starts."""

    spot: _Length
    distance: _Span
    half_angle: _Angle


class FreeKick(Section, frozen=True):
    """The robot's start, and the rectangle in which the ball lies."""

    start: _Length
    ahead: _Span
    half_width: _Length
    clearance: _Length


class Rules(Section, frozen=True):
    """What counts as a score and as a fall."""

    time_limit: Positive
    one_kick: Positive
    stay_upright: Positive
    fall_height: Annotated[float, Meta(gt=0, le=2)]
    fall_tilt: _Angle


class Pitch(Section, frozen=True):
    """The whole file. The origin is the goal line's centre, and play is at negative x."""

    goal: Goal
    penalty: Penalty
    free_kick: FreeKick
    rules: Rules

    def __post_init__(self) -> None:
        """Refuse bounds in the wrong order."""
        for name, (low, high) in (
            ("penalty.distance", self.penalty.distance),
            ("free_kick.ahead", self.free_kick.ahead),
        ):
            if not low <= high:
                raise ValueError(f"`{name}` must give the nearest and then the furthest")


@cache
def load_pitch() -> Pitch:
    """Load config/pitch.yaml."""
    return load(CONFIG / "pitch.yaml", Pitch)
