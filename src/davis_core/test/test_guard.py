"""The watchdog's checks, fed beats and targets in stepped time."""

import math
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core.briefing import Announcer, view, vitals
from davis_core.calibration import AS_DESCRIBED
from davis_core.config import CONFIG
from davis_core.errors import DavisError
from davis_core.events import Event, State
from davis_core.guard import Guard
from davis_core.messages import BEAT, Beat, Drive, Report, Target
from davis_core.pad import Request
from davis_core.robot import load_robot
from davis_core.safety import load_safety

ROBOT, SAFETY = load_robot(), load_safety()
KNEE = ROBOT.joint_names.index("left_knee_joint")
ZERO = np.zeros(len(ROBOT.joints))
HOUR = 3600 * 10**9


def at_knee(value, rest=ZERO):
    return np.where(np.arange(len(ZERO)) == KNEE, value, rest)


class Bench:
    """A guard between a healthy robot and a healthy policy, either of which a test can spoil."""

    def __init__(self, state=State.SKILL, calibration=AS_DESCRIBED):
        self.guard = Guard(ROBOT, SAFETY, ["joystick", "depth"], calibration)
        self.now, self.tick, self.offset = 1.0, 0, 0
        self.machine, self.commands = self.guard.machine, []
        self.machine.offer(["shoot"])
        self.run(2.0)
        self.ask(Request.SUPPORTED)
        for _ in range(state):
            assert self.ask(Request.UP) == ""
            self.run(0.1, finished=self.machine.state is State.STAND)

    def ask(self, request):
        return self.guard.on_request(request, self.now)

    def run(self, seconds, *, answer=True, finished=False, nodes=("joystick", "depth"), target=(), **spoilt):
        for _ in range(round(seconds / BEAT)):
            self.now += BEAT
            self.tick = (self.tick + 20) % 2**32
            stamp = round(self.now * 1e9) + self.offset
            upright = np.array([1.0, 0, 0, 0])
            beat = Beat(
                stamp, self.tick, ROBOT.default, ZERO, at_knee(-9), upright, ZERO[:3], ZERO + 30, ZERO + 35, ZERO, 0.9
            )
            self.commands.append(self.guard.on_beat(replace(beat, **spoilt), self.now))
            for node in nodes:
                self.guard.on_report(Report(node, {}), self.now)
            self.target = Target(stamp, 0, self.machine.state, finished, ROBOT.default, ROBOT.kp, ROBOT.kd)
            if answer:
                self.commands.append(self.guard.on_target(replace(self.target, **dict(target)), self.now))

    def idle(self, seconds):
        for _ in range(round(seconds / 0.005)):
            self.now += 0.005
            self.guard.tick(self.now)


@pytest.mark.parametrize(
    ("spoilt", "event"),
    [
        ({"q": at_knee(math.nan)}, Event.STATE_CORRUPT),
        ({"dq": at_knee(math.inf)}, Event.STATE_CORRUPT),
        ({"torque": at_knee(math.nan)}, Event.STATE_CORRUPT),
        ({"q": at_knee(-0.5, ROBOT.default)}, Event.JOINT_POSITION),
        ({"dq": at_knee(-31)}, Event.JOINT_SPEED),
        ({"torque": at_knee(175)}, Event.JOINT_TORQUE),
        ({"faults": at_knee(2**31)}, Event.MOTOR_FAULT),
        ({"casing": at_knee(85)}, Event.MOTOR_HOT),
    ],
)
def test_f14_a_bad_joint_is_damped_on_the_same_beat_and_named(spoilt, event):
    bench = Bench()
    bench.run(BEAT, **spoilt)
    assert bench.commands[-2].drive is Drive.DAMP
    assert bench.commands[-1] is None
    assert "left_knee_joint" in bench.machine.stops[event]


def test_a_fall_is_tilt_and_not_heading():
    bench = Bench()
    bench.run(0.1, quaternion=np.array([0.0, 0, math.sin(0.45), math.cos(0.45)]))
    assert not bench.machine.stops
    bench.run(BEAT, quaternion=np.array([0.0, 0, math.sin(0.55), math.cos(0.55)]))
    assert list(bench.machine.stops) == [Event.FALL]


