"""`davis run` as real processes: how a run starts and ends. Timeouts are lengthened, so load changes no result."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from davis_bringup.drill.rig import Rig
from davis_core.config import CONFIG
from davis_core.events import Event, State
from davis_core.pad import Request
from davis_nodes.host import Host
from davis_nodes.isolation import DOMAINS, claim, free_domains
from davis_nodes.settings import Settings

DAVIS = (sys.executable, "-m", "davis_bringup")
PATIENCE = 60  # s


def lenient(folder, seconds):
    text = (CONFIG / "safety.yaml").read_text().replace("least_rate: 40", "least_rate: 0")
    text = re.sub(r"(?m)^  (state|target|command): [\d.]+", rf"  \1: {seconds}", text)
    (folder / "safety.yaml").write_text(re.sub(r"(?m)^  (depth|pad|node): [\d.]+", r"  \1: 2", text))
    return f"safety:={folder / 'safety.yaml'}"


class Run:
    """A command in a session of its own, whose output goes to a file."""

    def __init__(self, stack, folder, *words, **options):
        self.log = folder / "output.txt"
        with self.log.open("w") as output:
            self.process = subprocess.Popen(
                (*DAVIS, *words), stdout=output, stderr=output, cwd=folder, start_new_session=True, **options
            )
        stack.callback(self.clean_up)

    def members(self):
        found = []
        for process in psutil.process_iter(["status", "cmdline"]):
            try:
                if os.getsid(process.pid) == self.process.pid and process.info["status"] != psutil.STATUS_ZOMBIE:
                    found.append(process)
            except ProcessLookupError:
                continue
        return found

    def member(self, name):
        return next(process for process in self.members() if name in process.info["cmdline"])

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)

    def says(self, text):
        self.until(lambda: text in self.log.read_text())

    def ends(self):
        self.until(lambda: not self.members())
        assert "Traceback" not in self.log.read_text()
        return self.process.wait()

    def clean_up(self):
        for process in self.members():
            process.kill()
        self.process.wait()


@pytest.fixture
def run(tmp_path):
    with ExitStack() as stack:
        yield lambda *words, **options: Run(stack, tmp_path, *words, **options)


def test_a_run_ends_after_its_trials_with_a_score_and_a_report(run, tmp_path):
    graph = run(
        "run", "penalty", "link:=unitree", "trials:=1", "record:=runs", "results:=out.json", lenient(tmp_path, 2)
    )
    assert graph.ends() == 0
    assert json.loads((tmp_path / "out.json").read_text())["trials"] == 1
    assert graph.log.read_text().splitlines()[-1] == f"Report: {next(tmp_path.glob('runs/*/report.html'))}"


@pytest.mark.parametrize(
    "number", [signal.SIGINT, *(pytest.param(n, marks=pytest.mark.slow) for n in (signal.SIGTERM, signal.SIGKILL))]
)
def test_however_the_parent_is_ended_no_process_is_left(run, tmp_path, number):
    graph = run("run", "walk", lenient(tmp_path, 2))
    graph.says("state: stand")
    domain = re.search(r"ROS_DOMAIN_ID=(\d+)", graph.log.read_text())[1]
    if number == signal.SIGINT:
        shown = subprocess.check_output((*DAVIS, "status"), env=os.environ | {"ROS_DOMAIN_ID": domain}, text=True)
        assert "robot state" in shown
        graph.member("depth").suspend()
    graph.process.send_signal(number)
    assert graph.ends() == (-number if number == signal.SIGKILL else 0)


@pytest.mark.parametrize("code", [0, os.EX_SOFTWARE])
def test_a_process_that_is_stuck_in_a_library_as_it_leaves_still_ends_with_its_status(code):
    program = (
        "import ctypes, davis_bringup.process as process; print('last words');"
        f"process.prepare_to_leave({code}); ctypes.PyDLL(None).pause()"
    )
    ended = subprocess.run((sys.executable, "-c", program), capture_output=True, timeout=PATIENCE, check=False)
    assert (ended.returncode, ended.stdout) == (code, b"last words\n")


def test_a_run_that_ends_before_it_records_leaves_no_empty_recording(run, tmp_path):
    (tmp_path / "mcap.py").write_text("raise ModuleNotFoundError('no mcap')")  # found first, in the run's folder
    graph = run("run", "walk", "record:=runs", lenient(tmp_path, 2))
    assert graph.ends() == 1
    assert not any((tmp_path / "runs").iterdir())
    assert "Recording:" not in graph.log.read_text()


def test_the_recorder_receives_in_real_time_and_writes_in_the_background(run, tmp_path):
    if subprocess.run(["chrt", "--fifo", "2", "true"], check=False).returncode:
        pytest.skip("this user may not ask for real time")
    graph = run("run", "walk", "record:=runs", lenient(tmp_path, 2))
    graph.says("state: stand")
    recorder = graph.member("recorder")

    def in_real_time():
        return {thread.id for thread in recorder.threads() if os.sched_getscheduler(thread.id) == os.SCHED_FIFO}

    graph.until(lambda: in_real_time() and recorder.pid not in in_real_time())
    assert recorder.nice() > os.nice(0)
    graph.process.send_signal(signal.SIGINT)
    assert graph.ends() == 0


def test_a_node_that_cannot_start_ends_the_run_with_its_reason(run, tmp_path):
    (tmp_path / "actor.onnx").write_text("not a model")
    graph = run("run", "penalty", f"model:={tmp_path}")
    assert graph.ends() == 1
    assert "davis: policy: cannot use the model" in graph.log.read_text()


@pytest.mark.slow
def test_the_keyboard_drives_a_simulation_from_its_terminal(run, tmp_path):
    keys, terminal = pty.openpty()
    adopt = lambda: os.close(os.open(os.ttyname(terminal), os.O_RDWR))  # noqa: E731
    graph = run("run", "walk", "operator:=keyboard", lenient(tmp_path, 2), preexec_fn=adopt)
    for prompt, typed in (("confirm that the gantry", b"g"), ("steps up to damped", b"u"), ("state: damped", b" ")):
        graph.says(prompt)
        time.sleep(1)  # for the keyboard itself to settle
        os.write(keys, typed)
    graph.says("HARD stop: the emergency stop")
    os.write(keys, b"\x03")
    assert graph.ends() == 0


@pytest.fixture
def hardware(run, tmp_path):
    """A graph that takes a simulated robot on loopback for a real one, and that robot."""
    with free_domains() as (_, domain), claim(reversed(DOMAINS), "test", "") as ros:
        os.environ["ROS_DOMAIN_ID"] = str(ros)
    with claim([domain], "link", "taken"):
        words = ("robot:=g1", "interface:=lo", f"domain:={domain}", "camera:=/camera/depth/image", "record:=off")
        yield lambda: run("run", "walk", *words, lenient(tmp_path, 0.25)), Settings(link="unitree", domain=domain)


@pytest.mark.slow
def test_f07_a_robot_that_is_not_there_is_named(hardware):
    graph = hardware[0]()
    assert graph.ends() == 1
    assert f"rt/lowstate on interface lo, DDS domain {hardware[1].domain}" in graph.log.read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "first", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL], ids=["Ctrl-C", "hang-up", "no parent"]
)
def test_ending_a_run_on_hardware_balances_until_the_robot_is_supported_or_a_second_ctrl_c(hardware, first):
    with Host(hardware[1]) as host:
        rig, graph = host.add(Rig), hardware[0]()
        rig.tolerated.add(Event.UNCALIBRATED)
        rig.bring_to(State.WALK)
        rig.watch()
        (os.kill if first == signal.SIGKILL else os.killpg)(graph.process.pid, first)
        assert rig.wait(PATIENCE, lambda: Event.SHUTDOWN in rig.status.stops)
        rig.wait(2.0)
        assert (rig.status.state, rig.fell) == (State.WALK, False)
        if first == signal.SIGINT:
            os.killpg(graph.process.pid, first)
        else:
            rig.ask(Request.SUPPORTED)
        assert rig.wait(PATIENCE, lambda: rig.damped_at < rig.now())
        rig.wait(1.0)
        assert rig.driven_at < rig.damped_at
    assert graph.ends() == (-first if first == signal.SIGKILL else 0)


@pytest.mark.slow
def test_the_drill_kills_and_freezes_real_processes_and_writes_its_results(run, tmp_path):
    drill = run(
        "drill",
        "bridge-killed",
        "watchdog-frozen",
        "--json",
        "drill.json",
        "--safety",
        lenient(tmp_path, 0.4).partition(":=")[2],
    )
    drill.ends()
    faults = json.loads((tmp_path / "drill.json").read_text())["faults"]
    assert [fault["name"] for fault in faults] == [
        f"{name} {phase}" for name in ("bridge-killed", "watchdog-frozen") for phase in ("standing", "mid-skill")
    ]
    assert all(fault["reaction_ms"] for fault in faults)
    assert all(failure.startswith("later than") for fault in faults for failure in fault["failures"])
