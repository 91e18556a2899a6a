"""Every node of the graph in one process, over real DDS and physics, in stepped time."""

import pkgutil
import re
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest

from davis_bringup import graph
from davis_bringup.drill.faults import FAULTS, Blow
from davis_bringup.drill.judge import Judge
from davis_bringup.drill.rig import Rig
from davis_core.clock import SteppedClock
from davis_core.config import CONFIG, MODELS
from davis_core.events import Event, State
from davis_core.model import load_model
from davis_core.observation import HISTORY_STEPS, History
from davis_core.pad import CHORDS, Pad, Request, Sticks
from davis_core.robot import load_robot
from davis_eval.pilot import Pilot
from davis_eval.protocols import find_protocol
from davis_eval.referee import TICKS_PER_BEAT
from davis_eval.referee_node import Referee
from davis_nodes import topics
from davis_nodes.host import Host
from davis_nodes.status_view import StatusView
from davis_sim.engine import open_engine

CONTINUOUS = 0.25  # of its peak torque, which we take a motor to hold without overheating
QUICK = ("remote-stop", "action-huge", "state-silent", "remote-lost", "lens-covered", "second-writer")


def start(stack, robot, **arguments):
    settings = stack.enter_context(graph.prepared("penalty", arguments))
    host = stack.enter_context(Host(settings, SteppedClock()))
    for name in graph.processes(settings)[1:]:
        for node in graph.PROCESSES[name].nodes:
            host.add(pkgutil.resolve_name(node))
    return host.add(robot)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def quick_ramp(tmp_path_factory):
    path = tmp_path_factory.mktemp("safety") / "safety.yaml"
    path.write_text((CONFIG / "safety.yaml").read_text().replace("stand_time: 3", "stand_time: 1"))
    return str(path)


@pytest.fixture(scope="module")
def shared_rig(quick_ramp):
    with ExitStack() as stack:
        yield start(stack, Rig, link="unitree", safety=quick_ramp)


@pytest.fixture
def rig(shared_rig):
    shared_rig.heal()
    return shared_rig


@pytest.fixture
def fresh(stack):
    rig = start(stack, Rig, link="unitree")
    rig.wait(1.0)
    return rig


def press(rig, request):
    rig.hold_remote(Pad(CHORDS[request]))
    rig.wait(0.06)
    rig.hold_remote(Pad())
    rig.wait(0.06)


@pytest.mark.parametrize("link", ["unitree", "topics"])
def test_the_graph_goes_from_the_gantry_to_a_goal(stack, link):
    referee = start(stack, Referee, link=link, trials="3")
    match, states = referee.match, [State.PASSIVE]
    while not any(trial.outcome == "success" for trial in match.records):
        assert referee.host.exit_code is None, match.records
        referee.host.step(0.02)
        if match.status and match.status.state is not states[-1]:
            states.append(match.status.state)
    assert states[:6] == [*State, State.WALK]


@pytest.mark.parametrize(
    ("name", "state"),
    [
        pytest.param(name, state, id=f"{name} in {state.name}", marks=[pytest.mark.slow] * (name not in QUICK))
        for name, fault in FAULTS.items()
        for state in fault.expected
        if not isinstance(fault.cause, Blow)
    ],
)
def test_each_fault_of_the_drill_gets_its_reaction(rig, name, state):
    assert Judge(rig).attempt(FAULTS[name], state).failure == ""


def test_the_drill_fails_a_fault_that_gets_no_reaction_or_the_wrong_one(rig):
    harmless = FAULTS["fall"]._replace(cause=lambda _: None)
    assert "no reaction" in Judge(rig).attempt(harmless, State.WALK).failure
    misnamed = FAULTS["fall"]._replace(events=(Event.MOTOR_HOT,))
    assert "not named" in Judge(rig).attempt(misnamed, State.WALK).failure


@pytest.mark.parametrize("gap", [0.2, 2.0, pytest.param(10.0, marks=pytest.mark.slow)])
def test_f19_a_gap_in_the_frames_never_blocks_control_and_a_long_one_needs_the_operator(rig, gap):
    rig.bring_to(State.SKILL)
    rig.watch()
    rig.sabotage.lens = lambda _: None
    rig.wait(gap)
    rig.heal()
    rig.wait(0.5)
    assert (rig.fell, rig.damped_at) == (False, np.inf)
    assert (rig.status.state, list(rig.status.stops)) == (
        (State.SKILL, []) if gap < 0.3 else (State.WALK, [Event.DEPTH_STALE])
    )


