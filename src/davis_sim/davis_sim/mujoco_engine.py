"""MuJoCo's C engine, with its full solver and its own ray caster, behind the engine interface."""

import math
from pathlib import Path

import mujoco
import numpy as np

from davis_core import motor
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.link import Setpoint
from davis_core.robot import Robot
from davis_sim import dynamics, mjcf, staging
from davis_sim.engine import SIGHT, SUBSTEPS, Stage, Truth, View

BUMP_WAVELENGTH = 0.8  # m
_SOLID, _ON_FLOOR = 1, 2  # collision bits; each body with a patch of ground has one more
_SEEN = (np.arange(mujoco.mjNGROUP) == mjcf.SEEN_GROUP).astype(np.uint8)
_FOUND, _FORCE, _NET_FORCE = 1, 2, 3  # a contact sensor's data fields, and its reduction
_GEOM, _BODY, _SUBTREE = mujoco.mjtObj.mjOBJ_GEOM, mujoco.mjtObj.mjOBJ_BODY, mujoco.mjtObj.mjOBJ_XBODY


class MujocoEngine:
    """Each trial compiles a model of its own, which takes a few milliseconds.

    Uneven ground is a smooth egg-crate. Each foot and the ball stands on its own plane, kept tangent to that surface:
    a height field would give a sole one contact point where a plane gives it four.
    """

    frame_period = 1 / DEPTH_RATE

    def __init__(self, robot: Robot, scene: Path | None = None) -> None:
        """Describe the world; `reset` builds it."""
        self._robot = robot
        self._spec = spec = staging.describe(robot, scene)
        feet = [spec.geom(f"{side}_foot").parent.name for side in mjcf.SIDES]
        self._grounded = (*feet, "ball")
        _add_patches(spec, self._grounded)
        _add_sensors(spec, robot.links[0].name, feet)
        self._height = mjcf.standing_height(spec.compile(), robot)

    def reset(self, stage: Stage) -> Truth:
        """Begin a trial."""
        self._stage, draw, start, joints = stage, stage.draw, stage.start, len(self._robot.joints)
        self.model, self.data = model, data = self._compile(stage)
        self._q, self._dq, self._torque = data.qpos[7:][:joints], data.qvel[6:][:joints], data.qfrc_applied[6:][:joints]
        self._ball, self._ball_motion = data.qpos[7 + joints :][:3], data.qvel[6 + joints :][:6]
        self._ball_force, self._wrench = data.qfrc_applied[6 + joints :][:2], data.body("pelvis").xfrc_applied
        self._camera, self._curve = data.site("camera"), draw.curve(self._robot)
        self._patches = [(data.body(name).xpos, model.body(f"{name}_ground").mocapid[0]) for name in self._grounded]
        self._rays = _rays(draw.camera_intrinsics)

        data.qpos[: 7 + joints] = staging.robot_pose(self._robot, stage, self._height + draw.unevenness / 2)
        self.move_ball(start.ball)
        self._lay_ground()
        mujoco.mj_forward(model, data)
        return self._truth(data.sensordata.copy())

    def advance(self, command: Setpoint, wrench: np.ndarray) -> Truth:
        """Run one tick."""
        draw, data, height = self._stage.draw, self.data, self._ball[2]
        if draw.unevenness:
            self._lay_ground()
            height -= data.mocap_pos[self._patches[-1][1], 2]
        self._wrench[:] = wrench
        self._ball_force[:] = dynamics.rolling_force(np, draw, height, self._ball_motion)
        sensed = np.zeros_like(data.sensordata)
        for _ in range(SUBSTEPS):
            self._torque[:] = motor.torque(np, self._curve, command.kp, command.kd, command.q - self._q, self._dq)
            mujoco.mj_step(self.model, data)
            sensed = np.maximum(sensed, np.abs(data.sensordata))
        return self._truth(sensed)

    def push(self, velocity: np.ndarray) -> None:
        """Add to the robot's velocity."""
        self.data.qvel[:6] += velocity

    def move_ball(self, position: np.ndarray, lift: float = 0.0, speed: float = 0.0) -> None:
        """Put the ball somewhere else."""
        self._ball[:] = (*position, self._stage.draw.ball_radius + self._ground(*position)[0] + lift)
        self._ball_motion[:] = (speed, 0, 0, 0, 0, 0)
        mujoco.mj_kinematics(self.model, self.data)

    def look(self) -> View:
        """Cast one ray for each pixel from the left imager."""
        mujoco.mj_kinematics(self.model, self.data)
        origin, rotation = dynamics.camera_pose(
            np, self._stage.draw, self._camera.xpos, self._camera.xmat.reshape(3, 3)
        )
        rays = (self._rays @ rotation.T).ravel()  # not of unit length, so that MuJoCo's distance is the depth
        depth = np.empty(self._rays.shape[:2])
        hit = np.empty(depth.size, np.int32)
        mujoco.mj_multiRay(
            self.model, self.data, origin, rays, _SEEN, True, -1, hit, depth.ravel(), None, depth.size, SIGHT
        )
        depth[depth < 0] = np.inf
        return View(depth.astype(np.float32), origin, rotation)

    def close(self) -> None:
        """Do nothing: the model is plain memory."""

    def _compile(self, stage: Stage) -> tuple[mujoco.MjModel, mujoco.MjData]:
        spec = staging.furnish(self._spec, stage)
        if stage.post:
            _add_contact_sensor(spec, (_GEOM, staging.POST), (_SUBTREE, self._robot.links[0].name))
            _add_contact_sensor(spec, (_GEOM, staging.POST), (_GEOM, "ball"))
        model, data = staging.compile_drawn(spec, stage)
        floor = model.geom("floor")
        for name in self._grounded:
            patch = model.geom(f"{name}_ground")
            patch.friction, patch.solref, patch.priority = floor.friction, floor.solref, floor.priority
        return model, data

    def _ground(self, x: float, y: float) -> tuple[float, float, float]:
        """Return the ground's height, and its rise per metre along x and y."""
        wave, amplitude = 2 * math.pi / BUMP_WAVELENGTH, self._stage.draw.unevenness / 2
        u, v = wave * (x - self._stage.bumps[0]), wave * (y - self._stage.bumps[1])
        along, across = amplitude * math.sin(u), amplitude * math.cos(u)
        return along * math.sin(v), wave * across * math.sin(v), wave * along * math.cos(v)

    def _lay_ground(self) -> None:
        for position, patch in self._patches:
            x, y, _ = position.tolist()
            height, rise_x, rise_y = self._ground(x, y)
            self.data.mocap_pos[patch] = x, y, height
            self.data.mocap_quat[patch] = 1, rise_y / 2, -rise_x / 2, 0  # small angles; MuJoCo normalises it

    def _truth(self, sensed: np.ndarray) -> Truth:
        pose, motion, count = self.data.qpos.copy(), self.data.qvel.copy(), len(self._q)
        touch, own, left_touch, _, _, left_load, right_touch, _, _, right_load, *post = sensed[3:].tolist()
        return Truth(
            position=pose[:3],
            quaternion=pose[3:7],
            velocity=motion[:3],
            gyro=motion[3:6],
            acceleration=self.data.sensordata[:3].copy(),
            q=pose[7 : 7 + count],
            dq=motion[6 : 6 + count],
            torque=self._torque.copy(),
            ball=pose[7 + count : 10 + count],
            ball_velocity=motion[6 + count : 9 + count],
            touch=touch > 0,
            foot_touch=left_touch + right_touch > 0,
            foot_load=max(left_load, right_load),
            self_contact=own > 0,
            post_touch=any(post),
        )


