"""Ends a wait that the wall clock has stretched.

A build of Fast DDS may time its waits by the wall clock, as PyPI's does. If that is set back during a wait, the wait
lasts as much longer, and no timer of the process fires.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from davis_core.messages import BEAT
from davis_nodes.executor import Executor

LEAST_PERIOD = 2 * BEAT  # s between looks; a beat that is so much late is still inside the timeouts


@contextmanager
def alarm(executor: Executor, period: float) -> Iterator[None]:
    """Look at the executor from a thread that sleeps by the monotonic clock, and interrupt a wait that is overdue."""
    watching, turn = True, threading.Lock()

    def watch() -> None:
        while watching:
            time.sleep(max(period, LEAST_PERIOD))  # Python 3.10 would time a wait for an `Event` by the wall clock
            if time.monotonic() > executor.deadline:
                with turn:
                    if watching:
                        executor.interrupt()

    threading.Thread(target=watch, name="alarm", daemon=True).start()
    try:
        yield
    finally:
        with turn:  # the executor may be shut down next
            watching = False
