"""Both engines against first principles, and what the world adds to either."""

from contextlib import closing

import msgspec
import numpy as np
import pytest

from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.link import Setpoint
from davis_core.robot import load_robot
from davis_core.starts import Start
from davis_eval import factors, probes
from davis_eval.protocols import PROTOCOLS
from davis_sim import gazebo_process
from davis_sim.conditions import load_conditions
from davis_sim.engine import TICK, Post, open_engine
from davis_sim.world import World

ROBOT, NOMINAL = load_robot(), load_conditions().nominal
START = Start(np.array([-3.5, 0.0]), 0.0, np.array([-1.5, 0.0]))
NEEDS_GAZEBO = [pytest.mark.slow, pytest.mark.skipif(not gazebo_process.installed(), reason="davis gazebo --install")]
ENGINES = ["mujoco", pytest.param("gazebo", marks=NEEDS_GAZEBO)]
WALL = '<mujoco><worldbody><geom type="box" pos="-1 0 1" size="0.1 3 1"/></worldbody></mujoco>'


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    with closing(open_engine(request.param, ROBOT)) as engine:
        yield engine


def run(world, seconds, **offsets):
    targets = ROBOT.default + [offsets.get(name, 0) for name in ROBOT.joint_names]
    world.send(Setpoint(targets, ROBOT.kp, ROBOT.kd))
    return [world.tick() or world.truth for _ in range(round(seconds / TICK))]


def test_the_ball_and_the_joints_behave_as_their_figures_say(engine):
    traces = probes.traces(engine, ROBOT)
    assert traces["bounce"].figures["restitution"] == pytest.approx(NOMINAL.restitution[0], abs=0.04)
    assert traces["roll"].figures["drag (m/s^2)"] == pytest.approx(NOMINAL.rolling_drag[0], rel=0.05)
    lag = ROBOT.kd[-2] / ROBOT.kp[-2]
    assert traces["xl330_joint step"].figures["time to 90 % (ms)"] == pytest.approx(2300 * lag, rel=0.25)
    assert traces["left_knee_joint step"].figures["final angle (rad)"] == pytest.approx(probes.STEP_SIZE, rel=0.1)
    assert traces["strike"].figures["peak ball speed (m/s)"] > 1


def test_the_camera_sees_the_floor_and_the_ball_where_geometry_puts_them(engine):
    world, geometry = World(engine, ROBOT, NOMINAL, START, 0), DepthGeometry()
    view = engine.look()
    floor = -view.origin[2] / (geometry.rays() @ view.rotation[2])
    assert view.depth[50:] == pytest.approx(floor[50:], abs=0.005)
    ball = (world.truth.ball - view.origin) @ view.rotation
    column, row = geometry.project(np, ball).round().astype(int)
    assert view.depth[row, column] == pytest.approx(ball[0] - world.draw.ball_radius, abs=0.02)


def test_a_trial_does_not_depend_on_the_one_before(engine):
    first = run(World(engine, ROBOT, NOMINAL, START, 0), 0.3)[-1]
    run(World(engine, ROBOT, NOMINAL, START._replace(yaw=2.0), 1), 1.5, left_knee_joint=1.0)
    again = run(World(engine, ROBOT, NOMINAL, START, 0), 0.3)[-1]
    assert (again.q, again.position) == (pytest.approx(first.q, abs=1e-3), pytest.approx(first.position, abs=1e-3))


def test_a_shove_adds_its_velocity(engine):
    world = World(engine, ROBOT, NOMINAL, START._replace(yaw=1.0), 0, hanging=True)
    world.gantry.let_go()
    engine.push(np.array([0.5, -0.3, 0, 0.4, 0, -0.6]))
    truth = run(world, TICK)[-1]
    assert [*truth.velocity[:2], *truth.gyro] == pytest.approx([0.5, -0.3, 0.4, 0, -0.6], abs=0.1)


def test_limbs_stop_each_other_and_that_is_reported(engine):
    world = World(engine, ROBOT, NOMINAL, START, 0, hanging=True)
    assert not any(truth.self_contact or truth.touch for truth in run(world, 0.3))
    crossed = run(world, 1.0, left_hip_roll_joint=-0.4, right_hip_roll_joint=0.4)[-1]
    assert crossed.self_contact
    assert crossed.q[ROBOT.joint_names.index("right_hip_roll_joint")] < 0.25