def _rays(intrinsics_error: np.ndarray) -> np.ndarray:
    """Return the true rays of a camera whose focal length and centre are off by so many pixels."""
    geometry = DepthGeometry()
    rays = geometry.rays()
    rays[..., 1:] = (rays[..., 1:] * geometry.focal + intrinsics_error[1:]) / (geometry.focal + intrinsics_error[0])
    return rays


def _add_patches(spec: mujoco.MjSpec, bodies: tuple[str, ...]) -> None:
    """Give these bodies a plane each, in place of the floor on which everything else lands."""
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _SOLID | _ON_FLOOR, _SOLID
    spec.geom("floor").contype, spec.geom("floor").conaffinity = 0, _ON_FLOOR
    for index, name in enumerate(bodies, 1):
        bit = _ON_FLOOR << index
        spec.worldbody.add_body(name=f"{name}_ground", mocap=True).add_geom(
            name=f"{name}_ground",
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            size=(0, 0, 1),
            contype=0,
            conaffinity=bit,
            group=mujoco.mjNGROUP - 1,
        )
        for geom in spec.body(name).geoms:
            geom.contype = _SOLID | bit


def _add_sensors(spec: mujoco.MjSpec, root: str, feet: list[str]) -> None:
    """Add the sensors in the order in which `_truth` reads them."""
    spec.add_sensor(type=mujoco.mjtSensor.mjSENS_ACCELEROMETER, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="imu")
    _add_contact_sensor(spec, (_SUBTREE, root), (_GEOM, "ball"))
    _add_contact_sensor(spec, (_SUBTREE, root), (_SUBTREE, root))
    for foot in feet:
        _add_contact_sensor(spec, (_BODY, foot), (_GEOM, "ball"))
        _add_contact_sensor(spec, (_BODY, foot), (_GEOM, f"{foot}_ground"), _FORCE)


def _add_contact_sensor(
    spec: mujoco.MjSpec, one: tuple[mujoco.mjtObj, str], other: tuple[mujoco.mjtObj, str], data: int = _FOUND
) -> None:
    spec.add_sensor(
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=one[0],
        objname=one[1],
        reftype=other[0],
        refname=other[1],
        intprm=(data, _NET_FORCE if data == _FORCE else 0, 1),
    )
