"""The bridge node between a simulated robot's end of each link and a stand-in for the rest of the graph."""

from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest

from davis_core import remote
from davis_core.clock import SteppedClock
from davis_core.events import Event, State
from davis_core.link import Motion
from davis_core.messages import Command, Drive, Status
from davis_core.pad import CHORDS, Pad, Request
from davis_core.robot import load_robot
from davis_hardware.dds import Bus
from davis_nodes import topics
from davis_nodes.bridge import Bridge
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.links import open_damper
from davis_nodes.settings import Settings
from davis_sim.topics_end import TopicsEnd
from davis_sim.unitree_end import UnitreeEnd

ROBOT = load_robot()
TICK = 0.005
STILL = Motion(0.0, ROBOT.default, 0 * ROBOT.kp, 0 * ROBOT.kp, np.array([1.0, 0, 0, 0]), np.zeros(3), np.zeros(3))
TARGET = ROBOT.default + 0.05
both_links = pytest.mark.parametrize("link", ["unitree", "topics"])


class Rig(Node):
    """A robot that holds still, and a watchdog that answers each beat with `drive` unless that is None."""

    def __init__(self, host):
        super().__init__(host, "rig")
        unitree = self.settings.link == "unitree"
        self.end = UnitreeEnd(ROBOT, Bus("lo", self.settings.domain)) if unitree else TopicsEnd(self, ROBOT)
        self.motion, self.drive, self.target, self.speed = STILL, Drive.OFF, TARGET, 1.0
        self.beats, self.heard = [], {}
        self.command, self.status = self.output(topics.COMMAND), self.output(topics.STATUS)
        self.listen(topics.STATE, self.answer)
        self.listen(topics.REPORT, lambda report: setattr(self, "heard", report.findings))
        self.every(TICK, self.measure)

    def measure(self):
        if self.motion:
            self.motion = replace(self.motion, time=self.motion.time + self.speed * TICK)
            self.end.publish(self.motion)

    def answer(self, beat):
        self.beats.append(beat)
        if self.drive is not None:
            self.command(Command(beat.stamp, self.drive, self.target, ROBOT.kp, ROBOT.kd))

    def take_over(self):
        self.status(Status(supported=True))
        self.status(Status(State.DAMPED))
        self.drive = Drive.DAMP
        self.host.step(1.0)

    def hold(self):
        self.take_over()
        self.drive = Drive.POSITION
        self.host.step(0.1)
        assert self.driven()

    def driven(self):
        """Tell whether any joint of the body is being pulled away from where it is."""
        command = self.end.command()
        return bool(np.abs(command.kp * (command.q - ROBOT.default))[ROBOT.body].max() > 1e-3)

    def close(self):
        self.end.close()


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with ExitStack() as stack:

        def start(link="unitree", **settings):
            _, domain = stack.enter_context(free_domains())
            host = stack.enter_context(Host(Settings(link=link, domain=domain, **settings), SteppedClock()))
            rig = host.add(Rig)
            host.add(Bridge)
            host.step(0.5)
            return rig

        yield start


@both_links
def test_the_beat_is_50_hz_and_nothing_is_sent_while_passive(start, link):
    rig = start(link)
    rig.beats.clear()
    rig.host.step(1.0)
    assert len(rig.beats) == 50
    assert set(np.diff([beat.tick for beat in rig.beats])) == {20}
    np.testing.assert_allclose(rig.beats[-1].q, ROBOT.default, atol=1e-3)
    assert rig.end.command() is None


def test_the_beat_follows_a_slow_simulator_through_a_reset(start):
    rig = start("topics")
    rig.speed, rig.motion, rig.beats = 0.5, STILL, []
    rig.host.step(1.0)
    assert len(rig.beats) == 25


def test_commands_are_repeated_at_200_hz(start):
    rig = start()
    rig.hold()
    before = rig.end.accepted
    for _ in range(200):
        rig.host.step(TICK)
        np.testing.assert_allclose(rig.end.command().q, TARGET, atol=1e-6)
    assert (rig.end.accepted - before, rig.end.rejected) == (200, 0)


def test_f05_the_built_in_controller_is_released_only_on_the_confirmed_step_and_is_never_fought(start):
    rig = start()
    rig.status(Status(supported=True))
    rig.drive = Drive.POSITION
    rig.host.step(1.0)
    assert (rig.end.faults.controller, rig.end.command(), rig.end.rejected) == ("ai", None, 0)
    assert Event.BUILT_IN_ACTIVE in rig.heard
    rig.take_over()
    assert (rig.end.faults.controller, rig.heard) == ("", {})


