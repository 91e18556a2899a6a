"""The gait's figures, against feet whose motion is written down and against MuJoCo's own geometry."""

import mujoco
import numpy as np
import pytest

from davis_core.link import Setpoint
from davis_core.messages import BEAT
from davis_core.robot import load_robot
from davis_eval.gait import gait_metrics, sole_heights
from davis_eval.protocols import PROTOCOLS
from davis_sim.conditions import load_conditions
from davis_sim.engine import open_engine

STANDING = np.zeros((2, 150))


def stepping(rate, lift, seconds=6):
    swing = lift * np.sin(np.pi * rate * np.arange(0, seconds, BEAT))
    return np.maximum([swing, -swing], 0)


@pytest.mark.parametrize(("rate", "lift"), [(2, 0.1), (3.3, 0.06), (7.5, 0.01)])
def test_steps_are_measured_without_the_standing_between_them(rate, lift):
    soles = np.hstack([STANDING, stepping(rate, lift), STANDING, stepping(rate, lift), STANDING])
    assert gait_metrics(soles) == pytest.approx({"step_rate_hz": rate, "foot_lift_m": lift}, rel=0.03)


@pytest.mark.parametrize("soles", [STANDING, stepping(4, 0.003), stepping(1, 0.1, seconds=1)])
def test_standing_trembling_and_one_raised_foot_are_no_gait(soles):
    assert gait_metrics(soles) == {}


def test_a_sole_is_as_high_as_the_engine_has_it():
    robot, beats, heights = load_robot(), [], []
    engine = open_engine("mujoco", robot)
    world = PROTOCOLS["penalty"].place(3).world(engine, robot, load_conditions().nominal, hanging=True)
    world.send(Setpoint(robot.default + np.random.default_rng(0).uniform(-0.5, 0.5, 25), robot.kp, robot.kd))
    model, data = engine.model, engine.data
    feet = [np.flatnonzero(model.geom_bodyid == model.geom(f"{side}_foot").bodyid) for side in ("left", "right")]
    for _ in range(60):
        world.tick()
        mujoco.mj_kinematics(model, data)
        lowest = data.geom_xpos[:, 2] - model.geom_size[:, 0] - model.geom_size[:, 1] * np.abs(data.geom_xmat[:, 8])
        beats.append(world.truth)
        heights.append([lowest[foot].min() for foot in feet])
    assert sole_heights(robot, beats) == pytest.approx(np.transpose(heights), abs=1e-6)
