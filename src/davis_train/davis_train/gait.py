"""The reward terms that every skill shares: follow the guide, step cleanly and spare the hardware."""

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, direction
from davis_core.robot import Robot
from davis_train.physics import STEP, Effort
from davis_train.skill import Guide, Metric
from davis_train.world import Terms, World

GROUNDED = 0.004  # m; a lower sole is on the ground
CYCLE = 0.52  # s for a step with each foot
FAIR_STRIDE = 0.7  # what `stride` pays a good walk on average, and so a robot that is right to stand
_SWING_SHARE, _SWING_HEIGHT = 0.43, 0.08  # of the cycle for each foot, and m
_STRIDE_TOLERANCE = 0.06  # m off those heights at which `stride` pays nothing
_SCUFF_HEIGHT = 0.03  # m; a lower foot should not be moving
_SHORTEST_SWING = 0.14  # s; quicker steps are a shuffle
_NARROWEST_STANCE = 0.15  # m
_LIMB_MARGIN = 0.02  # m
_LIMIT_MARGIN = 0.03  # rad
_CROUCH = 0.02  # m below the standing height
_POSTURE = {"hip_pitch": 0.05, "knee": 0.05, "ankle_pitch": 0.1, "waist_yaw": 3.0}  # other body joints weigh _STIFF
_STIFF = 1.5


def tick(phase: Array) -> Array:
    """Move the gait's clock, which counts cycles from 0 to 1, on by one step."""
    later = phase + STEP / CYCLE
    return later - jnp.floor(later)


def rhythm(phase: Array) -> Array:
    """Return the clock's hand. The left foot swings while its second value is positive."""
    return direction(jnp, 2 * np.pi * phase)


def terms(robot: Robot, height: float, before: World, after: World, guide: Guide, effort: Effort) -> Terms:
    """Return the terms of the step from `before` to `after`, for a robot that stands `height` tall at the pelvis."""
    velocity, joints, soles = after.velocity[:2], after.joints[robot.body], after.pose.sole_height
    grounded = soles < GROUNDED
    landing = grounded & (before.air_time > 0)
    foot_velocity = (after.pose.feet - before.pose.feet) / STEP
    foot_speed = jnp.linalg.norm(foot_velocity[:, :2], axis=1)
    threshold = np.cos(np.pi * _SWING_SHARE)
    lift = jnp.maximum(np.array([1, -1]) * rhythm(after.phase)[1] - threshold, 0) * _SWING_HEIGHT / (1 - threshold)
    to_limit = jnp.minimum(joints - robot.lower[robot.body], robot.upper[robot.body] - joints)
    return {
        "alive": jnp.ones(()),
        "velocity": jnp.exp(-_square(velocity - guide.velocity) / 0.25),
        "progress": jnp.clip((velocity * guide.velocity).sum() / (_square(guide.velocity) + 1e-6), -1, 1),
        "heading": (jnp.exp(-(guide.turn**2) / 0.15) + jnp.exp(-jnp.abs(guide.turn))) / 2,
        "stride": jnp.maximum(1 - jnp.abs(jnp.maximum(soles, 0) - lift).sum() / _STRIDE_TOLERANCE, -0.5),
        "stand": grounded.all() * jnp.exp(-(after.gyro[2] ** 2)),
        "clearance": (jnp.clip(_SCUFF_HEIGHT - soles, 0, _SCUFF_HEIGHT) * foot_speed).sum(),
        "slip": (foot_speed * grounded).sum(),
        "impact": _square(foot_velocity[:, 2] * landing),
        "short_step": (jnp.maximum(_SHORTEST_SWING - before.air_time, 0) * landing).sum(),
        "flight": ~grounded.any(),
        "tilt": _square(after.gravity[:2]),
        "height": (after.position[2] - height + _CROUCH) ** 2,
        "wobble": _square(after.gyro[:2]),
        "bounce": after.velocity[2] ** 2,
        "posture": (_posture_weights(robot) * (joints - robot.default[robot.body]) ** 2).sum(),
        "limits": jnp.maximum(_LIMIT_MARGIN - to_limit, 0).sum(),
        "limb_gap": jnp.maximum(_LIMB_MARGIN - effort.limb_gaps, 0).sum(),
        "action_rate": _square((after.target - before.target) / robot.action_scale),
        "torque": effort.torque_squared,
        "stance_width": jnp.maximum(_NARROWEST_STANCE - after.local(after.pose.feet[0] - after.pose.feet[1])[1], 0),
        "foot_flat": _square(after.pose.foot_axes[:, 2]),
    }


def metrics(before: World, after: World) -> dict[str, Metric]:
    """Return the mean time in s for which a foot swings, and its mean height in m meanwhile."""
    landed = before.air_time * (after.air_time == 0)
    return {
        "swing": Metric(landed.max(), landed.any()),
        "lift": Metric(after.pose.sole_height.max(), after.air_time.any()),
    }


def _posture_weights(robot: Robot) -> Array:
    names = robot.joint_names[robot.body]
    return np.array([next((weight for part, weight in _POSTURE.items() if part in name), _STIFF) for name in names])


def _square(vector: Array) -> Array:
    return (vector**2).sum()
