"""Pads, the keyboard and steering."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core import keys
from davis_core.errors import DavisError
from davis_core.events import Event, State
from davis_core.joy import read_joy, write_joy
from davis_core.messages import Status
from davis_core.pad import CHORDS, Button, Pad, Request, Sticks
from davis_core.pad_reader import PadReader
from davis_core.safety import load_safety
from davis_core.steering import Steering

SAFETY = load_safety()
FORWARD = Sticks(forward=1.0)
quick = settings(derandomize=True, deadline=None, database=None)


class Desk:
    def __init__(self, armed=True):
        self.reader, self.now = PadReader(SAFETY), 0.0
        self.show(Pad(), 1.0 * armed)

    def show(self, pad, seconds=0.1):
        """Repeat a pad, or silence, at 20 Hz, and return the requests made."""
        requests = []
        for _ in range(round(seconds * 20)):
            self.now += 0.05
            requests.append(pad and self.reader.see("pad", pad, self.now))
            self.findings = self.reader.check(self.now + 0.001)
        return [request for request in requests if request]


def joy(axes, buttons, held=(), **moved):
    return [moved.get(f"axis{i}", 0.0) for i in range(axes)], [int(i in held) for i in range(buttons)]


@pytest.mark.parametrize(
    ("stop", "up"),
    [
        (joy(6, 15, [1], axis4=-1.0), joy(6, 15, [4, 11])),
        (joy(6, 21, [1], axis4=-1.0), joy(6, 21, [4, 11])),
        (joy(8, 11, [1], axis2=-1.0, axis5=1.0), joy(8, 11, [6], axis2=1.0, axis5=1.0, axis7=1.0)),
        (joy(8, 13, [1, 6], axis2=-1.0), joy(8, 13, [8], axis7=1.0)),
    ],
    ids=["game controller", "game controller with paddles", "Xbox", "PlayStation"],
)
def test_f22_each_layout_steps_and_stops_and_rests_with_untouched_triggers(stop, up):
    assert read_joy(*joy(len(stop[0]), len(stop[1]))) == Pad()
    assert Desk().show(read_joy(*up)) == [Request.UP]
    assert Desk(armed=False).show(read_joy(*stop)) == [Request.STOP]


def test_f22_an_unknown_layout_is_refused():
    with pytest.raises(DavisError, match="8 axes and 15 buttons"):
        read_joy(*joy(8, 15))


@pytest.mark.parametrize("wanted", Request)
def test_a_held_chord_asks_once(wanted):
    assert Desk().show(read_joy(*write_joy(Pad(CHORDS[wanted]))), 2.0) == [wanted]


@pytest.mark.parametrize("zeros_first", [False, True])
def test_f22_a_chord_held_at_start_up_arms_nothing(zeros_first):
    desk, held = Desk(armed=False), Pad(CHORDS[Request.UP], FORWARD)
    desk.show(Pad(), 0.05 * zeros_first)
    assert desk.show(held, 3.0) == []
    assert (desk.reader.sticks(), list(desk.findings)) == (Sticks(), [Event.PAD_LOST])
    assert desk.show(Pad()) + desk.show(held) == [Request.UP]


@quick
@given(st.integers(0, 2**16 - 1), st.booleans())
def test_the_emergency_stop_wins_whatever_else_is_held(others, armed):
    desk = Desk(armed)
    assert desk.show(Pad(Button(others) | CHORDS[Request.STOP])) == [Request.STOP]
    assert Event.EMERGENCY_STOP in desk.findings


def test_letting_go_of_the_emergency_stop_asks_for_nothing():
    desk = Desk()
    desk.show(Pad(CHORDS[Request.STOP] | CHORDS[Request.CLEAR]))
    assert desk.show(Pad(CHORDS[Request.CLEAR])) == []


def test_f21_a_pad_that_drops_out_with_a_stick_held_commands_nothing_within_half_a_second():
    desk = Desk()
    desk.show(Pad(sticks=FORWARD))
    assert desk.reader.sticks() == FORWARD
    desk.show(None, 0.5)
    assert (desk.reader.sticks(), list(desk.findings)) == (Sticks(), [Event.PAD_LOST])


def test_f21_endless_identical_messages_meet_a_limit_of_their_own():
    desk = Desk()
    desk.show(Pad(), 60)
    desk.show(Pad(sticks=FORWARD), SAFETY.operator.stuck - 1)
    assert not desk.findings
    desk.show(Pad(sticks=FORWARD), 2)
    assert list(desk.findings) == [Event.PAD_STUCK]


def test_presses_that_queued_up_during_a_freeze_are_not_played_back():
    desk = Desk()
    backlog = [Pad(), Pad(CHORDS[Request.CLEAR]), Pad(), Pad(CHORDS[Request.UP])]
    assert not any(desk.reader.see("pad", pad, desk.now + 5) for pad in backlog)


def typed(text):
    board, desk = keys.Keys(), Desk()
    for key in text:
        board.press(key)
    return [request for _ in range(40) for request in desk.show(board.pad(), 0.05)], board.pad().sticks


def test_the_keyboard_makes_every_request_and_a_stop_jumps_the_queue():
    assert [typed(key.upper())[0] for key in keys.REQUESTS] == [[request] for request in Request]
    assert typed("guu")[0] == [Request.SUPPORTED, Request.UP, Request.UP]
    assert typed("wwwwwwa") == ([], Sticks(1.0, 0.25))
    assert typed("w" + "u" * 50 + " h") == ([Request.STOP, Request.HALT], Sticks())


def command(steering, yaw, sticks, dribbling=True):
    steering.move(sticks, 0.0)
    return steering.command(np.array([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]), dribbling, 0.0)


def steering_in(state, yaw=0.0, directions=12):
    steering = Steering(SAFETY, directions)
    command(steering, yaw, Sticks())
    steering.follow(Status(state))
    command(steering, yaw, Sticks())
    return steering


@quick
@given(*[st.floats(-math.pi, math.pi)] * 3)
def test_dribbling_is_steered_in_the_fields_frame(start, turned, stick):
    steering, sticks = steering_in(State.SKILL, start, directions=0), Sticks(math.cos(stick), math.sin(stick))
    wanted = [math.cos(stick - turned), math.sin(stick - turned), 1]
    assert command(steering, start + turned, sticks) == pytest.approx(wanted, abs=1e-9)
    steering.rezero()
    assert command(steering, start + turned, sticks)[:2] == pytest.approx([sticks.forward, sticks.left], abs=1e-9)


def test_dribbling_snaps_to_the_ring_and_a_centred_stick_stops_the_ball():
    steering = steering_in(State.SKILL)
    assert command(steering, 0, Sticks(0.8, 0.6)) == pytest.approx([math.sqrt(0.75), 0.5, 1])
    assert command(steering, 0, Sticks()) == pytest.approx([math.sqrt(0.75), 0.5, 0])
    assert not command(steering, 0, FORWARD, dribbling=False).any()


def test_a_stick_held_through_a_stop_or_a_change_of_state_moves_nothing():
    steering = steering_in(State.WALK)
    for interruption in (Status(State.WALK, stops={Event.HALT: ""}), Status(State.SKILL)):
        assert command(steering, 0, FORWARD)[0] == SAFETY.operator.walk_speed[0]
        steering.follow(interruption)
        steering.follow(Status(State.WALK))
        assert not command(steering, 0, FORWARD).any()
        command(steering, 0, Sticks())
    steering.move(FORWARD, 0.0)
    assert not steering.command(np.array([1.0, 0, 0, 0]), False, 0.5).any()
