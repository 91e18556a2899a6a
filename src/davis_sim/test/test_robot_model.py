import xml.etree.ElementTree as ET
from pathlib import Path

import mujoco
import numpy as np
import pytest

from davis_core.depth import DepthGeometry
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_sim import depth_noise, dynamics, mjcf
from davis_sim.conditions import draw, load_conditions
from davis_sim.scenery import draw_scenery

ROBOT, PITCH, CONDITIONS = load_robot(), load_pitch(), load_conditions()
UNITREE_URDF = Path(__file__).parents[4] / "shared" / "g1_comp" / "g1_comp.urdf"


def simulated(timestep=0.0025, **drawn):
    model = mjcf.build(ROBOT, PITCH, timestep).compile()
    errors = draw(np, CONDITIONS.nominal, ROBOT, np.zeros)._replace(**drawn)
    for field, values in dynamics.model_fields(np, model, errors).items():
        getattr(model, field)[:] = values
    data = mujoco.MjData(model)
    mujoco.mj_setConst(model, data)
    data.qpos[:3], data.qpos[7:-7] = (-5, 0, 2), ROBOT.default
    return model, data


@pytest.mark.skipif(not UNITREE_URDF.exists(), reason="Unitree's URDF is not part of the project")
def test_kinematics_and_mass_agree_with_unitrees_urdf():
    urdf = ET.parse(UNITREE_URDF).getroot()
    for parent in urdf.iter():
        for child in [child for child in parent if child.tag in ("visual", "collision", "mujoco")]:
            parent.remove(child)
    ET.SubElement(ET.SubElement(urdf, "mujoco"), "compiler", fusestatic="false")
    theirs, (ours, our_data) = mujoco.MjModel.from_xml_string(ET.tostring(urdf, "unicode")), simulated()
    their_data, random = mujoco.MjData(theirs), np.random.default_rng(0)
    assert ours.body("pelvis").subtreemass == pytest.approx(theirs.body("pelvis").subtreemass, abs=0.01)
    for _ in range(20):
        our_data.qpos[:3], our_data.qpos[7:-7] = 0, random.uniform(ROBOT.lower, ROBOT.upper)
        for name in ROBOT.joint_names:
            their_data.joint(name).qpos = our_data.joint(name).qpos
        for model, data in ((ours, our_data), (theirs, their_data)):
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
        for link in ROBOT.links:
            for figure in ("xpos", "xmat", "subtree_com"):
                found, expected = (getattr(data.body(link.name), figure) for data in (our_data, their_data))
                np.testing.assert_allclose(found, expected, atol=3e-4, err_msg=f"{link.name} {figure}")
    for name in ROBOT.joint_names[ROBOT.body]:
        np.testing.assert_allclose(ours.joint(name).range, theirs.joint(name).range, atol=1e-4)


def test_the_camera_looks_40_degrees_down_and_a_positive_pitch_lowers_it():
    model, data = simulated()
    for pitch in (0, 0.3):
        data.qpos[7:-7] = np.r_[np.zeros(24), pitch]
        mujoco.mj_kinematics(model, data)
        below_its_link = np.arccos(data.site("camera").xmat[::3] @ data.body("d455_link").xmat[::3])
        assert np.degrees(below_its_link) == pytest.approx(40, abs=0.01)
        assert -np.arcsin(data.site("camera").xmat[6]) == pytest.approx(np.radians(42.3) + pitch, abs=0.01)


def test_limbs_are_clear_at_rest_and_solid_when_crossed():
    model, data = simulated()
    mujoco.mj_forward(model, data)
    assert all(model.geom("ball").id in contact.geom for contact in data.contact)
    data.joint("left_hip_roll_joint").qpos = -0.35
    mujoco.mj_forward(model, data)
    pairs = [{model.geom(geom).name.partition("_")[0] for geom in contact.geom} for contact in data.contact]
    assert {"left", "right"} in pairs


@pytest.mark.parametrize(("aim", "ends"), [(0, (-0.5, 1)), (1.25, (-9, 0))], ids=["net", "post"])
def test_the_goal_is_solid(aim, ends):
    model, data = simulated()
    data.qpos[-7:-5], data.qvel[-6] = (-0.5, aim), 8
    mujoco.mj_step(model, data, 160)
    assert ends[0] < data.qpos[-7] < ends[1]


@pytest.mark.parametrize("timestep", [0.0025, 0.005])
@pytest.mark.parametrize("drawn", CONDITIONS.field.restitution)
def test_a_ball_dropped_on_a_foot_rebounds_as_drawn(drawn, timestep):
    ratios = []
    for speed in np.linspace(2, 8, 25):
        model, data = simulated(timestep, restitution=drawn)
        model.opt.gravity, model.dof_armature[:-6] = 0, 1e3  # the foot is held fast
        data.joint("left_hip_pitch_joint").qpos = -1.75  # toes up
        mujoco.mj_kinematics(model, data)
        foot = data.geom("left_foot")
        axis = foot.xmat[2::3] * np.sign(foot.xmat[8])
        data.qpos[-7:-4], data.qvel[-6:-3] = foot.xpos + 0.3 * axis, -speed * axis
        mujoco.mj_step(model, data, round(0.1 / timestep))
        ratios.append(data.qvel[-6:-3] @ axis / speed)
    assert drawn - 0.07 < np.mean(ratios) <= max(drawn + 0.05, 0.45) and np.mean(ratios) <= 0.7


def test_depth_noise_has_the_stated_spread_and_a_blind_left_strip():
    geometry, wall = DepthGeometry(), np.full((80, 168), 2.0, np.float32)
    exposure = depth_noise.Exposure(wall, np.inf, 0.0, np.array([-1e4, -1e4]), 1e9)
    numbers = np.random.default_rng(0).random((40, depth_noise.RANDOM_NUMBERS))
    frames = np.array(
        [depth_noise.corrupt(np, CONDITIONS.depth_noise, geometry, 0.095, exposure, row) for row in numbers]
    )
    assert np.std(frames[np.abs(frames - 2) < 0.2]) == pytest.approx(0.025, rel=0.03)
    assert np.mean(frames == 5) == pytest.approx(0.005, rel=0.2)
    assert np.mean(frames[..., :4] == 0) > 0.95 > 0.05 > np.mean(frames[..., 6:] == 0)


def test_scenery_leaves_every_start_clear():
    for random in map(np.random.default_rng, range(200)):
        scenery = draw_scenery(np, PITCH, random.random)
        assert np.all(np.abs(scenery.wall_position) > [1, 5, 3.5, 3.5])
        for x, y, _ in (*scenery.start, *scenery.end):
            assert x > 0.3 or abs(y) > 4
