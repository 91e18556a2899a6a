import jax
import mujoco
import numpy as np
import pytest

from davis_core import motor
from davis_core.config import MODELS
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_sim import dynamics, mjcf
from davis_sim.conditions import draw, load_conditions
from davis_train import checkpoint
from davis_train.physics import STEP, SUBSTEPS, Motion, Physics

ROBOT = load_robot()
HIP, KNEE = map(ROBOT.joint_names.index, ("right_hip_pitch_joint", "right_knee_joint"))


def drawn_model(errors):
    model = mjcf.build(ROBOT, load_pitch(), STEP / SUBSTEPS).compile()
    for field, values in dynamics.model_fields(np, model, errors).items():
        getattr(model, field)[:] = values
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


def step_mujoco(model, data, errors, target):
    for _ in range(SUBSTEPS):
        error, speed = target - data.qpos[7:-7] - errors.joint_offset, data.qvel[6:-6]
        gains = ROBOT.kp * errors.kp, ROBOT.kd * errors.kd
        data.qfrc_applied[6:-6] = motor.torque(np, errors.curve(ROBOT), *gains, error, speed)
        data.qfrc_applied[-6:-4] = dynamics.rolling_force(np, errors, data.qpos[-5], data.qvel[-6:-3])
        data.qpos[-4:] = 1, 0, 0, 0  # so that the ball spins about the world's axes
        mujoco.mj_step(model, data)


@pytest.fixture(scope="module")
def physics():
    return Physics(ROBOT, load_pitch(), solid_goal=True)


@pytest.fixture(scope="module")
def advance(physics):
    return jax.jit(lambda motion, errors, target: physics.advance(motion, errors, np.zeros(2), target, target))


def speed_errors(advance, skill, lift):
    """Step moments of a skill's play in both engines, each under its own draw."""
    bank, random = checkpoint.load(MODELS / skill).bank, np.random.default_rng(0)
    for qpos, qvel, target in zip(*(rows[::16] for rows in bank), strict=True):
        errors = draw(np, load_conditions().field, ROBOT, random.random)._replace(slope=np.zeros(2))
        model = drawn_model(errors)
        data = mujoco.MjData(model)
        data.qpos, data.qvel = qpos, qvel
        data.qpos[2] += lift
        data.qpos[-5] = max(data.qpos[-5], errors.ball_radius)
        step_mujoco(model, data, errors, target)
        motion, _ = advance(Motion(*map(np.float32, (data.qpos, data.qvel, data.qacc))), errors, target)
        step_mujoco(model, data, errors, target)
        yield np.abs(motion.qvel - data.qvel).max()


def test_flight_is_mujocos(advance):
    assert np.percentile(list(speed_errors(advance, "shoot", lift=1)), 80) < 1e-3


@pytest.mark.parametrize("skill", ["shoot", "dribble"])
def test_a_step_on_the_ground_is_mujocos(advance, skill):
    """The rest have a contact that the trainer simplifies, such as the net's, or need more rounds of its solver."""
    half, three_quarters = np.percentile(list(speed_errors(advance, skill, lift=0)), [50, 75])
    assert half < 0.005
    assert three_quarters < 0.05


def test_kicks_go_as_they_do_with_every_contact_and_mujocos_full_solver(physics, advance):
    nominal = draw(np, load_conditions().nominal, ROBOT, np.zeros)
    model, swing = drawn_model(nominal), ROBOT.default.copy()
    swing[[HIP, KNEE]] = -2.2, 0.5

    ratios = []
    for random in map(np.random.default_rng, range(15)):
        data = mujoco.MjData(model)
        data.qpos[:3], data.qpos[7:-7] = (-4, 0, physics.standing_height), ROBOT.default
        data.qpos[-7:-5], data.qpos[[7 + HIP, 7 + KNEE]] = random.normal(
            [(-3.76, -0.12), (0.2, 1.15)], [[0.01], [0.07]]
        )
        motion, touched = Motion(*np.float32([data.qpos]), *np.zeros((2, model.nv), np.float32)), False
        for _ in range(18):
            motion, effort = advance(motion, nominal, swing)
            touched |= bool(effort.touched_ball)
            step_mujoco(model, data, nominal, swing)
        assert touched and data.qvel[-6] > 2
        ratios.append(complex(*motion.qvel[-6:-4]) / complex(*data.qvel[-6:-4]))
    assert np.median(np.abs(ratios)) == pytest.approx(1, abs=0.1), np.round(ratios, 2)
    assert np.median(np.abs(np.angle(ratios))) < 0.06
