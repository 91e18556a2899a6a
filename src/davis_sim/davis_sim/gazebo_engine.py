"""Gazebo, with DART's physics and Ogre's depth camera, behind the engine interface."""

from pathlib import Path

import mujoco
import numpy as np

from davis_core import motor
from davis_core.arrays import unrotate
from davis_core.depth import DepthGeometry
from davis_core.link import Setpoint
from davis_core.robot import Robot
from davis_sim import dynamics, gazebo_process, mjcf, sdf, staging
from davis_sim.engine import STEP, SUBSTEPS, TICK, Stage, Truth, View
from davis_sim.gazebo_process import GazeboProcess
from davis_sim.gazebo_server import FRAME_TIMEOUT, Request

_STEPS_PER_FRAME = round(sdf.FRAME_PERIOD / STEP)
_POLL = 0.05  # s for which a starting server is given to show its first frame
_NOTHING, _ROBOT, _FOOT, _BALL, _POST = range(5)  # what a shape belongs to


class GazeboEngine:
    """The ground is rigid and flat. A trial whose world differs from the last one's starts a new server.

    A MuJoCo model that is never stepped mirrors Gazebo's poses, to tell the referee which shapes overlap.
    """

    frame_period = sdf.FRAME_PERIOD

    def __init__(self, robot: Robot, scene: Path | None = None) -> None:
        """Describe the world; `reset` starts it."""
        gazebo_process.require()
        self._robot, self._spec = robot, staging.describe(robot, scene)
        self._height = mjcf.standing_height(self._spec.compile(), robot)
        self._server: GazeboProcess | None = None
        self._steps = 0  # that the server has taken

    def reset(self, stage: Stage) -> Truth:
        """Begin a trial."""
        self._stage, self._curve, joints = stage, stage.draw.curve(self._robot), len(self._robot.joints)
        self.model, self.data = model, data = staging.compile_drawn(staging.furnish(self._spec, stage), stage)
        self._q, self._dq = data.qpos[7:][:joints], data.qvel[6:][:joints]
        self._ball, self._ball_motion = data.qpos[7 + joints :][:3], data.qvel[6 + joints :][:6]
        self._owners, self._shove = _owners(model), np.zeros(model.nv)
        self._imu_velocity = np.zeros(3)
        world, pose = sdf.write_world(model, stage.draw), staging.robot_pose(self._robot, stage, self._height)
        if self._server is None or self._server.world != world:
            self._start(world, pose)
        for _ in range(_STEPS_PER_FRAME - self._steps % _STEPS_PER_FRAME):  # so that the trial starts on an exposure
            self.move_ball(stage.start.ball)
            self._step(Request.HOLD, pose)
        return self._truth(np.zeros(joints), set())

    def advance(self, command: Setpoint, wrench: np.ndarray) -> Truth:
        """Run one tick."""
        drag = dynamics.rolling_force(np, self._stage.draw, self._ball[2], self._ball_motion)
        if wrench.any():  # it is given at the centre of mass, and Gazebo takes it at the origin
            pelvis = self.data.body(self._robot.links[0].name)
            wrench = np.append(wrench[:3], wrench[3:] + np.cross(pelvis.xipos - pelvis.xpos, wrench[:3]))
        touching: set[frozenset[int]] = set()
        for _ in range(SUBSTEPS):
            torque = motor.torque(np, self._curve, command.kp, command.kd, command.q - self._q, self._dq)
            shove, self._shove = self._shove, np.zeros_like(self._shove)
            self._step(Request.STEP, np.concatenate([wrench + shove[:6], drag, torque + shove[6:][: len(torque)]]))
            mujoco.mj_collision(self.model, self.data)
            touching.update(map(frozenset, self._owners[self.data.contact.geom].tolist()))
        return self._truth(torque, touching)

    def push(self, velocity: np.ndarray) -> None:
        """Give the robot, in the next step, the impulse that adds this velocity."""
        change = np.zeros(self.model.nv)
        change[:6] = velocity / STEP
        mujoco.mj_fwdPosition(self.model, self.data)
        mujoco.mj_mulM(self.model, self.data, self._shove, change)
        self._shove[3:6] = self._attitude @ self._shove[3:6]

    def move_ball(self, position: np.ndarray, lift: float = 0.0, speed: float = 0.0) -> None:
        """Put the ball somewhere else, in the next step."""
        assert self._server is not None
        self._server.tell(Request.BALL, (*position, self._stage.draw.ball_radius + lift, speed))

    def look(self) -> View:
        """Wait for the frame that Gazebo's camera is taking now."""
        assert self._server is not None
        image = self._server.ask(Request.LOOK, ((self._steps - 0.5) * STEP, FRAME_TIMEOUT))
        if not image:
            raise self._server.failure("sends no depth")
        geometry, camera = DepthGeometry(), self.data.site("camera")
        depth = np.frombuffer(image, np.float32).reshape(geometry.height, geometry.width).clip(min=0)
        return View(depth, *dynamics.camera_pose(np, self._stage.draw, camera.xpos, camera.xmat.reshape(3, 3)))

    def close(self) -> None:
        """End the server."""
        if self._server:
            self._server.close()
            self._server = None

    @property
    def _attitude(self) -> np.ndarray:
        return self.data.site("imu").xmat.reshape(3, 3)

    def _start(self, world: str, pose: np.ndarray) -> None:
        self.close()
        self._server, self._steps = GazeboProcess(world, self._robot), 0
        for _ in range(round(FRAME_TIMEOUT / _POLL)):  # the renderer starts in its own time
            self._step(Request.HOLD, pose)
            if self._server.ask(Request.LOOK, (0, _POLL)):
                return
        raise self._server.failure("sends no depth")

    def _step(self, request: Request, values: np.ndarray) -> None:
        assert self._server is not None
        state, data = np.frombuffer(self._server.ask(request, values.tolist())), self.data
        data.qpos[:], data.qvel[:] = state[: self.model.nq], state[self.model.nq :]
        data.qvel[3:6] = unrotate(np, data.qpos[3:7].tolist(), data.qvel[3:6].tolist())
        mujoco.mj_kinematics(self.model, data)
        self._steps += 1

    def _truth(self, torque: np.ndarray, touching: set[frozenset[int]]) -> Truth:
        pose, motion = self.data.qpos[:7].copy(), self.data.qvel[:6].copy()
        swing = np.empty(3)
        mujoco.mju_cross(swing, motion[3:], np.array(self._robot.description.imu_position))
        before, self._imu_velocity = self._imu_velocity, motion[:3] + self._attitude @ swing
        return Truth(
            position=pose[:3],
            quaternion=pose[3:],
            velocity=motion[:3],
            gyro=motion[3:],
            acceleration=((self._imu_velocity - before) / TICK - self.model.opt.gravity) @ self._attitude,
            q=self._q.copy(),
            dq=self._dq.copy(),
            torque=torque,
            ball=self._ball.copy(),
            ball_velocity=self._ball_motion[:3].copy(),
            touch={_BALL, _FOOT} in touching or {_BALL, _ROBOT} in touching,
            foot_touch={_BALL, _FOOT} in touching,
            foot_load=0.0,
            self_contact=any(pair <= {_ROBOT, _FOOT} for pair in touching),
            post_touch=any(_POST in pair and _NOTHING not in pair for pair in touching),
        )


def _owners(model: mujoco.MjModel) -> np.ndarray:
    """Return what each shape belongs to."""
    bodies = model.geom_bodyid
    owners = np.where(model.body_rootid[bodies] == model.joint("root").bodyid[0], _ROBOT, _NOTHING)
    owners[np.isin(bodies, [model.geom(f"{side}_foot").bodyid for side in mjcf.SIDES])] = _FOOT
    owners[model.geom("ball").id] = _BALL
    if (post := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, staging.POST)) >= 0:
        owners[post] = _POST
    return owners