def test_a_post_is_solid_and_its_touch_is_reported(engine):
    world = World(engine, ROBOT, NOMINAL, START, 0, hanging=True, post=Post(-1.0, 0, 0.15, 1.2))
    assert not any(truth.post_touch for truth in run(world, 0.1))
    engine.move_ball(START.ball, speed=2.0)
    seen = run(world, 0.6)
    assert any(truth.post_touch for truth in seen)
    assert seen[-1].ball[0] < -1.25


@pytest.mark.parametrize("name", ENGINES)
def test_a_scene_is_visible_and_solid(name, tmp_path):
    (tmp_path / "hall.xml").write_bytes(b"\xef\xbb\xbf" + WALL.replace("><", ">\r\n<").encode())
    with closing(open_engine(name, ROBOT, tmp_path / "hall.xml")) as engine:
        world = World(engine, ROBOT, NOMINAL, START, 0, hanging=True)
        assert engine.look().depth[0].max() < 2.5
        engine.move_ball(START.ball, speed=3.0)
        assert max(truth.ball[0] for truth in run(world, 0.6)) < -1.15


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no element found"),
        ("<robot/>", "starts with <robot>"),
        ("<mujoco><worldbody/></mujoco>", "no <geom>"),
        (WALL.replace("box", "cube"), "cube"),
        (WALL.replace("<geom", '<include file="x"/><geom'), "<include>"),
        (WALL.replace("<geom", '<replicate count="99999"><geom').replace("/></w", "/></replicate></w"), "over 1000"),
        (WALL.replace("<geom", "<body>" * 40 + "</body>" * 40 + "<geom"), "nested"),
        (WALL + " " * (1 << 20), "1 MiB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_scene_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "hall.xml").write_text(text)
    with pytest.raises(DavisError, match=cause):
        open_engine("mujoco", ROBOT, tmp_path / "hall.xml")


def test_without_gazebo_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("DAVIS_GAZEBO", str(tmp_path))
    with pytest.raises(DavisError, match="davis gazebo --install"):
        open_engine("gazebo", ROBOT)


def test_depth_and_commands_arrive_late():
    late = msgspec.structs.replace(NOMINAL, command_latency=(0.02, 0.02))
    world = World(open_engine("mujoco", ROBOT), ROBOT, late, START, 0, hanging=True)
    assert [truth.torque.any() for truth in run(world, 5 * TICK, left_knee_joint=0.3)] == [False] * 4 + [True]
    arrivals = [world.time for _ in range(195) if world.tick() or world.frame() is not None]
    assert (arrivals[0], len(arrivals)) == (pytest.approx(NOMINAL.camera_latency[0]), 15)


@pytest.mark.parametrize("name", ["slalom", "dribble-3", "recovery"])
def test_scenery_stands_round_a_course_and_clear_of_it(name):
    engine, protocol = open_engine("mujoco", ROBOT), PROTOCOLS[name]
    for seed in range(12):
        placement = protocol.place(seed)
        scenery = placement.world(engine, ROBOT, protocol.conditions("field")).stage.scenery
        route = np.vstack([placement.start.robot, placement.waypoints])
        (ahead, behind, left, right), things = scenery.wall_position, np.vstack([scenery.start, scenery.end])[:, :2]
        assert np.all((route > (behind + 2, right + 2)) & (route < (ahead - 2, left - 2)))
        assert 1.5 < np.linalg.norm(route[:, None] - things, axis=2).min() < 9


def test_every_factor_changes_the_world_only_away_from_its_nominal_value():
    def held(factor):
        robot, alter = factors.hold(ROBOT, factor)
        draw = World(engine, ROBOT, NOMINAL, START, 0, alter=alter).draw
        return np.hstack([*draw, *draw.curve(robot)])

    engine = open_engine("mujoco", ROBOT)
    for name, factor in factors.FACTORS.items():
        assert [value for value in factor.values if np.allclose(held((name, value)), held(None))] == [factor.nominal]
