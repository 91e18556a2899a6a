"""An operator that is a script. It reads the status that a person would read, and presses the same buttons."""

import math

import numpy as np

from davis_core.arrays import direction
from davis_core.events import Event, State
from davis_core.messages import Status
from davis_core.pad import CHORDS, Button, Pad, Request, Sticks
from davis_core.safety import Safety
from davis_eval.referee import Referee

HOLD, PAUSE = 0.08, 0.08  # s for which a chord is held, and then every button is released
REACTION = 0.06  # s into a trial before a stick moves; the graph must first see the sticks centred
TREMOR = 0.02  # of a stick's travel, once a second, as a hand has and a stuck pad has not


class ScriptedOperator:
    """Steps the robot to the state that is wanted, one chord at a time, and steers as the referee asks."""

    def __init__(self, safety: Safety) -> None:
        """Begin with an idle pad."""
        self._limits = safety.operator
        self._chord, self._release_at, self._ready_at = Button.NONE, 0.0, 0.0

    def pad(self, status: Status, wanted: State | None, sticks: Sticks, now: float) -> Pad:
        """Return what the pad shows now. With no state wanted, it presses nothing."""
        if now >= self._ready_at and (request := _next_request(status, wanted)):
            self._chord, self._release_at, self._ready_at = CHORDS[request], now + HOLD, now + HOLD + PAUSE
        return Pad(self._chord if now < self._release_at else Button.NONE, sticks)

    def sticks(self, referee: Referee | None) -> Sticks:
        """Return the deflections that carry out a referee's orders."""
        if referee is None or referee.time < REACTION:
            return Sticks()
        shares, tremor = referee.velocity / self._limits.walk_speed, 0.0
        if referee.wants_skill and referee.ball_speed:
            shares[:2] = direction(np, referee.course) * referee.ball_speed / self._limits.ball_speed
            tremor = TREMOR * (math.floor(referee.time) % 2)
        dead = self._limits.dead_zone
        forward, left, turn = (np.sign(shares.round(6)) * dead + (1 - dead) * shares.clip(-1, 1)).tolist()
        return Sticks(forward, left, turn + tremor)


def _next_request(status: Status, wanted: State | None) -> Request | None:
    if wanted is None or Event.SHUTDOWN in status.findings:
        return None
    if status.state > wanted:
        return Request.DOWN
    if status.stops:
        return Request.CLEAR
    if status.state == wanted:
        return None
    if status.state == State.PASSIVE and Event.RECORDER_GONE in status.findings:
        return None  # so that the recording has the whole run
    if status.state == State.PASSIVE and not status.supported:
        return Request.SUPPORTED
    return None if status.blocked else Request.UP
