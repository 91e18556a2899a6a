"""One world's physics: MuJoCo's equations in JAX, for an explicit list of the contacts that matter."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from davis_core import motor
from davis_core.arrays import Array
from davis_core.observation import POLICY_RATE
from davis_core.pitch import Pitch
from davis_core.robot import Robot
from davis_sim import dynamics, mjcf
from davis_sim.conditions import Draw
from davis_train import contacts, solver
from davis_train.contacts import Contacts
from davis_train.matrices import apply, product
from davis_train.mechanics import Mechanics, integrate

STEP = 1 / POLICY_RATE  # s
SUBSTEPS = 4
GRAVITY = 9.81  # m/s^2
_MOST_GRIPS, _MOST_SLIPS = 10, 4  # contacts that push at once, with friction and without; flat feet and a ball make 9
_SOLES = [[f"{side}_sole_{edge}" for edge in ("outer", "inner")] for side in mjcf.SIDES]
_LIMB_PAIRS = [
    *[(f"left_{part}", f"right_{part}") for part in ("foot", "shin", "thigh")],
    ("left_foot", "right_shin"),
    ("right_foot", "left_shin"),
    *[(f"{side}_hand", f"{side}_{part}") for side in mjcf.SIDES for part in ("thigh", "hip")],
    *[(f"{side}_forearm", "torso") for side in mjcf.SIDES],
]


class Motion(NamedTuple):
    """All that is carried from step to step, in `davis_sim.mjcf`'s order. The ball spins about the world's axes."""

    qpos: Array
    qvel: Array
    warm_start: Array


class Pose(NamedTuple):
    """Where things are, in the world's frame."""

    mount: Array  # where the camera would be without its mounting error
    camera: Array
    camera_axes: Array
    centres: Array  # of the capsules that the camera can see
    axes: Array
    feet: Array
    foot_axes: Array
    sole_height: Array  # m between each foot's lowest point and the ground


class Effort(NamedTuple):
    """What happened during a control step."""

    touched_ball: Array
    torque_squared: Array  # (N m)^2, summed over joints
    limb_gaps: Array  # m between the limbs that can meet


