"""The joystick node's logic: turns what pads show into requests, sticks and events."""

import math
from dataclasses import dataclass

from davis_core.events import Event, Findings
from davis_core.pad import CHORDS, Button, Pad, Request, Sticks
from davis_core.safety import Safety
from davis_core.timing import Waking

_REQUESTS = {chord: request for request, chord in CHORDS.items()}


@dataclass
class _Source:
    appeared: float
    heard: float
    moved: float  # when its sticks last changed
    pad: Pad
    armed: bool = False  # it has shown no button held since it settled


class PadReader:
    """Reads any number of pads. Each can always stop the robot; anything else needs a fresh, deliberate press."""

    def __init__(self, safety: Safety) -> None:
        """Start with no pad."""
        self._limits, self._timeout = safety.operator, safety.timeouts.pad
        self._sources: dict[str, _Source] = {}
        self._lost_name, self._lost_at = "", -math.inf
        self._waking = Waking(self._timeout)

    def see(self, name: str, pad: Pad, now: float) -> Request | None:
        """Take in one message of the named pad, and return the request that it makes."""
        self._expire(now)
        source = self._sources.setdefault(name, _Source(now, now, now, Pad()))
        before, source.pad, source.heard = source.pad, pad, now
        if pad.sticks != before.sticks:
            source.moved = now
        if pad.stop:
            return None if before.stop else Request.STOP
        # Drivers open with an all-zero message, whatever is held, so an idle pad counts only after a while.
        source.armed |= pad.buttons == Button.NONE and now - source.appeared >= self._limits.settle
        request = _REQUESTS.get(pad.buttons) if pad.buttons & ~before.buttons else None
        return request if source.armed or request is Request.HALT else None

    def sticks(self) -> Sticks:
        """Return the deflection of the first pad that has one."""
        deflections = (self._deflection(source.pad) for source in self._sources.values() if source.armed)
        return next((sticks for sticks in deflections if sticks != Sticks()), Sticks())

    def check(self, now: float) -> Findings:
        """Return the events that hold now."""
        self._expire(now)
        findings = {}
        if now - self._lost_at < self._timeout:  # even if another is left, since it may be out of reach
            findings[Event.PAD_LOST] = self._lost_name
        elif not any(source.armed for source in self._sources.values()):
            findings[Event.PAD_LOST] = "release all buttons" if self._sources else ""
        for name, source in self._sources.items():
            if source.pad.stop:
                findings[Event.EMERGENCY_STOP] = name
            if now - source.moved > self._limits.stuck and self._deflection(source.pad) != Sticks():
                findings[Event.PAD_STUCK] = name
        return findings

    def _expire(self, now: float) -> None:
        woke = self._waking.awake_for(now) == 0  # presses that queued up during a freeze are not played back
        for name in [name for name, source in self._sources.items() if woke or now - source.heard > self._timeout]:
            del self._sources[name]
            self._lost_name, self._lost_at = name, now

    def _deflection(self, pad: Pad) -> Sticks:
        dead = self._limits.dead_zone
        travel = (x if math.isfinite(x) else 0.0 for x in vars(pad.sticks).values())
        return Sticks(*(math.copysign(min(max(abs(x) - dead, 0.0) / (1 - dead), 1.0), x) for x in travel))