def test_f06_a_failed_release_sends_nothing_and_is_repeated_on_another_confirmation(start):
    rig = start()
    rig.end.faults.switcher_stuck = True
    rig.take_over()
    rig.host.step(4.5)
    assert "did not let go" in rig.heard[Event.BUILT_IN_ACTIVE]
    assert (rig.end.command(), rig.end.rejected) == (None, 0)
    rig.end.faults.switcher_stuck = False
    rig.status(Status(State.DAMPED, supported=True))
    rig.host.step(1.0)
    assert rig.heard == {}


def test_the_emergency_stop_damps_within_a_tick_without_the_watchdog_and_holds(start):
    rig = start()
    rig.hold()
    rig.end.remote = remote.encode(Pad(CHORDS[Request.STOP]))
    rig.host.step(TICK)
    assert not rig.driven()
    rig.end.remote = remote.encode(Pad())
    rig.host.step(0.5)
    assert not rig.driven()
    assert list(rig.heard) == [Event.EMERGENCY_STOP]
    rig.hold()


@both_links
@pytest.mark.parametrize(
    ("name", "value", "event", "seconds"),
    [
        ("drive", None, Event.WATCHDOG_GONE, 0.1),
        ("motion", None, Event.STATE_STALE, 0.08),
        ("target", TARGET * np.nan, Event.BAD_ACTION, 0.02),
        ("target", TARGET[:23], Event.BAD_ACTION, 0.02),
        ("motion", replace(STILL, dq=STILL.dq * np.nan), Event.STATE_CORRUPT, TICK),
    ],
)
def test_a_fault_damps_in_time_and_nothing_resumes_when_it_goes(start, link, name, value, event, seconds):
    rig = start(link)
    rig.hold()
    sound = getattr(rig, name)
    setattr(rig, name, value)
    rig.host.step(seconds)
    assert not rig.driven()
    setattr(rig, name, sound)
    rig.host.step(0.3)
    assert not rig.driven()
    assert list(rig.heard) == [event]


def test_f14_a_motor_that_leaves_servo_mode_damps_the_rest_and_is_named(start):
    rig = start()
    rig.hold()
    rig.end.faults.disabled.add("right_knee_joint")
    rig.host.step(2 * TICK)
    assert not rig.driven()
    assert "right_knee_joint" in rig.heard[Event.MOTOR_FAULT]


def test_a_repeated_command_is_bounded_by_the_newest_state(start):
    rig = start()
    rig.hold()
    rig.drive, held, knee = None, rig.end.command(), ROBOT.joint_names.index("left_knee_joint")
    for speed, cut in ((100.0, True), (0.0, False)):
        rig.motion = replace(rig.motion, dq=speed * np.eye(len(ROBOT.joints))[knee])
        rig.host.step(2 * TICK)
        assert np.flatnonzero(rig.end.command().kd != held.kd).tolist() == [knee] * cut


def test_an_answer_to_an_old_beat_is_never_obeyed(start):
    rig = start()
    rig.take_over()
    rig.command(Command(rig.beats[-10].stamp, Drive.POSITION, TARGET, ROBOT.kp, ROBOT.kd))
    assert not rig.driven()


def test_the_last_command_before_passive_or_closing_is_damping(start):
    rig = start()
    rig.hold()
    rig.drive = Drive.OFF
    rig.host.step(0.1)
    assert not rig.driven()
    rig.hold()
    bridge = rig.host.nodes.pop()
    with closing(bridge):
        rig.host.executor.remove_node(bridge)
    assert not rig.driven()


@both_links
def test_the_watchdogs_damper_is_silent_until_it_is_used(start, link):
    rig = start(link)
    with closing(open_damper(rig)) as damper:
        rig.hold()
        assert rig.heard == {}
        damper.damp(rig.beats[-1])
        rig.host.settle()
        assert not rig.driven()


@both_links
def test_a_dry_run_sends_nothing_and_releases_nothing(start, link):
    rig = start(link, dry_run=True)
    rig.take_over()
    rig.drive = Drive.POSITION
    rig.host.step(0.2)
    assert (rig.end.command(), rig.heard) == (None, {})
    assert link == "topics" or (rig.end.faults.controller, rig.end.rejected) == ("ai", 0)


def test_hardware_without_a_calibration_may_not_start_a_skill(start):
    assert Event.UNCALIBRATED in start(robot="g1").heard


def test_f07_hardware_that_is_never_heard_ends_the_run_naming_where_it_listened(capfd):
    with (
        free_domains() as (_, domain),
        Host(Settings(robot="g1", link="unitree", domain=domain), SteppedClock()) as host,
    ):
        host.add(Bridge)
        host.step(4.0)
        assert host.exit_code == 1
    assert f"rt/lowstate on interface lo, DDS domain {domain}" in capfd.readouterr().err
