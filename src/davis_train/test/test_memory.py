from functools import partial

import jax
import numpy as np
import pytest

from davis_core.arrays import unturn
from davis_core.model import Percept
from davis_core.observation import HISTORY_STEPS
from davis_core.robot import load_robot
from davis_train import gait
from davis_train.features import AXIAL, POLAR, Layout, flatten, join, joint_mirror
from davis_train.memory import Memory, Tracks
from davis_train.physics import STEP

ROBOT, OBJECTS = load_robot(), ("ball", "goal")
CAMERA = np.array([0.1, 0, 0])
update = jax.jit(lambda tracks, *inputs: tracks.updated(ROBOT, OBJECTS, *inputs))


def upright(yaw_rate=0.0, head_yaw=0.0):
    row = np.zeros(81)
    row[2], row[5], row[6 + ROBOT.head.start] = yaw_rate, -1, head_yaw
    return np.tile(row, (HISTORY_STEPS, 1))


def sighting(places, visibility, head_yaw=0.0):
    return Percept(np.zeros(32), unturn(np, head_yaw, np.array(places)) - CAMERA, np.array(visibility, float))


@pytest.mark.parametrize("seed", range(5))
def test_a_rolling_ball_is_given_its_velocity_over_the_ground(seed):
    random = np.random.default_rng(seed)
    ball, own, head_yaw = *np.pad(random.uniform(-1, 1, (2, 2)), ((0, 0), (0, 1))), random.uniform(-0.8, 0.8)
    tracks = Tracks.empty(2)._replace(own_velocity=own[:2])
    for step in range(40):
        places = [(1, 0, 0) + (ball - own) * step * STEP, (4, 0, 0) - own * step * STEP]
        tracks = update(tracks, upright(head_yaw=head_yaw), sighting(places, [1, 1], head_yaw))
    np.testing.assert_allclose(tracks.velocity, [ball[:2], (0, 0)], atol=0.01)
    np.testing.assert_allclose(tracks.place, np.array(places)[:, :2], atol=0.01)


def test_an_unseen_goal_stays_where_it_was_while_the_robot_turns():
    tracks = update(Tracks.empty(2), upright(), sighting([(1, 0, 0), (4, 0, 0)], [1, 1]))
    for _ in range(50):
        tracks = update(tracks, upright(yaw_rate=np.pi / 2), sighting([(9, 9, 0), (9, 9, 0)], [0.3, 0.3]))
    np.testing.assert_allclose(tracks.place, [(0, -1), (0, -4)], atol=1e-3)
    assert 0.5 < tracks.trust[0] < tracks.trust[1] < 1


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("place", "velocity", "turn"), [(0, 0, 0), (0.05, 0, 0.06), (0, 0.1, -0.05), (3, -3, 0.22)])
def test_the_trim_turns_only_the_commands_direction_and_within_bounds(side, place, velocity, turn):
    history = np.hstack([upright(0.3), np.tile([1, 0, 0.7], (HISTORY_STEPS, 1))])
    tracks = Tracks.empty(1)._replace(place=np.array([[0.4, side * place]]), velocity=np.array([[1, side * velocity]]))
    expected = np.hstack([upright(0.3), np.tile([np.cos(turn), side * np.sin(turn), 0.7], (HISTORY_STEPS, 1))])
    np.testing.assert_allclose(tracks.trim(history), expected, atol=1e-6)


def test_a_mirrored_past_is_remembered_in_the_mirror():
    random, frame = np.random.default_rng(0), join(AXIAL, POLAR, *[joint_mirror(ROBOT)] * 3)
    direct = mirrored = Tracks.empty(2)
    for _ in range(10):
        history, seen = (
            random.normal(0, 0.3, (HISTORY_STEPS, 81)),
            sighting(random.normal(size=(2, 3)), random.random(2)),
        )
        direct = update(direct, history, seen)
        mirrored = update(mirrored, frame(history), seen._replace(centres=POLAR(seen.centres)))
    features = partial(Tracks.features, objects=OBJECTS)
    expected = Layout.of(features(direct)).mirror(flatten(features(direct)))
    assert np.abs(expected).min() > 0
    np.testing.assert_allclose(flatten(features(mirrored)), expected, atol=1e-5)


@pytest.mark.parametrize(("side", "first"), [(1, 0), (-1, 0.5)])
def test_a_waiting_clock_starts_with_the_foot_on_the_balls_side(side, first):
    memory, phases = Memory(np.float32(0), Tracks.empty(2), None, np.float32(0)), []
    for visibility in (0, 0, 0, 1, 1, 0):
        seen = sighting([(0.6, side * 0.1, 0), (4, 0, 0)], [visibility, 1])
        memory = memory._replace(tracks=update(memory.tracks, upright(), seen)).ticked(ROBOT, upright())
        phases.append(memory.phase)
    np.testing.assert_allclose(phases, [0, 0, 0, *(first + np.arange(3) * STEP / gait.CYCLE)], atol=1e-6)


def test_a_clock_does_not_wait_long_for_a_ball_that_is_not_there():
    memory = Memory(np.float32(0), Tracks.empty(1), None, np.float32(0))
    for _ in range(round(0.3 / STEP)):
        memory = memory.ticked(ROBOT, upright())
    assert memory.phase > 0.1


@pytest.mark.parametrize(("knee", "speed"), [(0.2, 0), (0, 0.5)], ids=["in mid-step", "shoved"])
def test_the_clock_of_a_moving_robot_never_waits(knee, speed):
    history, tracks = upright(), Tracks.empty(1)._replace(own_velocity=np.array([0, speed]))
    history[-1, 6 + ROBOT.joint_names.index("left_knee_joint")] = knee
    memory = Memory(np.float32(0), tracks, None, np.float32(0)).ticked(ROBOT, history)
    assert memory.phase == pytest.approx(STEP / gait.CYCLE)


def test_the_clock_keeps_its_cycle_for_an_hour():
    phases = jax.lax.scan(lambda phase, _: (gait.tick(phase), phase), np.float32(0), length=round(3600 / STEP))[1]
    assert (np.diff(phases) < 0).sum() == pytest.approx(3600 / gait.CYCLE, abs=1)
