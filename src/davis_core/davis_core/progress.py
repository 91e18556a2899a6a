"""Tells when a skill is over, from the policy's own estimates and the time alone."""

import math
from collections.abc import Sequence
from enum import Enum

from davis_core.model import Percept
from davis_core.pitch import load_pitch

SEEN = 0.5  # visibility above which an estimate is believed
REACH = 0.6  # m, level, from the camera; a nearer ball can be kicked
GONE = 1.2  # m; a ball that was in reach and is now further has been kicked
AGREEING_FRAMES = 3  # in a row, so that a wrong estimate or two neither end nor prolong a skill
FOLLOW_THROUGH = 0.4  # s left to the skill, after the ball has gone, to put its foot down
VANISHED = 1.5  # s; a ball last seen in reach and unseen for this long has been kicked out of view
SEARCH = 6.0  # s for which a skill may look for its ball


class Ending(Enum):
    """Why a skill hands back to `walk`."""

    KICKED = "kicked"
    BALL_LOST = "ball lost"
    TIMED_OUT = "timed out"


class Progress:
    """One run of a skill. Times are seconds on any clock that never runs backwards."""

    def __init__(self, objects: Sequence[str], now: float, *, steered: bool = False) -> None:
        """Start watching for the ball among a model's objects. A steered skill ends only by losing its ball.

        A model that estimates no ball can only run out of time.
        """
        self._ball, self._steered = objects.index("ball") if "ball" in objects else None, steered
        self._deadline = math.inf if steered else now + load_pitch().rules.time_limit
        self._last_seen = now
        self._sightings = 0  # frames in a row
        self._reached = False  # the ball has been in reach, and has not been seen to leave
        self._streak = 0  # frames in a row that say otherwise
        self._kick_over = math.inf

    def see(self, percept: Percept, now: float) -> None:
        """Take in the estimates of one depth frame."""
        if self._ball is None or not percept.visibility[self._ball] > SEEN:
            self._sightings = 0
            return
        self._sightings += 1
        if self._sightings >= AGREEING_FRAMES:
            self._last_seen = now
        if self._steered:
            return
        distance = math.hypot(*percept.centres[self._ball, :2])
        self._streak = self._streak + 1 if (distance > GONE if self._reached else distance < REACH) else 0
        if self._streak == AGREEING_FRAMES:
            if self._reached:
                self._kick_over = min(self._kick_over, now + FOLLOW_THROUGH)
            self._reached, self._streak = True, 0

    def ending(self, now: float) -> Ending | None:
        """Return why the skill is over, or None while it is not."""
        unseen = now - self._last_seen
        if now >= self._kick_over or (self._reached and unseen > VANISHED):
            return Ending.KICKED
        if self._ball is not None and unseen > SEARCH:
            return Ending.BALL_LOST
        return Ending.TIMED_OUT if now >= self._deadline else None
