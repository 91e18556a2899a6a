"""The policy node's logic, with the shipped models."""

import numpy as np
import pytest

from davis_core.config import MODELS
from davis_core.controller import Controller
from davis_core.errors import DavisError
from davis_core.events import Event, State
from davis_core.messages import BEAT, DepthFrame, Status
from davis_core.model import load_model
from davis_core.observation import History, Sample
from davis_core.robot import load_robot
from davis_core.safety import load_safety

ROBOT, SAFETY = load_robot(), load_safety()
HOUR = 3600 * 10**9


@pytest.fixture(scope="module")
def models():
    return {name: load_model(MODELS / name, ROBOT) for name in ("walk", "shoot")}


@pytest.fixture
def controller(models):
    controller = Controller(models["walk"], {"shoot": models["shoot"]}, SAFETY)
    controller.follow(Status(State.DAMPED, "shoot"), 0.0)
    return controller


def history(q=ROBOT.default, gyro=0.0):
    return History.starting_from(Sample(np.full(3, gyro), np.array([0, 0, -1.0]), q, 0 * q, q, np.zeros(3)))


def frames(controller, start, seconds, make, stamp=lambda index: index + 1):
    for index in range(round(15 * seconds)):
        now = start + index / 15
        controller.see(DepthFrame(stamp(index), make(index).astype(np.float32)), now)
    return list(controller.findings(now))


def scene(index):
    return np.random.default_rng(index).uniform(1, 3, (80, 168))


def test_the_ramp_goes_smoothly_from_where_the_joints_are_to_the_default_pose(controller, models):
    slumped = (ROBOT.default + 0.6).clip(ROBOT.lower, ROBOT.upper)
    controller.answer(1, history(slumped), 0.0)
    controller.follow(Status(State.STAND, "shoot"), 0.0)
    targets = [controller.answer(1, history(slumped), 0.0) for _ in range(160)]
    path = np.array([slumped, *(target.q for target in targets)])
    assert np.abs(np.diff(path, axis=0)).max() / BEAT < 0.31
    assert path[-1] == pytest.approx(models["walk"].actions.default)
    assert [target.finished for target in targets].index(True) * BEAT == pytest.approx(3.0, abs=2 * BEAT)


def test_a_skill_answers_only_once_it_has_seen_a_frame(controller):
    controller.follow(Status(State.SKILL, "shoot"), 0.0)
    assert controller.answer(1, history(), 0.0).state is State.WALK
    frames(controller, 0.0, 0.1, scene)
    assert controller.answer(2, history(), 0.1).state is State.SKILL


@pytest.mark.parametrize("stamp", [lambda i: 8 * HOUR + i, lambda i: 8 * HOUR - i * 10**9, lambda i: 1])
def test_f20_depth_is_fresh_by_its_arrival_whatever_its_stamps(controller, stamp):
    assert frames(controller, 0.0, 1.0, scene, stamp) == []
    assert list(controller.findings(1.0 + 0.2)) == []
    assert list(controller.findings(1.0 + 0.3)) == [Event.DEPTH_STALE]


@pytest.mark.parametrize(
    ("make", "event"),
    [
        (lambda _: scene(0), Event.DEPTH_FROZEN),
        (lambda i: scene(i) * 0, Event.DEPTH_EMPTY),
        (lambda i: scene(i) * 0.05, Event.DEPTH_EMPTY),
        (lambda i: scene(i) * np.nan, Event.DEPTH_EMPTY),
    ],
)
def test_f10_bad_depth_is_named_after_a_few_frames_and_forgiven_when_it_ends(controller, make, event):
    frames(controller, 0.0, 1.0, scene)
    assert frames(controller, 1.0, 0.2, make) == []
    assert frames(controller, 1.2, 0.4, make) == [event]
    assert frames(controller, 1.6, 0.2, scene) == []


def test_a_nan_is_left_in_the_target_for_the_watchdog_to_find(controller):
    controller.follow(Status(State.WALK, "shoot"), 0.0)
    assert np.isnan(controller.answer(1, history(gyro=np.nan), 0.0).q).any()


def test_a_skill_cannot_stand_in_for_walk(models):
    with pytest.raises(DavisError, match="cannot serve as walk"):
        Controller(models["shoot"], {}, SAFETY)


def test_a_skill_carries_its_memory_from_beat_to_beat_and_starts_afresh_each_time(controller):
    def play(*states):
        for state in states:
            controller.follow(Status(state, "shoot"), 0.0)
            yield controller.answer(1, history(), 0.0).q

    frames(controller, 0.0, 0.1, scene)
    first, second, _, after_walk, _, after_damping = play(
        State.SKILL, State.SKILL, State.WALK, State.SKILL, State.DAMPED, State.SKILL
    )
    assert np.abs(second - first).max() > 1e-3
    np.testing.assert_array_equal([after_walk, after_damping], [first, first])
