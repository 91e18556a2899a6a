"""A keyboard as a pad, for simulation. A terminal reports no release, so a key taps a chord or nudges a stick."""

from collections import deque
from dataclasses import replace

from davis_core.pad import CHORDS, Button, Pad, Request, Sticks, chord_name

REQUESTS = {
    " ": Request.STOP,
    "h": Request.HALT,
    "u": Request.UP,
    "j": Request.DOWN,
    "c": Request.CLEAR,
    "g": Request.SUPPORTED,
    "n": Request.NEXT_SKILL,
    "z": Request.REZERO,
    "y": Request.MARK_SUCCESS,
    "f": Request.MARK_FAILURE,
}
NUDGES = {
    **{"w": ("forward", 1), "s": ("forward", -1), "a": ("left", 1), "d": ("left", -1)},
    **{"q": ("turn", 1), "e": ("turn", -1)},
}
CENTRE = "x"
STEP = 0.25  # of a stick's travel
MOST_WAITING = 4  # taps; a paste or a held key must not go on pressing buttons
HELP = "keys: w s a d q e move the sticks, and x centres them" + "".join(
    f"\n  {key.strip() or 'space':5} {chord_name(request):12} {request.name.lower()}"
    for key, request in REQUESTS.items()
)


class Keys:
    """Feed it keys, and take one `pad` for each message."""

    def __init__(self) -> None:
        self._sticks = Sticks()
        self._waiting: deque[Button] = deque()

    def press(self, key: str) -> None:
        """Take in one character."""
        key = key.lower()
        request = REQUESTS.get(key)
        if request in (Request.STOP, Request.HALT) and CHORDS[Request.STOP] not in self._waiting:
            self._waiting.clear()
        if request and len(self._waiting) < 2 * MOST_WAITING:
            self._waiting += (CHORDS[request], Button.NONE)
        if key == CENTRE or request in (Request.STOP, Request.HALT, Request.UP, Request.DOWN):
            self._sticks = Sticks()
        elif key in NUDGES:
            axis, sign = NUDGES[key]
            self._sticks = replace(self._sticks, **{axis: max(-1, min(1, getattr(self._sticks, axis) + sign * STEP))})

    def pad(self) -> Pad:
        """Return what the pad shows next."""
        return Pad(self._waiting.popleft() if self._waiting else Button.NONE, self._sticks)
