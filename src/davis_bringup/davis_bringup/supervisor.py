"""Starts the graph's processes without `launch`, and sees every one of them end."""

import contextlib
import math
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from davis_bringup import graph
from davis_bringup.process import ENDING_SIGNALS
from davis_nodes.settings import Settings

GRACE = 15.0  # s that processes have to end by themselves, once nothing balances a real robot
POLL = 0.05  # s


class Supervisor:
    """The children of one run. Leaving its `with` block ends them all."""

    def __init__(self, settings: Settings, quiet: bool = False) -> None:
        """Start nothing yet. Quiet children print only their errors."""
        self._settings, self._stdout = settings, subprocess.DEVNULL if quiet else None
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self._ending = False

    def start(self, names: Iterable[str]) -> None:
        """Start the named processes, or start them again after they have died."""
        for name in names:
            self.children[name] = subprocess.Popen(graph.command_line(name, self._settings), stdout=self._stdout)

    def send(self, number: int, _: object = None) -> None:
        """End the run by passing a signal on to every process."""
        self._ending = True
        for child in self.children.values():
            child.send_signal(number)

    def wait(self) -> int:
        """Return once every process has ended: 0 if none of them failed."""
        failed, deadline = False, math.inf
        while self.children:
            for name, child in list(self.children.items()):
                if (code := child.poll()) is not None:
                    del self.children[name]
                    failed |= self._mourn(name, code)
            if self._ending and not (self._settings.drives_hardware and {"bridge", "watchdog"} <= self.children.keys()):
                deadline = min(deadline, time.monotonic() + GRACE)
            if time.monotonic() > deadline:
                self.send(signal.SIGKILL)
            time.sleep(POLL)
        return int(failed)

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        self._end()
        self.wait()

    def _end(self) -> None:
        self.send(signal.SIGHUP)
        self.send(signal.SIGCONT)

    def _mourn(self, name: str, code: int) -> bool:
        """React to an exit, and tell whether it was a failure."""
        if self._ending and -code in ENDING_SIGNALS:  # it had only just been started
            return False
        asked = self._ending and code == 128 + signal.SIGTERM
        if code not in (0, 1) and not asked:
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            with contextlib.suppress(OSError):  # the terminal may be gone
                print(f"davis: the {name} process has died ({cause})", file=sys.stderr)
        if graph.ends_the_run(name, code):
            self._end()
        return code != 0 and not asked


def run_graph(task: str, arguments: Mapping[str, str]) -> int:
    """Run a task with its `name:=value` arguments until it ends, report on its recording, and return an exit status."""
    with graph.prepared(task, arguments) as settings, Supervisor(settings) as supervisor:
        print(graph.introduction(settings), flush=True)
        handlers = {number: signal.signal(number, supervisor.send) for number in ENDING_SIGNALS}
        if settings.drives_hardware:
            handlers[signal.SIGTSTP] = signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        try:
            supervisor.start(graph.processes(settings))
            code = supervisor.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    if settings.record and not any(Path(settings.record).iterdir()):  # the run ended before the recorder had started
        Path(settings.record).rmdir()
    elif settings.record:
        print(f"Recording: {settings.record}", flush=True)
        if code == 0:
            from davis_eval.report import write_report

            print(f"Report: {write_report([Path(settings.record)])}")
    return code
