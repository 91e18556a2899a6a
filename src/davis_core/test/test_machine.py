"""The state machine: every event and request from every state, and what must hold after any sequence of them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core.events import Event, Reaction, State
from davis_core.machine import Machine
from davis_core.pad import Request

CONFIRMATION = 10.0
P, D, S, W, K = State
E = Event
# The state that each event leaves, from passive, damped, stand, walk and skill; and the first step up that it refuses.
DAMPS, STOPS, NOTHING = (P, D, D, D, D), (P, D, S, W, W), (P, D, S, W, K)
TABLE = {
    (DAMPS, D): (E.EMERGENCY_STOP, E.STATE_STALE, E.STATE_FROZEN, E.STATE_CORRUPT, E.BRIDGE_GONE),
    (DAMPS, S): (
        *(E.FALL, E.JOINT_POSITION, E.JOINT_SPEED, E.JOINT_TORQUE, E.MOTOR_FAULT, E.MOTOR_HOT),
        *(E.BAD_ACTION, E.POLICY_GONE, E.WATCHDOG_GONE),
    ),
    (STOPS, D): (E.SHUTDOWN, E.PAD_LOST, E.JOYSTICK_GONE),
    (STOPS, S): (E.MOTOR_WARM, E.BATTERY_EMPTY),
    (STOPS, W): (E.HALT, E.LOOP_LATE, E.PAD_STUCK),
    (STOPS, K): (E.DEPTH_GONE, E.DEPTH_STALE, E.DEPTH_FROZEN, E.DEPTH_EMPTY, E.CAMERA_FAULT, E.HEAD_DEAD, E.BALL_LOST),
    (NOTHING, D): (E.WRONG_MACHINE, E.SECOND_WRITER),
    (NOTHING, S): (E.BUILT_IN_ACTIVE,),
    (NOTHING, W): (E.RAMPING, E.FEET_UNLOADED),
    (NOTHING, K): (E.BATTERY_LOW, E.NO_SKILL, E.UNCALIBRATED, E.FLOOR_MISMATCH),
    (NOTHING, None): (
        *(E.MOTOR_WARMING, E.PAD_UNKNOWN, E.RECORDER_GONE, E.RECORDING_FAILED, E.DISK_FILLING, E.VIEWER_GONE),
    ),
}
EXPECTED = {event: row for row, events in TABLE.items() for event in events}
every_state = pytest.mark.parametrize("state", State, ids=lambda state: state.name)


def machine_in(state):
    machine = Machine(CONFIRMATION)
    machine.offer(["shoot", "dribble"])
    machine.request(Request.SUPPORTED, 0.0)
    for _ in range(state):
        assert machine.request(Request.UP, 0.0) == ""
    return machine


@every_state
@pytest.mark.parametrize("event", Event, ids=lambda event: event.name)
def test_every_event_from_every_state(event, state):
    after, refused_from = EXPECTED[event]
    machine = machine_in(state)
    machine.update({event: "detail"})
    assert machine.state is after[state]
    refusal = machine.refusal(Request.UP, 0.0)
    if machine.state is not K:
        assert (event.text in refusal) == (refused_from is not None and machine.state + 1 >= refused_from)
    machine.update({})
    assert machine.state is after[state]
    if after[state] < state:
        assert event.text in machine.request(Request.UP, 0.0)
        assert machine.request(Request.CLEAR, 0.0) == ""
        assert machine.state is after[state]
        assert machine.request(Request.UP, 0.0) == ""


@every_state
def test_the_emergency_stop_works_from_every_state_and_latches(state):
    machine = machine_in(state)
    assert machine.request(Request.STOP, 0.0) == ""
    assert machine.state is min(state, D)
    assert "emergency stop" in machine.request(Request.UP, 0.0)


def test_a_stop_cannot_be_cleared_while_its_cause_holds():
    machine = machine_in(W)
    machine.update({E.STATE_STALE: ""})
    assert "no state" in machine.request(Request.CLEAR, 0.0)
    assert machine.stops


@pytest.mark.parametrize(("state", "step"), [(P, Request.UP), (W, Request.DOWN)])
def test_steps_that_could_drop_the_robot_need_a_recent_confirmation(state, step):
    machine = machine_in(state)
    assert "gantry" in machine.request(step, 100.0)
    machine.request(Request.SUPPORTED, 100.0)
    assert "gantry" in machine.request(step, 100.1 + CONFIRMATION)
    assert machine.request(step, 101.0) == ""
    assert machine.state is not state


def test_a_shutdown_balances_until_support_is_confirmed():
    machine = machine_in(K)
    machine.update({E.SHUTDOWN: ""})
    assert machine.state is W
    machine.request(Request.SUPPORTED, 0.0)
    assert machine.state is D


def test_skills_are_chosen_between_runs_and_the_choice_outlives_a_repeated_offer():
    machine = machine_in(K)
    assert machine.request(Request.NEXT_SKILL, 0.0)
    machine.finish_skill()
    assert machine.request(Request.NEXT_SKILL, 0.0) == ""
    machine.offer(["shoot", "dribble"])
    assert (machine.state, machine.status(0.0).skill) == (W, "dribble")


# Steps up and quiet spells are weighted so that runs reach the high states.
requests = st.sampled_from([*Request, *[Request.UP] * 10, *[Request.CLEAR] * 3])
findings = st.one_of(st.just(frozenset()), st.frozensets(st.sampled_from(Event), max_size=3))


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(State), st.lists(st.tuples(st.one_of(requests, findings), st.floats(0, 4)), max_size=30))
def test_what_holds_after_any_sequence(start, steps):
    machine, now = machine_in(start), 0.0
    for step, pause in steps:
        now += pause
        before = machine.status(now)
        if isinstance(step, Request):
            refusal = machine.request(step, now)
            if step is Request.UP:
                assert refusal == before.blocked
        else:
            machine.update(dict.fromkeys(step, ""))
        after = machine.status(now)
        assert machine.differs_from(before, now) or after == before
        if after.state > before.state:
            assert (step, after.state, before.stops) == (Request.UP, before.state + 1, {})
        if step is not Request.CLEAR:
            assert before.stops.keys() <= after.stops.keys()
        hard = any(event.reaction is Reaction.HARD_STOP for event in after.stops)
        assert after.state <= (D if hard else W if after.stops else K)
        if before.state.balancing and not after.state.balancing:
            assert hard or before.supported or step is Request.SUPPORTED
        if after.state is P and before.state is not P:
            assert step is Request.DOWN
