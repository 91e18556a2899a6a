"""Turns a trial's stage into a MuJoCo model. MuJoCo steps that model; Gazebo's world is written from it."""

import math
from pathlib import Path

import mujoco
import numpy as np

from davis_core.pitch import load_pitch
from davis_core.robot import Robot
from davis_sim import dynamics, mjcf
from davis_sim.engine import STEP, Stage
from davis_sim.scene import load_scene

POST = "post"
_POST_TONE = (0.75, 0.2, 0.2, 1)


def describe(robot: Robot, scene: Path | None) -> mujoco.MjSpec:
    """Return what every trial has: the robot, the ball, the goal and the user's scene."""
    spec = mjcf.build(robot, load_pitch(), STEP)
    if scene:
        spec.attach(load_scene(scene), prefix="scene/", frame=spec.worldbody.add_frame())
    return spec


def furnish(spec: mujoco.MjSpec, stage: Stage) -> mujoco.MjSpec:
    """Return a copy with what one trial adds."""
    spec = spec.copy()
    spec.option.gravity = stage.gravity
    spec.geom("ball").size[0] = stage.draw.ball_radius  # its bounding volumes are made on compiling
    if stage.scenery:
        mjcf.add_scenery(spec, stage.scenery)
    if post := stage.post:
        ends, size = (post.x, post.y, 0, post.x, post.y, post.height - post.radius), (post.radius, 0, 0)
        spec.worldbody.add_geom(name=POST, type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=ends, size=size, rgba=_POST_TONE)
    return spec


def compile_drawn(spec: mujoco.MjSpec, stage: Stage) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Compile a furnished model, with the masses and surfaces that were drawn."""
    model = spec.compile()
    for field, values in dynamics.model_fields(np, model, stage.draw).items():
        getattr(model, field)[:] = values
    data = mujoco.MjData(model)
    mujoco.mj_setConst(model, data)
    mujoco.mj_resetData(model, data)
    return model, data


def robot_pose(robot: Robot, stage: Stage, height: float) -> np.ndarray:
    """Return the robot's part of `qpos` at the start, given the pelvis's height when it stands."""
    half = stage.start.yaw / 2
    return np.array([*stage.start.robot, height + stage.lift, math.cos(half), 0, 0, math.sin(half), *robot.default])
