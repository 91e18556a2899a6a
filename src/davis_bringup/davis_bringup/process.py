"""One process of the graph: `python -m davis_bringup.process NAME PARENT_PID SETTINGS_JSON`.

It exits with 0 when the run is over, with 1 when the run cannot go on, and with anything else when only it has failed.
"""

import contextlib
import ctypes
import gc
import logging
import logging.handlers
import os
import pkgutil
import queue
import signal
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from davis_bringup.deadline import exit_within
from davis_core.errors import DavisError
from davis_nodes.priority import leave_real_time, run_in_real_time, threads

if TYPE_CHECKING:
    from davis_nodes.host import Host

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
ECHO = 0.25  # s within which a second SIGINT is the first one again, passed on by the parent
LEAVING = 2  # s that a process has to leave the ROS domain, once its nodes are closed
PR_SET_PDEATHSIG = 1

log = logging.getLogger(__name__)


class Signals:
    """Turns signals into the host's wish to end. Those that come before there is a host are kept for it."""

    def __init__(self) -> None:
        self._host: Host | None = None
        self._early: list[int] = []
        self._interrupted = 0.0
        for number in ENDING_SIGNALS:
            signal.signal(number, self._receive)

    def deliver_to(self, host: "Host") -> None:
        """Act on this host from now on."""
        self._host = host
        if host.settings.drives_hardware:
            signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # Ctrl-Z would freeze both processes that can damp
        for number in self._early:
            self._receive(number, None)

    def _receive(self, number: int, _: object) -> None:
        if (host := self._host) is None:
            self._early.append(number)
        elif number == signal.SIGTERM and not host.settings.drives_hardware:
            host.finish(128 + number)
        else:
            host.ending = True
            if number == signal.SIGINT and time.monotonic() - self._interrupted > ECHO:
                host.interrupts, self._interrupted = host.interrupts + 1, time.monotonic()


@contextlib.contextmanager
def background_log() -> Iterator[None]:
    """Write the log from a thread of its own, so that a stalled or lost terminal never holds up control."""
    lines: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    logging.basicConfig(format="%(message)s", handlers=[logging.handlers.QueueHandler(lines)])
    logging.getLogger("davis_nodes").setLevel(logging.INFO)
    writer = logging.handlers.QueueListener(lines, logging.StreamHandler(sys.stdout))
    writer.start()
    yield
    writer.stop()


def prioritise(niceness: int) -> None:
    """Change this process' priority, if it may. Call it before DDS starts the threads that are to inherit it."""
    with contextlib.suppress(PermissionError):
        os.nice(niceness)


def prepare_to_leave(code: int) -> None:
    """Make sure of the exit and its status before leaving the ROS domain, which is all that is left to do.

    PyPI's Fast DDS spins for ever if it is told to leave while it is hearing that another process has left.
    """
    for number in ENDING_SIGNALS:  # the interpreter drops its handlers on the way out
        signal.signal(number, signal.SIG_IGN)
    leave_real_time()  # or it would spin at the cost of those that still control the robot
    with contextlib.suppress(OSError):  # the terminal may be gone
        sys.stdout.flush()
    exit_within(LEAVING, code)


def serve(name: str, settings_json: str, signals: Signals, domain: contextlib.ExitStack) -> int:
    """Run one process' nodes until the run ends, and close them. `domain` is given the ROS domain to leave."""
    import msgspec

    from davis_bringup.graph import DDS_PRIORITY, PROCESSES, ends_the_run
    from davis_nodes.ending import Ending
    from davis_nodes.host import Host
    from davis_nodes.settings import Settings

    process, started = PROCESSES[name], False
    try:
        kinds = [pkgutil.resolve_name(node) for node in process.nodes]
        prioritise(process.niceness)
        host = domain.enter_context(Host(msgspec.json.decode(settings_json, type=Settings)))
        with contextlib.ExitStack() as nodes:
            nodes.callback(host.close_nodes)
            for kind in kinds:
                host.add(kind)
            ending, started = Ending(host.nodes[0]), True
            signals.deliver_to(host)
            if process.priority:
                run_in_real_time(threads(os.getpid()), process.priority)
            else:
                host.hasten_dds(DDS_PRIORITY)
            gc.freeze()  # a full collection of everything imported would take longer than a beat
            try:
                code = host.spin()
            except DavisError:
                ending.announce()
                raise
            if ends_the_run(name, code):
                ending.announce()
            return code
    except (DavisError, ModuleNotFoundError) as error:
        missing = f"{error}: see docs/install.md for the extras" if isinstance(error, ModuleNotFoundError) else error
        print(f"davis: {name}: {missing}", file=sys.stderr)
        return 1
    except Exception:
        log.exception("davis: %s has crashed", name)
        return os.EX_SOFTWARE if started else 1


def main() -> int:
    """Serve, taking the parent's death for a lost terminal."""
    signals = Signals()
    name, parent, settings_json = sys.argv[1:4]
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGHUP)
    if os.getppid() != int(parent):
        return 0
    with contextlib.ExitStack() as domain:
        with background_log():
            code = serve(name, settings_json, signals, domain)
        prepare_to_leave(code)
    return code


if __name__ == "__main__":
    sys.exit(main())
