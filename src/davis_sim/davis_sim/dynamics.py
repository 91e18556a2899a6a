"""How a trial's draw changes the physics, for MuJoCo's C engine and for the trainer alike."""

import mujoco
import numpy as np

from davis_core.arrays import Array, Namespace
from davis_sim.conditions import Draw

BALL_FRICTION = 0.55
SHELL_INERTIA = 2 / 3  # of m r^2
_BALL_FREQUENCY = 150.0  # rad/s; a contact lasts about 20 ms, which a 5 ms step still resolves
_RESTITUTIONS, _DAMPING_RATIOS = np.array([0.35, 0.5, 0.6, 0.7]), np.array([0.42, 0.25, 0.18, 0.13])  # from drop tests
_CREEP = 0.01  # m/s; below this, drag fades out so that it cannot reverse the ball


def model_fields(xp: Namespace, model: mujoco.MjModel, draw: Draw) -> dict[str, Array]:
    """Return new values, by MjModel field, for a model that no draw has changed yet."""
    ball, floor = model.geom("ball"), model.geom("floor").id
    ball_body, torso = model.body("ball").id, model.geom("torso").bodyid[0]

    def with_rows(field: str, rows: dict[int, Array]) -> Array:
        values = getattr(model, field)
        index = np.arange(len(values)).reshape(-1, *[1] * (values.ndim - 1))
        for row, value in rows.items():
            values = xp.where(index == row, value, values)
        return values

    first = np.array([1.0, 0, 0])
    rows = {
        "body_mass": {ball_body: draw.ball_mass, torso: model.body_mass[torso] + draw.torso_mass},
        "body_ipos": {torso: model.body_ipos[torso] + draw.torso_com},
        "body_inertia": {ball_body: SHELL_INERTIA * draw.ball_mass * draw.ball_radius**2},
        "geom_size": {ball.id: draw.ball_radius * first},
        "geom_friction": {ball.id: BALL_FRICTION * first, floor: draw.friction * first},
        "geom_solref": {ball.id: ball_solref(xp, draw), floor: ground_solref(xp, draw)},
    }
    return {field: with_rows(field, changes) for field, changes in rows.items()}


def ball_solref(xp: Namespace, draw: Draw) -> Array:
    """Return the contact stiffness and damping, as MuJoCo's negative solref, that give the drawn restitution."""
    ratio = xp.interp(draw.restitution, _RESTITUTIONS, _DAMPING_RATIOS)
    return -xp.stack([xp.asarray(_BALL_FREQUENCY**2), 2 * ratio * _BALL_FREQUENCY])


def ground_solref(xp: Namespace, draw: Draw) -> Array:
    """Return the critically damped contact of a foot on the drawn ground."""
    return xp.stack([draw.ground_softness, xp.ones(())])


def rolling_force(xp: Namespace, draw: Draw, height: Array, velocity: Array) -> Array:
    """Return the level force (2,) by which grass slows a ball whose centre is `height` above it."""
    level = velocity[:2]
    speed = xp.maximum(xp.sqrt(level[0] ** 2 + level[1] ** 2), _CREEP)
    grounded = height < draw.ball_radius + 0.005
    return -(1 + SHELL_INERTIA) * draw.ball_mass * draw.rolling_drag * grounded * level / speed


def camera_pose(xp: Namespace, draw: Draw, position: Array, rotation: Array) -> tuple[Array, Array]:
    """Add the mounting error to the camera site's world position and rotation matrix."""
    x, y, z = draw.camera_rotation / 2
    cross = xp.stack([xp.stack([0 * x, -z, y]), xp.stack([z, 0 * x, -x]), xp.stack([-y, x, 0 * x])])
    error = np.eye(3) + 2 * (cross + _product(cross, cross)) / (1 + x * x + y * y + z * z)  # Cayley's rotation
    return position + (rotation * draw.camera_position).sum(-1), _product(rotation, error)


def _product(left: Array, right: Array) -> Array:
    """Multiply matrices without `@`, which a GPU would round to 10 bits."""
    return (left[:, :, None] * right[None]).sum(1)
