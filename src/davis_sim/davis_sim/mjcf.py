"""Generates the MuJoCo model of the robot, the ball and the goal from their descriptions.

`qpos` is the pelvis's pose (7), the joints, then the ball's pose (7); `qvel` likewise (6, joints, 6). There are no
actuators: whoever steps the model writes `davis_core.motor.torque` to `qfrc_applied`.
"""

import mujoco
import numpy as np

from davis_core.pitch import Goal, Pitch
from davis_core.robot import Robot
from davis_sim.scenery import WALL_AXES, WALL_SIDES, Scenery

SEEN_GROUP, NET_GROUP, HOUSING_GROUP = 0, 1, 2  # depth rays hit only the first; `scenery.net_depth` draws the net
SIDES = ("left", "right")
GOAL_FRAME = ("left_post", "right_post", "crossbar")
_TONES = {"light": (0.78, 0.8, 0.83, 1.0), "dark": (0.13, 0.14, 0.16, 1.0)}
_WHITE = (0.95, 0.95, 0.95, 1.0)
_CAPSULE, _BOX = mujoco.mjtGeom.mjGEOM_CAPSULE, mujoco.mjtGeom.mjGEOM_BOX
_NET_HALF_THICKNESS, _WALL_HALF_LENGTH = 0.02, 30.0  # m


def build(robot: Robot, pitch: Pitch, timestep: float) -> mujoco.MjSpec:
    """Return a model in which everything is solid. `dynamics.model_fields` gives the ball and the ground their feel."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.eulerseq = "XYZ"  # fixed axes: URDF's roll, pitch and yaw
    spec.option.timestep = timestep
    spec.worldbody.add_geom(
        name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), rgba=(0.2, 0.45, 0.22, 1), priority=1
    )
    _add_goal(spec, pitch.goal)
    _add_robot(spec, robot)
    ball = spec.worldbody.add_body(name="ball", pos=(-pitch.penalty.spot, 0, 0.11))
    ball.add_freejoint(name="ball")
    ball.add_geom(name="ball", size=(0.11, 0, 0), mass=0.43, rgba=(1, 0.55, 0.1, 1), priority=2)  # until it is drawn
    return spec


def add_scenery(spec: mujoco.MjSpec, scenery: Scenery) -> None:
    """Add walls and bystanders, visible and solid."""
    for axis, side, place, height in zip(
        WALL_AXES, WALL_SIDES, scenery.wall_position, scenery.wall_height, strict=True
    ):
        position, size = np.array([0, 0, height / 2]), np.array([_WALL_HALF_LENGTH, _WALL_HALF_LENGTH, height / 2])
        position[axis], size[axis] = place + 0.1 * side, 0.1
        spec.worldbody.add_geom(type=_BOX, pos=position, size=size, rgba=(0.7, 0.68, 0.62, 1))
    for start, end, radius in zip(scenery.start, scenery.end, scenery.radius, strict=True):
        spec.worldbody.add_geom(type=_CAPSULE, fromto=(*start, *end), size=(radius, 0, 0), rgba=(0.3, 0.4, 0.65, 1))


def standing_height(model: mujoco.MjModel, robot: Robot) -> float:
    """Return the pelvis's height when the soles touch level ground in the default pose."""
    data = mujoco.MjData(model)
    data.qpos[2], data.qpos[7 : 7 + len(robot.joints)] = 0, robot.default
    mujoco.mj_kinematics(model, data)
    sole = model.geom("left_sole_outer")
    droop = sole.size[1] * abs(data.geom_xmat[sole.id, 8])
    return float(sole.size[0] + droop - data.geom_xpos[sole.id, 2])


def _add_robot(spec: mujoco.MjSpec, robot: Robot) -> None:
    for link in robot.links:
        if joint := link.joint:
            body = spec.body(joint.parent).add_body(name=link.name, pos=joint.position, euler=joint.rpy)
            armature = robot.description.motors[joint.motor].armature
            body.add_joint(name=joint.name, axis=joint.axis, range=joint.range, armature=armature)
        else:
            body = spec.worldbody.add_body(name=link.name, pos=(0, 0, 1))
            body.add_freejoint(name="root")
            body.add_site(name="imu", pos=robot.description.imu_position)
        body.mass, body.ipos, body.fullinertia, body.explicitinertial = link.mass, link.com, link.inertia, True
        for shape in link.shapes:
            ends, size = (*shape.start, *shape.end), (shape.radius, 0, 0)
            group = SEEN_GROUP if shape.seen else HOUSING_GROUP
            body.add_geom(name=shape.name, type=_CAPSULE, fromto=ends, size=size, rgba=_TONES[shape.tone], group=group)
    camera = robot.camera  # the site's x axis is the line of sight, y is left and z is up
    spec.body(camera.link).add_site(name="camera", pos=camera.position, euler=(0, camera.tilt, 0))
    _exclude_neighbours(spec, robot)


def _exclude_neighbours(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Let each shaped link overlap the nearest shaped link above it: their capsules meet at the joint between them."""
    links = {link.name: link for link in robot.links}
    for link in robot.links:
        if link.shapes and link.joint:
            above = links[link.joint.parent]
            while not above.shapes and above.joint:
                above = links[above.joint.parent]
            spec.add_exclude(bodyname1=above.name, bodyname2=link.name)


def _add_goal(spec: mujoco.MjSpec, goal: Goal) -> None:
    y, z, world = goal.width / 2 + goal.post_radius, goal.height + goal.post_radius, spec.worldbody
    for name, ends in zip(GOAL_FRAME, ((0, y, 0, 0, y, z), (0, -y, 0, 0, -y, z), (0, -y, z, 0, y, z)), strict=True):
        world.add_geom(name=name, type=_CAPSULE, fromto=ends, size=(goal.post_radius, 0, 0), rgba=_WHITE)
    x, thin = goal.depth / 2, _NET_HALF_THICKNESS
    panels = {
        "net_back": ((2 * x, 0, z / 2), (thin, y, z / 2)),
        "net_left": ((x, y, z / 2), (x, thin, z / 2)),
        "net_right": ((x, -y, z / 2), (x, thin, z / 2)),
        "net_roof": ((x, 0, z), (x, y, thin)),
    }
    for name, (position, size) in panels.items():  # overdamped, so that the ball drops dead
        world.add_geom(
            name=name, type=_BOX, pos=position, size=size, rgba=(1, 1, 1, 0.25), group=NET_GROUP, priority=3,
            solref=(0.01, 2.0),
        )  # fmt: skip
