"""Small measures of time, all from monotonic arrival times that the caller supplies."""

import math
from collections import deque


class Arrivals:
    """The age and rate of a stream."""

    def __init__(self, window: float = 2.0) -> None:
        """Measure the rate over this many seconds."""
        self._window = window
        self._times: deque[float] = deque()
        self._last = -math.inf

    def mark(self, now: float) -> None:
        """Count one arrival."""
        self._last = now
        self._times.append(now)
        self._forget(now)

    def age(self, now: float) -> float:
        """Return the seconds since the last arrival; infinite before the first."""
        return now - self._last

    def rate(self, now: float) -> float:
        """Return arrivals a second."""
        self._forget(now)
        return len(self._times) / self._window

    def _forget(self, now: float) -> None:
        while self._times and self._times[0] <= now - self._window:
            self._times.popleft()


class Waking:
    """Notices that this process itself was frozen, after which what it reads from its queues is old."""

    def __init__(self, gap: float) -> None:
        """Take a pause of this many seconds between calls for a freeze."""
        self._gap = gap
        self._last = self._woke = -math.inf

    def awake_for(self, now: float) -> float:
        """Return the seconds since the last freeze ended, or since the first call. Call it on a timer too."""
        if now - self._last > self._gap:
            self._woke = now
        self._last = now
        return now - self._woke


class RightOfWay:
    """Tells whether a job that cannot be interrupted would still be running when a periodic event is next due."""

    def __init__(self, period: float) -> None:
        """Expect the event once in so many seconds."""
        self._period = period
        self._due, self._takes = -math.inf, 0.0

    def mark(self, now: float) -> None:
        """Note that the event has come."""
        self._due = now + self._period

    def took(self, seconds: float) -> None:
        """Note how long the job has just taken. However long that is, the job is never held for over half a period."""
        self._takes = min(seconds, self._period / 4)

    def must_wait(self, now: float) -> bool:
        """Tell whether the job is to wait for the event. An event that is overdue is not waited for."""
        return abs(now - self._due) < self._takes
