"""Runs each stack in turn against a robot of its own, on loopback."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import cast

import msgspec
import numpy as np
import psutil

from davis_bringup import graph
from davis_bringup.arguments import read_arguments
from davis_bringup.bench import body, figures, tags
from davis_bringup.bench.rig import Rig
from davis_bringup.process import ECHO
from davis_bringup.supervisor import GRACE, POLL, Supervisor
from davis_core.calibration import AS_DESCRIBED
from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.events import Reaction, State
from davis_core.model_spec import ModelSpec
from davis_core.robot import load_robot
from davis_nodes import isolation, topics
from davis_nodes.host import Host
from davis_nodes.priority import run_in_real_time, threads
from davis_nodes.settings import Settings

PATIENCE = 60.0  # s that a stack has to start in
WARM_UP = 1.5  # s
ROBOT_NICENESS, ROBOT_PRIORITY = -15, 3  # a real robot never waits for its computer's cores

Stack = Callable[[Rig, int], contextlib.AbstractContextManager[Mapping[str, int]]]
"""Starts a stack on a Unitree domain, and gives its processes' ids by name once it runs the skill."""


def compare(model: Path | None, seconds: float, style: str, record: bool) -> figures.Comparison:
    """Measure ours and then the baseline, each for so many seconds."""
    with tempfile.TemporaryDirectory() as name, isolation.free_domains() as (_, domain):
        folder, robot = Path(name), load_robot()
        os.environ.update(graph.SINGLE_THREADED | graph.KEPT_MEMORY)
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).with_name("transport.xml"))
        spec = tags.write_tagged(model or MODELS / "shoot", folder / "skill", robot)
        if "ball" not in spec.objects:
            raise DavisError(f"the benchmark needs a model that looks for the ball, and {spec.skill} does not")
        tags.write_tagged(MODELS / "walk", folder / "walk", robot)
        ours = _turn(partial(_davis, folder, record), domain, spec, seconds)
        theirs = _turn(partial(_baseline, folder, style), domain, spec, seconds)
    cpu, age = ours.cpu_percent / theirs.cpu_percent, ours.timing.state_age_ms.p99 / theirs.timing.state_age_ms.p99
    return figures.Comparison(1, seconds, style, record, cpu, age, ours, theirs)


def _turn(stack: Stack, domain: int, spec: ModelSpec, seconds: float) -> figures.Turn:
    context = multiprocessing.get_context("spawn")
    control, far_end = context.Pipe()
    robot = context.Process(target=body.serve, args=(domain, far_end), daemon=True)
    robot.start()
    far_end.close()
    _prioritise(robot.pid, ROBOT_NICENESS)
    with Host(Settings()) as host:
        rig = host.add(partial(Rig, body=control))
        with stack(rig, domain) as ids:
            processes = {name: psutil.Process(pid) for name, pid in ids.items()}
            run_in_real_time(threads(cast(int, robot.pid)), ROBOT_PRIORITY)
            _run(rig, WARM_UP)
            start, before = time.monotonic(), _cpu_seconds(processes)
            _run(rig, seconds)
            end, after = time.monotonic(), _cpu_seconds(processes)
            memory = sum(process.memory_full_info().pss for process in processes.values()) / 1e6
    control.send(None)
    log = control.recv()
    robot.join()
    shares = {name: 100 * (after[name] - before[name]) / (end - start) for name in processes}
    return figures.Turn(
        figures.timing(log, np.array(rig.shown), spec, start, end), sum(shares.values()), memory, shares
    )


@contextlib.contextmanager
def _davis(folder: Path, record: bool, rig: Rig, domain: int) -> Iterator[dict[str, int]]:
    """Run the graph exactly as on hardware, floor check and motion switcher included."""
    (folder / "calibration.yaml").write_bytes(msgspec.yaml.encode(AS_DESCRIBED))
    arguments = {"robot": "g1", "interface": "lo", "domain": domain, "camera": topics.CAMERA_IMAGE.name}
    arguments |= {"model": folder / "skill", "walk_model": folder / "walk", "calibration": folder / "calibration.yaml"}
    arguments |= {"record": folder / "runs" if record else "off"}
    settings = read_arguments("penalty", {name: str(value) for name, value in arguments.items()})
    with Supervisor(settings, quiet=True) as supervisor:
        supervisor.start(graph.processes(settings))
        try:
            _wait(rig, lambda: rig.status.state is State.SKILL, supervisor.children.values())
            yield {name: child.pid for name, child in supervisor.children.items()}
        finally:
            for _ in range(2):  # a second Ctrl-C damps without waiting for the gantry
                supervisor.send(signal.SIGINT)
                time.sleep(1.5 * ECHO)
            deadline = time.monotonic() + GRACE
            while time.monotonic() < deadline and any(child.poll() is None for child in supervisor.children.values()):
                time.sleep(POLL)
            supervisor.send(signal.SIGKILL)  # the supervisor itself would wait for ever for a robot's graph


@contextlib.contextmanager
def _baseline(folder: Path, style: str, rig: Rig, domain: int) -> Iterator[dict[str, int]]:
    command = [sys.executable, "-m", "davis_bringup.bench.baseline", str(domain), str(folder / "skill"), style]
    with subprocess.Popen(command) as script:
        try:
            _prioritise(script.pid, graph.CONTROL)
            _wait(rig, lambda: bool(rig.count_subscribers(topics.CAMERA_IMAGE.name)), [script])
            run_in_real_time(threads(script.pid), graph.PROCESSES["bridge"].priority)
            yield {"script": script.pid}
        finally:
            script.terminate()


def _prioritise(pid: int | None, niceness: int) -> None:
    with contextlib.suppress(PermissionError):  # then no process of either stack is favoured
        os.setpriority(os.PRIO_PROCESS, pid or 0, os.nice(0) + niceness)


def _wait(rig: Rig, ready: Callable[[], bool], children: Iterable[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not ready():
        if time.monotonic() > deadline or any(child.poll() is not None for child in children):
            raise DavisError(f"a stack did not start: {rig.status.blocked or 'see the errors above'}")
        rig.host.executor.spin_once(timeout_sec=POLL)  # a stop while processes are starting is only cleared


def _run(rig: Rig, seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        rig.host.executor.spin_once(timeout_sec=left)
        if hard := [e.describe(text) for e, text in rig.status.stops.items() if e.reaction is Reaction.HARD_STOP]:
            raise DavisError(f"the graph stopped, perhaps because the machine is busy: {'; '.join(hard)}")


def _cpu_seconds(processes: Mapping[str, psutil.Process]) -> dict[str, float]:
    return {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}
