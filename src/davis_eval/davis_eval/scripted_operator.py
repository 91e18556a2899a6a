"""An operator that is a script. It reads the status that a person would read, and presses the same buttons."""

from davis_core.events import State
from davis_core.messages import Status
from davis_core.pad import CHORDS, Button, Pad, Request, Sticks

HOLD, PAUSE = 0.08, 0.08  # s for which a chord is held, and then every button is released


class ScriptedOperator:
    """Steps the robot to the state that is wanted, one chord at a time."""

    def __init__(self) -> None:
        """Begin with an idle pad."""
        self._chord, self._release_at, self._ready_at = Button.NONE, 0.0, 0.0

    def pad(self, status: Status, wanted: State | None, sticks: Sticks, now: float) -> Pad:
        """Return what the pad shows now. With no state wanted, it presses nothing."""
        if now >= self._ready_at and (request := _next_request(status, wanted)):
            self._chord, self._release_at, self._ready_at = CHORDS[request], now + HOLD, now + HOLD + PAUSE
        return Pad(self._chord if now < self._release_at else Button.NONE, sticks)


def _next_request(status: Status, wanted: State | None) -> Request | None:
    if wanted is None or status.closing:
        return None
    if status.state > wanted:
        return Request.DOWN
    if status.stops:
        return Request.CLEAR
    if status.state == wanted:
        return None
    if status.state == State.PASSIVE and not status.supported:
        return Request.SUPPORTED
    return None if status.blocked else Request.UP
