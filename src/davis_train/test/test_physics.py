import jax
import mujoco
import numpy as np
import pytest

from davis_core import motor
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_sim import dynamics, mjcf
from davis_sim.conditions import draw, load_conditions
from davis_train.physics import STEP, SUBSTEPS, Motion, Physics

ROBOT = load_robot()
HIP, KNEE = map(ROBOT.joint_names.index, ("right_hip_pitch_joint", "right_knee_joint"))


@pytest.mark.slow
def test_kicks_go_as_they_do_with_every_contact_and_mujocos_full_solver():
    physics = Physics(ROBOT, load_pitch(), solid_goal=True)
    nominal = draw(np, load_conditions().nominal, ROBOT, np.zeros)
    model = mjcf.build(ROBOT, load_pitch(), STEP / SUBSTEPS).compile()
    for field, values in dynamics.model_fields(np, model, nominal).items():
        getattr(model, field)[:] = values
    mujoco.mj_setConst(model, mujoco.MjData(model))
    swing = ROBOT.default.copy()
    swing[[HIP, KNEE]] = -2.2, 0.5
    advance = jax.jit(lambda motion: physics.advance(motion, nominal, np.zeros(2), swing, swing))

    ratios = []
    for random in map(np.random.default_rng, range(15)):
        data = mujoco.MjData(model)
        data.qpos[:3], data.qpos[7:-7] = (-4, 0, physics.standing_height), ROBOT.default
        data.qpos[-7:-5], data.qpos[[7 + HIP, 7 + KNEE]] = random.normal(
            [(-3.76, -0.12), (0.2, 1.15)], [[0.01], [0.07]]
        )
        motion, touched = Motion(*np.float32([data.qpos]), *np.zeros((2, model.nv), np.float32)), False
        for _ in range(18):
            motion, effort = advance(motion)
            touched |= bool(effort.touched_ball)
            for _ in range(SUBSTEPS):
                error, speed = swing - data.qpos[7:-7], data.qvel[6:-6]
                data.qfrc_applied[6:-6] = motor.torque(np, ROBOT.curve, ROBOT.kp, ROBOT.kd, error, speed)
                data.qfrc_applied[-6:-4] = dynamics.rolling_force(np, nominal, data.qpos[-5], data.qvel[-6:-3])
                mujoco.mj_step(model, data)
        assert touched and data.qvel[-6] > 2
        ratios.append(complex(*motion.qvel[-6:-4]) / complex(*data.qvel[-6:-4]))
    assert np.median(np.abs(ratios)) == pytest.approx(1, abs=0.1), np.round(ratios, 2)
    assert np.median(np.abs(np.angle(ratios))) < 0.06