def test_a_kick_at_the_motors_limits_trips_nothing_but_a_stall_does():
    bench = Bench()
    bench.run(0.5, dq=ROBOT.curve.no_load_speed, torque=ROBOT.torque_limit, gyro=np.array([0, 12.0, 0]))
    assert not bench.machine.findings
    bench.run(1.2, torque=ROBOT.torque_limit)
    assert list(bench.machine.stops) == [Event.JOINT_TORQUE]


@pytest.mark.parametrize("sensor", ["casing", "winding"])
@pytest.mark.parametrize("joint", [0, 5, 22])
def test_f13_a_heating_motor_is_warned_of_then_stopped_softly_and_only_then_damped(sensor, joint):
    bench, seen = Bench(), {}
    for degrees in range(50, 125):
        bench.run(BEAT, **{sensor: np.where(np.arange(len(ZERO)) == joint, degrees, 30)})
        for event, detail in bench.machine.findings.items():
            seen.setdefault(event, bench.machine.state)
            assert ROBOT.joint_names[joint] in detail
    assert list(seen.items()) == [
        (Event.MOTOR_WARMING, State.SKILL),
        (Event.MOTOR_WARM, State.WALK),
        (Event.MOTOR_HOT, State.DAMPED),
    ]


def test_f15_a_frozen_tick_is_stale_but_a_wrap_is_not():
    bench = Bench()
    bench.tick = 2**32 - 50
    bench.run(0.2)
    assert not bench.machine.stops
    bench.run(0.08, tick=bench.tick)
    assert list(bench.machine.stops) == [Event.STATE_FROZEN]


def test_f15_a_head_that_stands_still_is_dead_only_against_a_moving_target():
    bench = Bench()
    bench.run(1.0)
    turned = {"q": ROBOT.default + 0.5 * (np.arange(len(ZERO)) == ROBOT.head.start)}
    for share in np.linspace(0, 1, 40):  # a slow servo is alive
        bench.run(BEAT, target=turned, q=ROBOT.default + share * (turned["q"] - ROBOT.default))
    assert not bench.machine.stops
    bench.run(0.7, target=turned)
    assert (bench.machine.state, list(bench.machine.stops)) == (State.WALK, [Event.HEAD_DEAD])


def test_a_head_that_rests_at_the_end_of_its_calibrated_reach_is_alive():
    bench = Bench(calibration=msgspec.structs.replace(AS_DESCRIBED, head_zeros=(0.0, -0.2)))
    wanted = np.append(ROBOT.default[:-1], ROBOT.upper[-1])
    bench.run(2.0, target={"q": wanted}, q=np.append(wanted[:-1], wanted[-1] - 0.2))
    assert not bench.machine.findings


@pytest.mark.parametrize("hours", [-8, 8])
def test_f20_freshness_ignores_the_senders_clock(hours):
    bench = Bench(State.PASSIVE)
    bench.guard, bench.offset = Guard(ROBOT, SAFETY, []), (hours + 24) * HOUR
    bench.machine = bench.guard.machine
    bench.run(2.0)
    assert not bench.machine.findings
    bench.idle(0.09)
    assert list(bench.machine.findings) == [Event.BRIDGE_GONE]


def test_a_silent_policy_is_damped_and_its_late_answers_are_not_replayed():
    bench = Bench()
    bench.run(BEAT, answer=False)
    late = bench.target
    bench.run(0.06, answer=False)
    assert list(bench.machine.stops) == [Event.POLICY_GONE]
    assert bench.guard.on_target(late, bench.now) is None
    del bench.commands[:]
    bench.run(3.0)
    assert {command.drive for command in bench.commands if command} == {Drive.DAMP}


def test_f16_one_overrun_passes_but_lasting_overruns_stop_softly():
    bench = Bench()
    for overruns in range(40):
        bench.run(BEAT, answer=False)
        bench.run(BEAT)
        assert overruns > 10 or not bench.machine.stops
    assert (bench.machine.state, list(bench.machine.stops)) == (State.WALK, [Event.LOOP_LATE])
    while bench.ask(Request.CLEAR):
        bench.run(BEAT)
    assert bench.guard.answers.rate(bench.now) >= 44


