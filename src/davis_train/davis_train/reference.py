"""Puts clips on this robot's body: standing on the ground, at the policy's rate, with velocities."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from davis_core.errors import DavisError
from davis_train.clips import Clip
from davis_train.physics import STEP, Physics
from davis_train.world import Bank

MAX_FRAMES = 500_000  # nearly three hours
_STILL = 1.0  # rad/s; frames at either end in which no joint is faster are cut


class Reference(NamedTuple):
    """Every frame of the clips."""

    moments: Bank
    is_kick: np.ndarray


def retarget(clips: Sequence[Clip], physics: Physics) -> Reference:
    """Join clips into one table of states."""
    if sum(len(clip.joints) / clip.rate for clip in clips) / STEP > MAX_FRAMES:
        raise DavisError(f"the clips are longer than the limit of {MAX_FRAMES * STEP / 60:.0f} minutes")
    states = [_states(clip, physics) for clip in clips]
    qpos, qvel = (np.concatenate(part, dtype=np.float32) for part in zip(*states, strict=True))
    if not len(qpos):
        raise DavisError("nothing moves in the clips")
    is_kick = np.repeat([clip.is_kick for clip in clips], [len(frames) for frames, _ in states])
    return Reference(Bank(qpos, qvel, qpos[:, 7:-7]), is_kick)


def _states(clip: Clip, physics: Physics) -> tuple[np.ndarray, np.ndarray]:
    model, robot, given = physics.source, physics.robot, np.arange(len(clip.joints)) / clip.rate
    times = np.arange(0, given[-1], STEP)
    qpos = np.tile(model.qpos0, (len(times), 1))
    qpos[:, :3], qpos[:, 7:-7] = 0, robot.default
    qpos[:, 3:7] = Slerp(given, Rotation.from_quat(clip.quaternion, scalar_first=True))(times).as_quat(
        scalar_first=True
    )
    qpos[:, 7:-7][:, robot.body] = make_interp_spline(given, clip.joints, k=1)(times)
    qpos[:, 7:-7] = qpos[:, 7:-7].clip(robot.lower, robot.upper)

    data, soles = mujoco.MjData(model), np.zeros((len(times), physics.soles.size, 3))
    radius, half_length = model.geom_size[physics.soles[0, 0], :2]
    for frame, pose in enumerate(qpos):
        data.qpos = pose
        mujoco.mj_kinematics(model, data)
        soles[frame] = data.geom_xpos[physics.soles.ravel()]
        soles[frame, :, 2] -= radius + half_length * np.abs(data.geom_xmat[physics.soles.ravel(), 8])
    qpos[:, 2] = -soles[..., 2].min(1)  # clips made from video float
    if clip.position is None:  # the lowest sole stays where it is
        planted = np.arange(len(times) - 1), soles[1:, :, 2].argmin(1)
        qpos[1:, :2] = -np.cumsum(np.diff(soles[..., :2], axis=0)[planted], axis=0)
    else:
        qpos[:, :2] = make_interp_spline(given, clip.position, k=1)(times)
    qpos[:, -7:-5] += qpos[:, :2]  # the ball keeps its distance

    qvel = np.zeros((len(times) - 1, model.nv))
    for frame, velocity in enumerate(qvel):
        mujoco.mj_differentiatePos(model, velocity, STEP, qpos[frame], qpos[frame + 1])
    qvel[:, -6:] = 0
    moving = np.flatnonzero(np.abs(qvel[:, 6:]).max(1) > _STILL)
    kept = slice(moving[0], moving[-1] + 1) if len(moving) else slice(0)
    return qpos[1:][kept], qvel[kept]
