"""Our side of the Isaac Sim link, against MuJoCo speaking Isaac's topics. Isaac Sim itself is not run."""

import json
import pkgutil
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from davis_bringup import cli, graph
from davis_bringup.arguments import read_arguments
from davis_core.clock import SteppedClock
from davis_core.config import CONFIG
from davis_core.depth import DepthGeometry
from davis_core.events import State
from davis_core.link import Setpoint
from davis_core.messages import DepthFrame
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_eval.protocols import PROTOCOLS
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.topics import Topic
from davis_nodes.topics_link import pack_imu
from davis_sim import isaac_scene, mjcf
from davis_sim.conditions import load_conditions
from davis_sim.engine import TICK, open_engine
from davis_sim.simulator_node import camera_info
from davis_sim.world import World

ROBOT, RELIABLE = load_robot(), QoSProfile(depth=10)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("isaac")
    assert cli.main(["isaac", str(folder)]) == 0
    return folder


class StandIn(Node):
    """Isaac's habits: its own joint order, reliable topics, a clock that restarts, and infinity where no ray hits."""

    def __init__(self, host):
        super().__init__(host, "isaac")

        def named(topic, key):
            return replace(topic, name=isaac_scene.TOPICS[key], qos=RELIABLE)

        self.order, self.engine, self.states = np.argsort(ROBOT.joint_names), open_engine("mujoco", ROBOT), []
        self.joints, self.imu = self.output(named(topics.JOINT_STATES, "joints")), self.output(named(topics.IMU, "imu"))
        self.depth = self.output(named(topics.CAMERA_IMAGE, "depth"))
        self.info = self.output(named(topics.CAMERA_INFO, "info"))
        self.clock = self.output(Topic(isaac_scene.TOPICS["clock"], Clock, RELIABLE))
        self.listen(named(topics.JOINT_COMMAND, "command"), self.obey)
        self.listen(topics.STATUS, self.hear)
        self.every(TICK, self.step)
        self.restart()

    def restart(self):
        start = PROTOCOLS["penalty"].place(0).start
        self.world = World(self.engine, ROBOT, load_conditions().nominal, start, 0, hanging=True)
        self.world.camera_on = False
        self.world.gantry.lower()
        self.world.send(Setpoint(ROBOT.default, ROBOT.kp, ROBOT.kd))

    def obey(self, command):
        targets = dict(zip(command.name, command.position, strict=True))
        self.world.send(Setpoint(np.array([targets[name] for name in ROBOT.joint_names]), ROBOT.kp, ROBOT.kd))

    def hear(self, status):
        self.status = status
        if status.state not in self.states[-1:]:
            self.states.append(status.state)
        if status.state.balancing:
            self.world.gantry.let_go()

    def step(self):
        self.world.tick()
        truth, stamp = self.world.truth, round(self.world.time * packing.SECOND)
        joints = JointState(header=packing.header(stamp), name=[ROBOT.joint_names[index] for index in self.order])
        joints.position, joints.velocity, joints.effort = (
            values[self.order].tolist() for values in (truth.q, truth.dq, truth.torque)
        )
        self.clock(Clock(clock=joints.header.stamp))
        self.joints(joints)
        self.imu(pack_imu(self.world.motion(), stamp))
        if self.world.ticks % 13 == 0:
            self.info(camera_info(DepthGeometry()))
            self.depth(packing.pack_depth(DepthFrame(stamp, self.engine.look().depth)))


@pytest.mark.slow
def test_the_graph_scores_over_isaacs_topics_and_outlives_a_reset():
    settings = read_arguments("penalty", {"robot": "isaac"})
    with free_domains(), Host(settings, SteppedClock()) as host:
        for name in graph.processes(settings):
            for node in graph.PROCESSES[name].nodes:
                host.add(pkgutil.resolve_name(node))
        isaac = host.add(StandIn)
        while isaac.states[-2:] != [State.SKILL, State.WALK]:
            host.step(0.5)
            assert isaac.world.time < 30, isaac.status
        host.step(1.5)
        assert isaac.states == [*State, State.WALK]
        assert isaac.world.truth.ball[0] > 0.11
        assert abs(isaac.world.truth.ball[1]) < load_pitch().goal.width / 2
        isaac.restart()
        isaac.world.gantry.let_go()
        host.step(2)
        assert (isaac.status.state, isaac.status.stops) == (State.WALK, {})
        assert isaac.world.truth.position[2] > 0.65


def test_the_shipped_urdf_is_what_the_description_exports(exported):
    name = f"{ROBOT.name}.urdf"
    assert (CONFIG / "robots" / name).read_text() == (exported / name).read_text(), "copy it from `davis isaac FOLDER`"


def test_the_urdf_has_the_simulated_robots_kinematics_masses_and_shapes(exported):
    read = mujoco.MjModel.from_xml_path(str(exported / f"{ROBOT.name}.urdf"))
    ours = mjcf.build(ROBOT, load_pitch(), TICK).compile()
    posed, truth = mujoco.MjData(read), mujoco.MjData(ours)
    truth.qpos[:3] = 0
    for name, angle in zip(ROBOT.joint_names, np.random.default_rng(0).uniform(ROBOT.lower, ROBOT.upper), strict=True):
        posed.joint(name).qpos = truth.joint(name).qpos = angle
        assert read.joint(name).range == pytest.approx(ours.joint(name).range)
    mujoco.mj_kinematics(read, posed)
    mujoco.mj_kinematics(ours, truth)
    cylinders = read.geom_type == mujoco.mjtGeom.mjGEOM_CYLINDER
    for link in ROBOT.links[1:]:
        assert posed.body(link.name).xipos == pytest.approx(truth.body(link.name).xipos, abs=1e-6)
        assert read.body(link.name).inertia == pytest.approx(ours.body(link.name).inertia, rel=1e-4)
        for shape in link.shapes:
            capsule = truth.geom(shape.name)
            (twin,) = np.flatnonzero(cylinders & (np.linalg.norm(posed.geom_xpos - capsule.xpos, axis=1) < 1e-5))
            assert abs(posed.geom_xmat[twin, 2::3] @ capsule.xmat[2::3]) == pytest.approx(1)


def test_the_scene_sets_our_gains_and_its_graphs_are_wired_to_our_topics(exported):
    figures = json.loads((exported / "figures.json").read_text())
    assert [figures["drives"][name]["kp"] for name in ROBOT.joint_names] == ROBOT.kp.tolist()
    ours = (topics.JOINT_STATES, topics.IMU, topics.JOINT_COMMAND, topics.CAMERA_IMAGE, topics.CAMERA_INFO)
    named = set()
    for nodes in isaac_scene.graphs("/robot", "/imu", "/camera", figures["camera"]).values():
        for _, inputs in nodes.values():
            named.add(inputs.get("topicName"))
            assert {value[1:].split(".")[0] for value in inputs.values() if str(value).startswith("<")} <= set(nodes)
    assert named == {None, "/clock", *(topic.name for topic in ours)}
    assert isaac_scene.TOPICS["status"] == topics.STATUS.name