def test_the_watchdog_damps_for_a_silent_bridge_but_blames_a_silent_robot_on_the_robot():
    bench = Bench()
    bench.idle(0.09)
    assert bench.guard.must_damp()
    bench.guard.on_report(Report("bridge", {Event.STATE_STALE: ""}), bench.now)
    assert (list(bench.machine.stops), bench.guard.must_damp()) == ([Event.STATE_STALE], False)


def test_a_passive_robot_is_never_damped():
    bench = Bench(State.PASSIVE)
    bench.ask(Request.STOP)
    bench.run(0.1, q=at_knee(math.nan))
    bench.idle(1.0)
    assert not bench.guard.must_damp()
    assert {command.drive for command in bench.commands if command} == {Drive.OFF}


@pytest.mark.parametrize(("alive", "event"), [("depth", Event.JOYSTICK_GONE), ("joystick", Event.DEPTH_GONE)])
def test_a_silent_helper_is_a_soft_stop(alive, event):
    bench = Bench()
    bench.run(0.8, nodes=[alive])
    assert (bench.machine.state, list(bench.machine.stops)) == (State.WALK, [event])


def test_requests_that_queued_up_during_a_freeze_are_refused_but_a_stop_is_not():
    bench = Bench(State.WALK)
    bench.now += 5.0
    assert "woken" in bench.ask(Request.UP)
    assert bench.ask(Request.STOP) == ""
    assert bench.machine.state is State.DAMPED


def test_walk_waits_for_the_ramp_and_for_load_on_the_feet():
    bench = Bench(State.STAND)
    bench.run(0.1)
    assert "standing pose" in bench.ask(Request.UP)
    bench.run(0.1, finished=True, torque=at_knee(1.0))
    assert "no load" in bench.ask(Request.UP)
    bench.run(0.1, finished=True)
    assert bench.ask(Request.UP) == ""


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.sampled_from(["q", "kp", "kd"]), st.integers(0, len(ZERO) - 1), st.floats())
def test_f09_whatever_the_policy_says_only_finite_targets_in_range_pass(part, joint, value):
    bench = Bench(State.WALK)
    values = getattr(bench.target, part).copy()
    values[joint] = value
    bench.run(BEAT, target={part: values})
    if command := bench.commands[-1]:
        assert np.isfinite([command.q, command.kp, command.kd]).all()
        assert np.abs(command.q - command.q.clip(ROBOT.lower, ROBOT.upper)).max() <= 1e-4
    else:
        assert (bench.machine.state, list(bench.machine.stops)) == (State.DAMPED, [Event.BAD_ACTION])


def test_the_operator_is_told_what_happened_and_what_to_do():
    bench = Bench()
    announcer = Announcer(True, 0.0)
    assert list(announcer.news(bench.machine.status(bench.now), 0.0)) == ["state: skill shoot"]
    bench.run(BEAT, winding=at_knee(110))
    after = bench.machine.status(bench.now)
    news = "\n".join(announcer.news(after, bench.now))
    assert "soft stop: a motor is warm: attach the gantry (left_knee_joint winding at 110 C)\nstate: walk" in news
    assert "clear the stop (Select+Left)" in news
    assert not list(announcer.news(after, bench.now + 5))
    text = view(after, vitals(ROBOT, bench.guard, bench.now))
    for part in ("walk", "skill shoot is blocked", "50 Hz, 0 ms old", "left_knee_joint, winding 110 C", "90%"):
        assert part in text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("tilt: 1.0", "tilt: .nan", "tilt"),
        ("tilt: 1.0", "tilt: 57", "tilt"),
        ("tilt: 1.0", "tlit: 1.0", "tlit"),
        ("state: 0.08", "state: 80", "timeouts.state"),
        ("soft_stop: 75", "soft_stop: 95", "must rise"),
    ],
)
def test_a_safety_file_that_would_switch_a_check_off_is_refused(tmp_path, old, new, cause):
    (tmp_path / "safety.yaml").write_text((CONFIG / "safety.yaml").read_text().replace(old, new))
    with pytest.raises(DavisError, match=cause):
        load_safety(str(tmp_path / "safety.yaml"), hardware=True)
