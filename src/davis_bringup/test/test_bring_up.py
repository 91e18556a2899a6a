"""Walks through docs/bring-up.md with a simulated robot, built with planted errors, on the `robot:=g1` path."""

import os
import pkgutil
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from hanging_robot import Build, HangingRobot, hanging
from test_processes import PATIENCE, Run, lenient

from davis_bringup import graph
from davis_core import calibration
from davis_core.clock import SteppedClock
from davis_core.events import Event, State
from davis_core.messages import Status
from davis_core.pad import CHORDS, Pad, Request, chord_name
from davis_core.starts import Start
from davis_nodes import topics
from davis_nodes.host import Host
from davis_nodes.isolation import DOMAINS, claim, free_domains
from davis_nodes.settings import Settings

PAGE = (Path(__file__).resolve().parents[3] / "docs/bring-up.md").read_text()
BUILD = Build((-1, 1), yaw=5, pitch=-12, roll=2)
START = Start(np.array([-3.5, 0.0]), 0.0, np.array([-1.5, 0.0]))


class Person:
    """Holds the remote, works the gantry and reads the status."""

    def __init__(self, robot):
        self.robot, self.world, self.status = robot, robot.world, Status()
        robot.listen(topics.STATUS, lambda status: setattr(self, "status", status))

    def wait(self, seconds, until=lambda: False):
        host, end = self.robot.host, self.robot.now() + seconds
        while not until() and self.robot.now() < end:
            host.step(0.02) if isinstance(host.clock, SteppedClock) else host.executor.spin_once(timeout_sec=0.02)
        return until()

    def until(self, condition):
        self.wait(PATIENCE, lambda: condition() or Event.FALL in self.status.stops)
        assert condition(), self.status

    def press(self, request):
        assert chord_name(request).lower() in PAGE.lower()
        for pad in (Pad(CHORDS[request]), Pad()):
            self.robot.hold(pad)
            self.wait(0.2)

    def step_up(self, state):
        if state is State.DAMPED:
            self.until(lambda: "confirm that the gantry" in self.status.blocked)
            self.wait(0.5)
            self.press(Request.SUPPORTED)
        self.until(lambda: not self.status.blocked)
        self.press(Request.UP)
        self.until(lambda: self.status.state is state)

    def dry_run(self):
        end = self.robot.end
        for state in list(State)[1:]:
            self.step_up(state)
        self.press(Request.STOP)
        self.until(lambda: self.status.state is State.DAMPED)
        assert (end.faults.controller, end.accepted, end.rejected) == ("ai", 0, 0)
        assert end.command() is None or not end.command().kp.any()

    def stand_and_walk(self):
        self.step_up(State.DAMPED)
        self.step_up(State.STAND)
        assert (self.robot.end.faults.controller, self.robot.end.rejected) == ("", 0)
        self.until(lambda: Event.FEET_UNLOADED in self.status.findings)
        self.world.gantry.lower()
        self.until(lambda: self.world.gantry.lowered)
        self.step_up(State.WALK)
        self.world.gantry.let_go()
        self.press(Request.HALT)
        self.press(Request.CLEAR)
        self.wait(1.0)

    def kick(self):
        self.step_up(State.SKILL)
        self.until(lambda: self.status.state is not State.SKILL)
        self.wait(2.0)
        assert (self.status.state, self.status.stops) == (State.WALK, {})
        assert self.world.truth.ball[0] > START.ball[0] + 1
        assert self.world.truth.position[2] > 0.6


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    calibration.default_path().parent.mkdir()


@pytest.fixture
def stepped():
    """Start the graph of a run on hardware in one process, after saving a calibration that is so many degrees off."""
    with ExitStack() as stack:

        def start(pitch_error, **settings):
            if pitch_error is not None:
                yaw, pitch, roll = np.radians([BUILD.yaw, BUILD.pitch + pitch_error, BUILD.roll]).tolist()
                calibration.save(
                    calibration.Calibration(1, BUILD.signs, (yaw, pitch), roll, (0, 0)), calibration.default_path()
                )
            robot = stack.enter_context(hanging(BUILD, START, operator="pad", **settings))
            for name in graph.processes(robot.host.settings):
                for node in graph.PROCESSES[name].nodes:
                    robot.host.add(pkgutil.resolve_name(node))
            return Person(robot)

        yield start


def test_a_dry_run_reaches_the_skill_and_touches_nothing(stepped):
    stepped(0, dry_run=True).dry_run()


def test_a_calibrated_robot_stands_walks_and_kicks(stepped):
    person = stepped(0)
    person.stand_and_walk()
    person.kick()


@pytest.mark.parametrize(("pitch_error", "event"), [(None, Event.UNCALIBRATED), (7, Event.FLOOR_MISMATCH)])
def test_no_skill_starts_without_a_calibration_that_fits_the_floor(stepped, pitch_error, event):
    person = stepped(pitch_error, dry_run=True)
    for state in (State.DAMPED, State.STAND, State.WALK):
        person.step_up(state)
    person.press(Request.UP)
    assert person.status.state is State.WALK
    assert event.text in person.status.blocked


@pytest.mark.slow
def test_the_pages_own_commands_lead_from_the_gantry_to_a_kick(tmp_path):
    commands = iter(re.findall(r"^davis (.*)$", PAGE.replace("eth0", "lo"), re.MULTILINE))
    with free_domains() as (_, domain), claim(reversed(DOMAINS), "test", "") as ros:
        os.environ["ROS_DOMAIN_ID"] = str(ros)  # left unclaimed, for the commands to claim
    with claim([domain], "link", "taken"), Host(Settings(link="unitree", domain=domain)) as host, ExitStack() as stack:
        person = Person(host.add(lambda host: HangingRobot(host, BUILD, START)))

        def type_next():
            name, *words = next(commands).split()
            place = [f"domain:={domain}", "camera:=/camera/depth/image", lenient(tmp_path, 0.25)]
            at = 1 + (name == "run")
            return Run(stack, tmp_path, name, *words[:at], *place, *words[at:])

        def finish(run):
            person.until(lambda: run.process.poll() is not None)
            person.status = Status()
            assert run.ends() == 0, run.log.read_text()
            return run.log.read_text()

        assert "run davis calibrate" in finish(type_next())
        assert "Saved:" in finish(type_next())
        found = calibration.find_calibration("", hardware=True)
        np.testing.assert_allclose(np.degrees([*found.head_zeros, found.camera_roll]), BUILD[1:4], atol=1)

        person.robot.raise_head(np.radians(25))
        assert finish(type_next()).endswith("Ready.\n")
        assert (tmp_path / "vision.png").is_file()
        person.robot.raise_head(None)

        run = type_next()
        person.dry_run()
        run.process.send_signal(signal.SIGINT)
        finish(run)

        run = type_next()
        person.stand_and_walk()
        person.kick()
        run.process.send_signal(signal.SIGINT)
        person.until(lambda: Event.SHUTDOWN in person.status.stops)
        person.press(Request.SUPPORTED)
        assert f"Report: {tmp_path}/runs/" in finish(run)
    assert next(commands, None) is None
