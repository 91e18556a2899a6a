"""Banks of moments: taken from a skill's play or from clips, and laid at the start of another episode."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import mujoco
import numpy as np

from davis_core.arrays import Array, heading, unturn
from davis_core.starts import Start
from davis_train.world import Bank, World

SIZE = 1024
_KICKING_DISTANCE, _KICKING_TIME = 0.35, 0.5  # m from a foot to the ball, or s since it was touched


def empty_bank(model: mujoco.MjModel) -> Bank:
    """Return a bank for a recipe that never draws on one."""
    return Bank(*(np.zeros((SIZE, width), np.float32) for width in (model.nq, model.nv, model.nv - 12)))


def take(worlds: World) -> Bank:
    """Take a bank from the worlds as they are, up to half of it from those that are kicking."""
    qpos, qvel, _ = worlds.motion
    to_ball = np.linalg.norm(worlds.pose.feet - qpos[:, None, -7:-4], axis=-1).min(1)
    kicking = (to_ball < _KICKING_DISTANCE) | (worlds.since_touch < _KICKING_TIME)
    kicks = np.flatnonzero(kicking)
    rows = np.resize(np.concatenate([kicks[: SIZE // 2], np.flatnonzero(~kicking), kicks[SIZE // 2 :]]), SIZE)
    return Bank(qpos[rows], qvel[rows], worlds.target[rows])


def mix(banks: Sequence[Bank]) -> Bank:
    """Draw evenly on several banks of any size."""

    def share(rows: np.ndarray) -> np.ndarray:
        return rows[np.linspace(0, len(rows) - 1, -(-SIZE // len(banks))).astype(int)]

    return jax.tree.map(lambda *parts: np.concatenate([share(rows) for rows in parts])[:SIZE], *banks)


def lay(bank: Bank, share: Array, start: Start) -> Bank:
    """Return the moment `share` of the way through a bank, moved and turned, ball and all, to a start."""
    qpos, qvel, target = (jnp.asarray(rows)[(share * len(rows)).astype(int)] for rows in bank)
    turn = start.yaw - heading(jnp, qpos[3:7])
    origin, place = qpos[:3] * np.array([1, 1, 0]), jnp.append(start.robot, 0)
    pelvis, ball = place + unturn(jnp, -turn, jnp.stack([qpos[:3], qpos[-7:-4]]) - origin)
    (w, x, y, z), cos, sin = qpos[3:7], jnp.cos(turn / 2), jnp.sin(turn / 2)
    attitude = jnp.array([cos * w - sin * z, cos * x - sin * y, cos * y + sin * x, cos * z + sin * w])
    velocity, ball_velocity = unturn(jnp, -turn, jnp.stack([qvel[:3], qvel[-6:-3]]))
    qvel = jnp.concatenate([velocity, qvel[3:-6], ball_velocity, jnp.zeros(3)])
    return Bank(jnp.concatenate([pelvis, attitude, qpos[7:-7], ball, qpos[-4:]]), qvel, target)
