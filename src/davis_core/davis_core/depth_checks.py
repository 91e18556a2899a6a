"""Checks on the depth frames that reach the policy."""

import math

import numpy as np

from davis_core.depth import DepthGeometry
from davis_core.events import Event, Findings
from davis_core.safety import Safety


class DepthChecks:
    """Finds a stream that has stopped, repeats itself or shows nothing. Frame stamps play no part."""

    def __init__(self, safety: Safety) -> None:
        """Start with no frame, which counts as stale."""
        self._timeout, self._least_valid = safety.timeouts.depth, safety.depth.least_valid
        self._near = DepthGeometry().near
        self._previous = b""
        self._arrived = self._changed = self._filled = -math.inf

    def see(self, metres: np.ndarray, now: float) -> None:
        """Take in one frame."""
        self._arrived, content = now, metres.tobytes()
        if content != self._previous:  # a live sensor's noise never repeats
            self._previous, self._changed = content, now
        if np.count_nonzero(metres >= self._near) >= self._least_valid * metres.size:
            self._filled = now

    def check(self, now: float) -> Findings:
        """Return the event that holds now, if any."""
        for event, age in (
            (Event.DEPTH_STALE, now - self._arrived),
            (Event.DEPTH_EMPTY, self._arrived - self._filled),
            (Event.DEPTH_FROZEN, self._arrived - self._changed),
        ):
            if age > self._timeout:
                return {event: ""}
        return {}
