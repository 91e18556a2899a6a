"""Real-time priority for threads, where this user may ask for it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CALLER = 0  # stands for the calling thread's id


def threads(pid: int) -> set[int]:
    """Return the ids of a process' threads."""
    return {int(thread.name) for thread in Path(f"/proc/{pid}/task").iterdir()}


def run_in_real_time(ids: Iterable[int], priority: int) -> None:
    """Let threads pre-empt ordinary ones, which would otherwise finish their 3 ms slice first."""
    for thread in ids:
        with suppress(PermissionError, ProcessLookupError):
            os.sched_setscheduler(thread, os.SCHED_FIFO, os.sched_param(priority))


def leave_real_time() -> None:
    """Make the calling thread an ordinary one again, with the niceness that it had."""
    if os.sched_getscheduler(CALLER) == os.SCHED_FIFO:
        os.sched_setscheduler(CALLER, os.SCHED_OTHER, os.sched_param(0))


@contextmanager
def in_real_time(priority: int) -> Iterator[None]:
    """Run an ordinary thread in real time for a moment."""
    run_in_real_time([CALLER], priority)
    try:
        yield
    finally:
        leave_real_time()
