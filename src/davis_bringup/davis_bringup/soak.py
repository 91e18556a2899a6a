"""A long run of scripted trials, watched for stops and for growth in memory."""

import statistics
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec
import psutil

from davis_bringup import graph
from davis_bringup.supervisor import Supervisor
from davis_core.errors import DavisError
from davis_core.events import Reaction
from davis_core.messages import Status, Truth
from davis_eval.referee import has_fallen
from davis_eval.results import SUCCESS
from davis_nodes import topics
from davis_nodes.host import Host, Node

SAMPLES = 100  # of each process' memory, over the run
MOST_GROWTH = 2.0  # MB in a process of the robot's, from the second tenth of the run to the last
MB = 1e6


class _Reading(NamedTuple):
    time: float  # s
    cpu: float  # s that the process has used
    memory: float  # MB


class Use(msgspec.Struct, frozen=True):
    """What one process took."""

    memory_mb: float  # its own, in the last tenth of the run; mapped files come and go, and would hide a leak
    growth_mb: float  # since the second tenth
    cpu_percent: float  # of one core


class Soak(msgspec.Struct, frozen=True):
    """The result of a soak."""

    format: int
    passed: bool
    minutes: float
    trials: int
    successes: int
    false_hard_stops: list[str]  # made while the robot was upright
    stops: dict[str, int]
    processes: dict[str, Use]

    def __str__(self) -> str:
        rows = [
            f"{name:10} {use.memory_mb:6.1f} MB {use.growth_mb:+6.2f} MB {use.cpu_percent:5.1f} % of a core"
            for name, use in self.processes.items()
        ]
        stops = ", ".join(f"{count} {name}" for name, count in self.stops.items()) or "none"
        return "\n".join(
            [
                *rows,
                f"{self.successes} of {self.trials} trials won in {self.minutes:g} minutes; stops: {stops}",
                *(f"false hard stop: {cause}" for cause in self.false_hard_stops),
                "passed" if self.passed else "FAILED",
            ]
        )


class Witness(Node):
    """Counts the trials and the stops."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "witness")
        self.won: list[bool] = []
        self.stops: Counter[str] = Counter()
        self.false: list[str] = []
        self._status = Status()
        self._truth: Truth | None = None
        self.listen(topics.TRIAL, lambda trial: self.won.append(trial["outcome"] == SUCCESS))
        self.listen(topics.TRUTH, lambda truth: setattr(self, "_truth", truth))
        self.listen(topics.STATUS, self._hear)

    def _hear(self, status: Status) -> None:
        before, self._status, truth = self._status, status, self._truth
        fallen = truth and has_fallen(truth.position, truth.quaternion)
        damped = any(event.reaction is Reaction.HARD_STOP for event in before.stops)
        for event in status.stops.keys() - before.stops.keys():
            self.stops[event.name.lower()] += 1
            if event.reaction is Reaction.HARD_STOP and not (fallen or damped):
                self.false.append(f"{event.describe(status.stops[event])}, after {len(self.won)} trials")


def soak(task: str, arguments: Mapping[str, str], minutes: float) -> Soak:
    """Run a simulated task for so long. Ctrl-C gives the result so far, which never passes."""
    samples: list[dict[str, _Reading]] = []
    with graph.prepared(task, arguments) as settings, Supervisor(settings, quiet=True) as supervisor:
        if "simulator" not in graph.processes(settings) or settings.operator != "script" or settings.trials:
            raise DavisError("a soak needs a simulator of ours, its scripted operator, and no trials:=")
        supervisor.start(graph.processes(settings))
        watched = {name: psutil.Process(child.pid) for name, child in supervisor.children.items()}
        with Host(settings) as host:
            witness, began = host.add(Witness), time.monotonic()
            with suppress(KeyboardInterrupt):
                for number in range(1, SAMPLES + 1):
                    while time.monotonic() < began + 60 * minutes * number / SAMPLES:
                        host.executor.spin_once(timeout_sec=0.1)
                    if ended := [name for name, child in supervisor.children.items() if child.poll() is not None]:
                        raise DavisError(f"the {ended[0]} process ended after {len(witness.won)} trials")
                    samples.append({name: _read(process) for name, process in watched.items()})
    uses = {name: _use([sample[name] for sample in samples]) for name in watched if len(samples) >= 10}
    # The simulator keeps every trial for its score, and is no part of a robot.
    steady = all(use.growth_mb <= MOST_GROWTH for name, use in uses.items() if name != "simulator")
    won, false, share = witness.won, witness.false, len(samples) / SAMPLES
    passed = share == 1 and steady and bool(won) and not false
    return Soak(1, passed, share * minutes, len(won), sum(won), false, dict(witness.stops), uses)


def _read(process: psutil.Process) -> _Reading:
    pages = process.memory_info()
    return _Reading(time.monotonic(), sum(process.cpu_times()[:2]), (pages.rss - pages.shared) / MB)


def _use(readings: list[_Reading]) -> Use:
    tenth, memory = len(readings) // 10, [reading.memory for reading in readings]
    early, late = statistics.median(memory[tenth : 2 * tenth]), statistics.median(memory[-tenth:])
    first, last = readings[tenth - 1], readings[-1]
    cpu_percent = 100 * (last.cpu - first.cpu) / (last.time - first.time)
    return Use(round(late, 1), round(late - early, 2), round(cpu_percent, 1))
