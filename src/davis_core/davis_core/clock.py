"""Clocks: seconds that never run backwards. Everything that measures an age is handed one."""

from collections.abc import Callable

Clock = Callable[[], float]


class SteppedClock:
    """Simulated time with its own timers, so that a slow machine changes no result."""

    def __init__(self) -> None:
        """Start at one second, since a stamp of zero means none."""
        self._nanoseconds = 1_000_000_000
        self._timers: dict[Callable[[], None], tuple[int, int]] = {}

    def __call__(self) -> float:
        """Return the time."""
        return self._nanoseconds / 1e9

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Call back once a period from now on."""
        step = round(period * 1e9)
        self._timers[callback] = (self._nanoseconds + step, step)

    def advance(self, seconds: float, after_timer: Callable[[], None] = lambda: None) -> None:
        """Move on, firing the timers that fall due in order."""
        end = self._nanoseconds + round(seconds * 1e9)
        while self._timers:
            callback, (due, step) = min(self._timers.items(), key=lambda timer: timer[1][0])
            if due > end:
                break
            self._nanoseconds = due
            self._timers[callback] = (due + step, step)
            callback()
            after_timer()
        self._nanoseconds = end
