"""Real-time priority for threads, where this user may ask for it."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

CALLER = 0  # stands for the calling thread's id
_ORDINARY = os.sched_param(0)


def threads(pid: int) -> set[int]:
    """Return the ids of a process' threads."""
    return {int(thread.name) for thread in Path(f"/proc/{pid}/task").iterdir()}


def run_in_real_time(ids: Iterable[int], priority: int) -> bool:
    """Let threads pre-empt ordinary ones, which would otherwise finish their 3 ms slice first.

    Tell whether that was allowed.
    """
    try:
        for thread in ids:
            with suppress(ProcessLookupError):
                os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(priority))
    except PermissionError:
        return False
    return True


def leave_real_time() -> None:
    """Make the calling thread an ordinary one again, with the niceness that it had."""
    if os.sched_getscheduler(CALLER) == os.SCHED_FIFO:
        os.sched_setscheduler(CALLER, os.SCHED_OTHER, _ORDINARY)


def call_in_real_time(priority: int, function: Callable[[T], object], argument: T) -> None:
    """Make one call in real time from an ordinary thread, which must be allowed that."""
    os.sched_setscheduler(CALLER, os.SCHED_FIFO, os.sched_param(priority))
    try:
        function(argument)
    finally:
        leave_real_time()