class Physics:
    """Steps the generated model under a trial's draw."""

    def __init__(self, robot: Robot, pitch: Pitch, solid_goal: bool) -> None:
        """Compile the model."""
        self.robot = robot
        self.source = model = _with_backstop(mjcf.build(robot, pitch, STEP / SUBSTEPS), pitch).compile()
        self.standing_height = mjcf.standing_height(model, robot)
        self._feet = np.array([model.geom(f"{side}_foot").id for side in mjcf.SIDES])
        self._mechanics = Mechanics(model, model.geom_bodyid[self._feet])
        soles = [*_SOLES[0], *_SOLES[1]]
        gripping = [("floor", name) for name in ("ball", *soles)]
        gripping += [("ball", name) for name in ("left_foot", "right_foot", *soles)]
        goal = ("backstop", *mjcf.GOAL_FRAME) if solid_goal else ()
        slippery = _LIMB_PAIRS + [(name, "ball") for name in ("left_shin", "right_shin", *goal)]
        self._gripping = Contacts(model, self._mechanics, gripping, _MOST_GRIPS, rough=True)
        self._slippery = Contacts(model, self._mechanics, slippery, _MOST_SLIPS, rough=False)
        geoms = np.hstack([self._gripping.geoms, self._slippery.geoms])
        self._is_touch = (geoms == model.geom("ball").id).any(0) & (model.geom_bodyid[geoms] > 0).all(0)
        self.soles = np.array([[model.geom(name).id for name in foot] for foot in _SOLES])
        capsule = model.geom_type == mujoco.mjtGeom.mjGEOM_CAPSULE
        self._seen = np.setdiff1d(np.flatnonzero(capsule & (model.geom_group == mjcf.SEEN_GROUP)), self.soles)
        self.hands = np.searchsorted(self._seen, [model.geom(f"{side}_hand").id for side in mjcf.SIDES])  # in `centres`
        self.radii, self.half_lengths = model.geom_size[self._seen, :2].T

    def advance(self, motion: Motion, draw: Draw, bumps: Array, before: Array, target: Array) -> tuple[Motion, Effort]:
        """Run one control step, in which the motors switch from the targets `before` once the new ones arrive.

        A slope is gravity leaning over level ground, and a bump is a thicker sole.
        """
        robot, mechanics, fields = self.robot, self._mechanics, dynamics.model_fields(jnp, self.source, draw)
        sizes, gravity = fields["geom_size"].at[self.soles, 0].add(bumps[:, None]), GRAVITY * down(draw)
        moments = mechanics.moments(fields["body_mass"], fields["body_ipos"], fields["body_inertia"])
        kp, kd, curve, order = robot.kp * draw.kp, robot.kd * draw.kd, draw.curve(robot), mechanics.order

        def substep(motion: Motion, index: Array) -> tuple[Motion, Effort]:
            qpos, qvel, last = motion
            late = jnp.clip(draw.command_latency * SUBSTEPS / STEP - index, 0, 1)
            error = target + late * (before - target) - qpos[7:-7] - draw.joint_offset
            torque = motor.torque(jnp, curve, kp, kd, error, qvel[6:-6])
            rolling = dynamics.rolling_force(jnp, draw, qpos[-5], qvel[-6:-3])
            frames = mechanics.frames(qpos)
            axes, speeds = mechanics.freedoms(frames), qvel[order]
            stops, rebound = contacts.limits(self.source, qpos, qvel, last)
            force = (rebound + jnp.concatenate([jnp.zeros(6), torque, rolling, jnp.zeros(4)]))[order]
            grips, slips = self._gripping.find(qpos, frames, sizes), self._slippery.find(qpos, frames, sizes)
            gripping = self._gripping.rows(grips, qpos, speeds, axes, fields)
            slippery = self._slippery.rows(slips, qpos, speeds, axes, fields)
            system = mechanics.dynamics(frames, moments, axes, speeds, gravity, stops[order], force)
            system += slippery.system(slippery.guess(last[order]))  # without friction, the guess needs no rounds
            acceleration = solver.accelerate(system, gripping, last[order])[np.argsort(order)]
            qvel += STEP / SUBSTEPS * acceleration
            touched = (self._is_touch & (jnp.append(grips.gap, slips.gap) < 0)).any()
            effort = Effort(touched, (torque**2).sum(), slips.gap[: len(_LIMB_PAIRS)])
            return Motion(integrate(qpos, qvel, STEP / SUBSTEPS), qvel, acceleration), effort

        with jax.default_matmul_precision("highest"):
            motion, efforts = jax.lax.scan(substep, motion, np.arange(SUBSTEPS))
        return motion, Effort(efforts.touched_ball.any(), efforts.torque_squared.mean(), efforts.limb_gaps[-1])

    def pose(self, qpos: Array, draw: Draw, bumps: Array) -> Pose:
        """Run the forward kinematics."""
        model, frames, site = self.source, self._mechanics.frames(qpos), self.source.site("camera")
        centres, axes = contacts.place(model, self._mechanics, np.arange(model.ngeom), qpos, frames)
        head, tilt = frames[site.bodyid[0], :3], Rotation.from_quat(site.quat, scalar_first=True).as_matrix()
        mount = qpos[:3] + apply(head, np.append(site.pos, 1))
        radius, half_length = model.geom_size[self.soles[0, 0], :2]
        lowest = centres[self.soles, 2] - half_length * jnp.abs(axes[self.soles, 2])
        return Pose(
            mount,
            *dynamics.camera_pose(jnp, draw, mount, product(head[:, :3], tilt)),
            centres=centres[self._seen],
            axes=axes[self._seen],
            feet=centres[self._feet],
            foot_axes=axes[self._feet],
            sole_height=lowest.min(1) - radius - bumps,
        )


def down(draw: Draw) -> Array:
    """Return the direction of gravity in the ground's frame."""
    return -jnp.append(draw.slope, 1.0) * jax.lax.rsqrt(1 + (draw.slope**2).sum())


def _with_backstop(spec: mujoco.MjSpec, pitch: Pitch) -> mujoco.MjSpec:
    """Add a plane to stand for the net's boxes."""
    spec.worldbody.add_geom(
        name="backstop", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), pos=(pitch.goal.depth, 0, 0),
        zaxis=(-1, 0, 0), priority=spec.geom("net_back").priority, solref=spec.geom("net_back").solref,
    )  # fmt: skip
    return spec
