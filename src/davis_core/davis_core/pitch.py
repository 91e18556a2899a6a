"""The figures of config/pitch.yaml, in m, s and rad."""

from functools import cache

from davis_core.config import CONFIG, Positive, Range, Section, load


class Goal(Section, frozen=True):
    """The goal's mouth, between the posts and under the bar, and the depth of its net."""

    width: Positive
    height: Positive
    depth: Positive
    post_radius: Positive


class Penalty(Section, frozen=True):
    """The spot, and the sector round it in which the robot starts."""

    spot: Positive
    distance: Range
    half_angle: Positive


class FreeKick(Section, frozen=True):
    """The robot's start, and the rectangle in which the ball lies."""

    start: Positive
    ahead: Range
    half_width: Positive
    clearance: Positive


class Rules(Section, frozen=True):
    """What counts as a score and as a fall."""

    time_limit: Positive
    one_kick: Positive
    stay_upright: Positive
    fall_height: Positive
    fall_tilt: Positive


class Pitch(Section, frozen=True):
    """The whole file. The origin is the goal line's centre, and play is at negative x."""

    goal: Goal
    penalty: Penalty
    free_kick: FreeKick
    rules: Rules


@cache
def load_pitch() -> Pitch:
    """Load config/pitch.yaml."""
    return load(CONFIG / "pitch.yaml", Pitch)