def test_the_remote_walks_marks_and_halts(rig):
    granted = []
    rig.listen(topics.REQUEST, granted.append)
    rig.bring_to(State.WALK)
    began = rig.world.truth.position.copy()
    rig.hold_remote(Pad(sticks=Sticks(forward=1.0)))
    rig.wait(2.0)
    assert np.linalg.norm(rig.world.truth.position - began) > 0.6
    for request in (Request.MARK_SUCCESS, Request.REZERO, Request.HALT):
        press(rig, request)
    rig.hold_remote(Pad(sticks=Sticks(forward=1.0)))
    rig.wait(1.5)
    assert granted[-3:] == [Request.MARK_SUCCESS, Request.REZERO, Request.HALT]
    assert np.linalg.norm(rig.world.truth.velocity) < 0.15
    assert "gantry" in rig.ask(Request.DOWN)


def test_the_status_view_shows_the_diagnostics(rig):
    view = rig.host.add(StatusView)
    rig.bring_to(State.WALK)
    rig.end.faults.temperatures = {"right_ankle_pitch_joint": (50, 95)}
    rig.sabotage.lens = np.zeros_like
    rig.wait(1.0)
    for part in ("walk", "blocked: the lens is covered", "50 Hz", "right_ankle_pitch_joint, winding 95 C"):
        assert part in view.text
    assert re.search(r"depth +1[456] Hz", view.text)


def test_f12_the_history_holds_the_pelvis_gravity_and_gyro_whatever_the_waist_does(fresh):
    histories, robot = [], fresh.robot
    fresh.listen(topics.PROPRIOCEPTION, lambda body: histories.append(History(body.samples.reshape(HISTORY_STEPS, -1))))
    turned = robot.default + 0.8 * np.array([name == "waist_yaw_joint" for name in robot.joint_names])
    nose_down, gyro = np.array([np.cos(0.15), 0, np.sin(0.15), 0]), np.array([0.1, 0.2, 0.3])
    fresh.sabotage.sensors = lambda motion: replace(motion, q=turned, quaternion=nose_down, gyro=gyro)
    fresh.wait(0.2)
    sample = histories[-1].samples
    assert sample.gravity[0] == pytest.approx([np.sin(0.3), 0, -np.cos(0.3)], abs=1e-6)
    assert sample.gyro[0] == pytest.approx(gyro, abs=1e-6)
    assert sample.position[0] == pytest.approx(turned, abs=1e-3)


@pytest.mark.parametrize("fault", ["switcher_stuck", "switcher_silent"])
def test_f05_f06_nothing_is_sent_while_the_built_in_controller_holds_on(fresh, fault):
    setattr(fresh.end.faults, fault, True)
    assert "gantry" in fresh.ask(Request.UP)
    press(fresh, Request.SUPPORTED)
    press(fresh, Request.UP)
    fresh.wait(1.5)
    assert "built-in controller" in fresh.ask(Request.UP)
    assert (fresh.end.accepted, fresh.end.rejected) == (0, 0)


def test_a_dry_run_runs_the_policy_and_leaves_the_robot_alone(stack, quick_ramp):
    rig = start(stack, Rig, link="unitree", dry_run="true", safety=quick_ramp)
    rig.wait(1.0)
    press(rig, Request.SUPPORTED)
    while rig.status.state is not State.SKILL:
        assert rig.now() < 10, rig.status.blocked
        press(rig, Request.UP)
    rig.wait(0.2)
    assert (rig.target.state, rig.target.depth_stamp > 0) == (State.SKILL, True)
    press(rig, Request.STOP)
    assert (rig.end.accepted, rig.end.rejected, rig.end.command(), rig.end.faults.controller) == (0, 0, None, "ai")


def test_f16_a_robot_that_reports_at_1_khz_costs_no_more_beats_and_each_is_the_newest(fresh):
    ages, clock = [], lambda: round(fresh.now() * 1e3)
    fresh.sabotage.sensors = lambda motion: replace(motion, time=fresh.now())
    fresh.every(0.001, lambda: fresh.end.publish(fresh.world.motion()))
    fresh.wait(0.1)
    fresh.listen(topics.STATE, lambda beat: ages.append(clock() - beat.tick))
    fresh.host.step(2.0)
    assert len(ages) == 100
    assert max(ages) <= 1


@pytest.mark.slow
def test_f13_ten_minutes_of_standing_stay_within_a_torque_budget():
    robot, protocol = load_robot(), find_protocol("walk")
    walk, squares = load_model(MODELS / "walk", robot), []
    with closing(open_engine("mujoco", robot)) as engine:
        world = protocol.place(0).world(engine, robot, protocol.conditions("nominal"))
        world.camera_on, pilot = False, Pilot(walk, walk, world.motion())
        while world.time < 600:
            world.send(pilot.act(world.motion(), None))
            for _ in range(TICKS_PER_BEAT):
                world.tick()
            squares.append(world.truth.torque**2)
    assert world.truth.position[2] > 0.6
    assert (np.sqrt(np.mean(squares, axis=0)) / robot.torque_limit)[robot.body].max() < CONTINUOUS
