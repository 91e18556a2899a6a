"""The referee's rules, shared by the trainer and the evaluator."""

from typing import NamedTuple

import numpy as np

from davis_core.arrays import Array, Namespace
from davis_core.pitch import Pitch

_ROUNDING = 1e-4  # s; summed steps do not hit a limit exactly


class Kick(NamedTuple):
    """A shot so far."""

    touched: Array
    since: Array  # s since the first touch
    fouled: Array  # touched again before the ball was over the line
    crossed: Array  # the whole ball is, or has been, over the goal line
    scored: Array  # and it crossed inside the goal, from one kick


def no_kick(xp: Namespace) -> Kick:
    """Return the state before any touch."""
    no = xp.zeros((), bool)
    return Kick(touched=no, since=xp.zeros(()), fouled=no, crossed=no, scored=no)


def judge(xp: Namespace, pitch: Pitch, kick: Kick, touching: Array, ball: Array, radius: Array, step: float) -> Kick:
    """Advance a shot by `step` seconds, given whether the robot touched the ball in them and where the ball now is."""
    since = kick.since + step * kick.touched
    touched = kick.touched | touching
    fouled = kick.fouled | (touching & (since > pitch.rules.one_kick + _ROUNDING) & ~kick.crossed)
    crossing = (ball[0] > radius) & ~kick.crossed
    inside = (xp.abs(ball[1]) < pitch.goal.width / 2) & (ball[2] < pitch.goal.height)
    scored = kick.scored | (crossing & inside & touched & ~fouled)
    return Kick(touched, since, fouled, kick.crossed | crossing, scored)


def fallen(pitch: Pitch, height: Array, gravity: Array) -> Array:
    """Tell whether the pelvis is too low or leans too far; a NaN counts as a fall."""
    return ~((height > pitch.rules.fall_height) & (-gravity[2] > np.cos(pitch.rules.fall_tilt)))
