"""One world's physics on MJX, with an explicit list of the contacts that matter."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
from mujoco import mjx

from davis_core import motor
from davis_core.arrays import Array
from davis_core.observation import POLICY_RATE
from davis_core.pitch import Pitch
from davis_core.robot import Robot
from davis_sim import dynamics, mjcf
from davis_sim.conditions import Draw

STEP = 1 / POLICY_RATE  # s
SUBSTEPS = 4
GRAVITY = 9.81  # m/s^2
_SOLVER_ROUNDS = 3  # with fewer, the grass grips a struck ball: two send it 5 degrees astray, and one slows it by 30 %
_SOLES = [[f"{side}_sole_{edge}" for edge in ("outer", "inner")] for side in mjcf.SIDES]
_LIMB_PAIRS = [
    *[(f"left_{part}", f"right_{part}") for part in ("foot", "shin", "thigh")],
    ("left_foot", "right_shin"),
    ("right_foot", "left_shin"),
    *[(f"{side}_hand", f"{side}_{part}") for side in mjcf.SIDES for part in ("thigh", "hip")],
    *[(f"{side}_forearm", "torso") for side in mjcf.SIDES],
]


class Motion(NamedTuple):
    """All that is carried from step to step; see `davis_sim.mjcf` for the order."""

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
        self.source = model = _with_pairs(mjcf.build(robot, pitch, STEP / SUBSTEPS), pitch, solid_goal).compile()
        self.standing_height = mjcf.standing_height(model, robot)
        self._model, self._data = (
            make(model, device=jax.local_devices()[0], impl="jax") for make in (mjx.put_model, mjx.make_data)
        )
        self._ball, self._camera = model.geom("ball").id, model.site("camera").id
        self._feet = np.array([model.geom(f"{side}_foot").id for side in mjcf.SIDES])
        self.soles = np.array([[model.geom(name).id for name in foot] for foot in _SOLES])
        self._is_limb = np.isin(model.geom_bodyid, [model.body(link.name).id for link in robot.links])
        capsule = model.geom_type == mujoco.mjtGeom.mjGEOM_CAPSULE
        self._seen = np.setdiff1d(np.flatnonzero(capsule & (model.geom_group == mjcf.SEEN_GROUP)), self.soles)
        self.hands = np.searchsorted(self._seen, [model.geom(f"{side}_hand").id for side in mjcf.SIDES])  # in `centres`
        self.radii, self.half_lengths = model.geom_size[self._seen, :2].T

    def advance(self, motion: Motion, draw: Draw, bumps: Array, before: Array, target: Array) -> tuple[Motion, Effort]:
        """Run one control step, in which the motors switch from the targets `before` once the new ones arrive."""
        robot, model, curve = self.robot, self._drawn(draw, bumps), draw.curve(self.robot)
        kp, kd, joints = robot.kp * draw.kp, robot.kd * draw.kd, len(robot.joints)

        def substep(motion: Motion, index: Array) -> tuple[Motion, Effort]:
            qpos, qvel, warm_start = motion
            late = jnp.clip(draw.command_latency * SUBSTEPS / STEP - index, 0, 1)
            error = target + late * (before - target) - qpos[7 : 7 + joints] - draw.joint_offset
            torque = motor.torque(jnp, curve, kp, kd, error, qvel[6 : 6 + joints])
            rolling = dynamics.rolling_force(jnp, draw, qpos[-5], qvel[-6:-3])
            force = jnp.concatenate([jnp.zeros(6), torque, rolling, jnp.zeros(4)])
            data = self._step(model, self._data.replace(qpos=qpos, qvel=qvel, qfrc_applied=force), warm_start)
            contact = data._impl.contact
            limbs = jnp.asarray(self._is_limb)[contact.geom]
            touched = ((contact.geom == self._ball).any(1) & limbs.any(1) & (contact.dist < 0)).any()
            effort = Effort(touched, (torque**2).sum(), jnp.where(limbs.all(1), contact.dist, 1.0))
            return Motion(data.qpos, data.qvel, data.qacc), effort

        with jax.default_matmul_precision("highest"):
            motion, efforts = jax.lax.scan(substep, motion, np.arange(SUBSTEPS))
        return motion, Effort(efforts.touched_ball.any(), efforts.torque_squared.mean(), efforts.limb_gaps[-1])

    def pose(self, qpos: Array, draw: Draw, bumps: Array) -> Pose:
        """Run the forward kinematics."""
        data = mjx.kinematics(self._model, self._data.replace(qpos=qpos))
        camera = dynamics.camera_pose(jnp, draw, data.site_xpos[self._camera], data.site_xmat[self._camera])
        radius, half_length = self.source.geom_size[self.soles[0, 0], :2]
        lowest = data.geom_xpos[self.soles, 2] - half_length * jnp.abs(data.geom_xmat[self.soles, 2, 2])
        return Pose(
            data.site_xpos[self._camera],
            *camera,
            centres=data.geom_xpos[self._seen],
            axes=data.geom_xmat[self._seen, :, 2],
            feet=data.geom_xpos[self._feet],
            foot_axes=data.geom_xmat[self._feet, :, 2],
            sole_height=lowest.min(1) - radius - bumps,
        )

    def _step(self, model: mjx.Model, data: mjx.Data, acceleration: Array) -> mjx.Data:
        """Integrate once, solving MuJoCo's own contact problem by rounds of an active-set method.

        One round takes one factorisation, where one iteration of MJX's solver takes two and a line search, and it
        lands nearer to the converged answer.
        """
        data = mjx.fwd_acceleration(model, mjx.fwd_velocity(model, mjx.fwd_position(model, data)))
        jacobian, stiffness, reference = data._impl.efc_J, data._impl.efc_D, data._impl.efc_aref
        inertia, active = mjx.full_m(model, data), (jacobian @ acceleration < reference) | (reference > 0)
        for _ in range(_SOLVER_ROUNDS):
            weighted = jacobian.T * (stiffness * active)
            factor = jax.lax.linalg.cholesky(inertia + weighted @ jacobian, symmetrize_input=False)
            acceleration = jax.scipy.linalg.cho_solve((factor, True), data.qfrc_smooth + weighted @ reference)
            active = jacobian @ acceleration < reference
        return mjx.euler(model, data.replace(qacc=acceleration))

    def _drawn(self, draw: Draw, bumps: Array) -> mjx.Model:
        """Apply a draw. A slope is gravity leaning over level ground, and a bump is a thicker sole."""
        source = self.source
        fields = dynamics.model_fields(jnp, source, draw)
        fields["geom_size"] = fields["geom_size"].at[self.soles, 0].add(bumps[:, None])
        geoms = np.stack([source.pair_geom1, source.pair_geom2])
        leader = np.choose(source.geom_priority[geoms].argmax(0), geoms)  # as MuJoCo mixes unlisted pairs
        fields["pair_solref"] = fields.pop("geom_solref")[leader]
        fields["pair_friction"] = fields.pop("geom_friction")[leader][:, np.array([0, 0, 1, 2, 2])]
        return self._model.tree_replace(fields | {"opt.gravity": GRAVITY * down(draw)})


def down(draw: Draw) -> Array:
    """Return the direction of gravity in the ground's frame."""
    return -jnp.append(draw.slope, 1.0) * jax.lax.rsqrt(1 + (draw.slope**2).sum())


def _with_pairs(spec: mujoco.MjSpec, pitch: Pitch, solid_goal: bool) -> mujoco.MjSpec:
    """Swap all-against-all collision for a list."""
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP
    spec.worldbody.add_geom(  # a plane costs a fraction of the net's boxes
        name="backstop", type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), pos=(pitch.goal.depth, 0, 0),
        zaxis=(-1, 0, 0), priority=spec.geom("net_back").priority, solref=spec.geom("net_back").solref,
    )  # fmt: skip
    for geom in spec.geoms:
        geom.contype = geom.conaffinity = 0
    gripping = [("floor", name) for name in ("ball", *_SOLES[0], *_SOLES[1])]
    gripping += [("ball", name) for name in ("left_foot", "right_foot", *_SOLES[0], *_SOLES[1])]
    goal = ("backstop", *mjcf.GOAL_FRAME) if solid_goal else ()
    slippery = [("ball", name) for name in ("left_shin", "right_shin", *goal)] + _LIMB_PAIRS
    for pairs, dimensions in ((gripping, 3), (slippery, 1)):
        for first, second in pairs:
            spec.add_pair(geomname1=first, geomname2=second, condim=dimensions)
    return spec
