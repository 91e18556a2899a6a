"""A whole drill: one running graph, and every chosen fault tried on it."""

import gc
import math
import signal
import statistics
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from davis_bringup import graph
from davis_bringup.drill.faults import Blow, Fault
from davis_bringup.drill.judge import Judge, Outcome
from davis_bringup.drill.rig import Rig
from davis_bringup.process import prioritise
from davis_bringup.supervisor import Supervisor
from davis_core.events import State
from davis_core.safety import load_safety
from davis_nodes.host import Host

PHASES = {State.WALK: "standing", State.SKILL: "mid-skill"}
QUICK_RAMP = 1.0  # s; the drill stands the robot up after every hard stop


class Result(msgspec.Struct, frozen=True):
    """Every try of one fault in one phase."""

    name: str
    passed: bool
    reaction_ms: float | None  # the worst; None if any try had no reaction
    median_ms: float | None
    limit_ms: float
    reaction: str
    tries: int
    failures: list[str]

    def __str__(self) -> str:
        times = f"{self.median_ms:7.1f} {self.reaction_ms:7.1f}" if self.reaction_ms is not None else f"{'-':>15}"
        verdict = "ok" if self.passed else f"FAILED {len(self.failures)} of {self.tries}: {self.failures[0]}"
        return f"{self.name:30} {self.reaction:9} {times} {self.limit_ms:6.0f}  {verdict}"


HEADING = f"{'fault':30} {'reaction':9} {'median':>7} {'worst':>7} {'limit':>6}  (ms)"


def drill(faults: Mapping[str, Fault], tries: int, arguments: Mapping[str, str]) -> Iterator[Result]:
    """Start the graph with these `name:=value` arguments, and yield each result as it is known."""
    with tempfile.TemporaryDirectory(prefix="davis-drill-") as folder:
        safety, thresholds = Path(folder, "safety.yaml"), msgspec.to_builtins(load_safety(arguments.get("safety", "")))
        thresholds["control"]["stand_time"] = QUICK_RAMP
        safety.write_bytes(msgspec.json.encode(thresholds))
        recorded = any(isinstance(f.cause, Blow) and f.cause.process == "recorder" for f in faults.values())
        ours = {"link": "unitree", "operator": "pad", "safety": str(safety), "record": folder if recorded else ""}
        with graph.prepared("penalty", {**arguments, **ours}) as settings, Supervisor(settings, quiet=True) as children:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a frozen child is woken and ended
            children.start(name for name in graph.processes(settings) if name != "simulator")
            prioritise(graph.CONTROL)
            with Host(settings) as host:
                judge = Judge(host.add(Rig), children)
                gc.freeze()
                yield from _try_all(judge, faults, tries)


def _try_all(judge: Judge, faults: Mapping[str, Fault], tries: int) -> Iterator[Result]:
    for name, fault in faults.items():
        for state in fault.expected:
            yield _result(name, fault, state, [judge.attempt(fault, state) for _ in range(tries)])


def _result(name: str, fault: Fault, state: State, outcomes: list[Outcome]) -> Result:
    times, failures = [outcome.ms for outcome in outcomes], [outcome.failure for outcome in outcomes if outcome.failure]
    worst, median = (round(ms, 1) if math.isfinite(ms) else None for ms in (max(times), statistics.median(times)))
    reaction = fault.expected[state].label
    return Result(
        f"{name} {PHASES[state]}", not failures, worst, median, fault.limit, reaction, len(outcomes), failures
    )
