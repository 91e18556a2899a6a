"""Reads motion clips of the 29-joint G1, as retargeting tools write them."""

import csv
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from davis_core.errors import DavisError
from davis_core.observation import projected_gravity
from davis_core.robot import Robot

MAX_BYTES = 256 << 20
CSV_RATE = 30.0  # Hz; the format does not say
_SDK_JOINTS = 29
_ISAAC_ORDER = [
    0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 22, 4, 10, 16, 23, 5, 11, 17, 24, 18, 25, 19, 26, 20, 27, 21, 28,
]  # fmt: skip
_RANGE_SLACK = 0.3  # rad by which retargeting may overshoot a joint's range
_UPRIGHT = 0.5  # cosine of the pelvis's usual lean


class Clip(NamedTuple):
    """One unbroken motion, a row for each frame."""

    name: str
    is_kick: bool
    rate: float  # Hz
    position: np.ndarray | None  # the pelvis's x and y in m; None if only the legs can tell
    quaternion: np.ndarray  # w, x, y, z
    joints: np.ndarray  # rad, without the head


def read_clip(path: Path, robot: Robot) -> Clip:
    """Read a .csv or .npz file. It is a kick if its name says so."""
    if path.stat().st_size > MAX_BYTES:
        raise DavisError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a clip")
    rate, root, joints = (_read_csv if path.suffix.lower() == ".csv" else _read_npz)(path)
    joints = joints[:, robot.slots]
    if len(joints) < 3 or not (np.isfinite(root).all() and np.isfinite(joints).all() and rate > 0):
        raise DavisError(f"{path}: a clip needs at least three frames, a rate above zero and finite values")
    excess = np.maximum(robot.lower[robot.body] - joints, joints - robot.upper[robot.body]).max(0)
    if excess.max() > _RANGE_SLACK:
        name = robot.joint_names[excess.argmax()]
        raise DavisError(f"{path}: {name} is {excess.max():.2f} rad outside its range; check the units and the order")
    quaternion = root[:, 3:]
    unit = np.allclose(np.linalg.norm(quaternion, axis=1), 1, atol=0.05)
    if not unit or np.median(-projected_gravity(np, quaternion.T)[2]) < _UPRIGHT:
        raise DavisError(f"{path}: the pelvis is not upright; its attitude must be a quaternion ordered w, x, y, z")
    return Clip(path.name, "kick" in path.stem.lower(), rate, root[:, :2], quaternion, joints)


def _read_csv(path: Path) -> tuple[float, np.ndarray, np.ndarray]:
    """Read rows of position, quaternion and the joints in SDK order. Text above the first row is a heading."""
    lines, width = path.read_text("utf-8-sig", "replace").splitlines(), 7 + _SDK_JOINTS
    separator = next((mark for mark in ";\t|, " if any(line.count(mark) >= width - 1 for line in lines)), ",")
    rows: list[list[float]] = []
    for number, line in enumerate(csv.reader(lines, delimiter=separator), 1):
        if cells := [cell.replace(",", ".") for cell in line if cell.strip()]:
            try:
                row = [float(cell) for cell in cells]
            except ValueError as error:
                if rows:
                    raise DavisError(f"{path}, line {number}: {error}") from error
                continue
            if len(row) != width:
                raise DavisError(f"{path}, line {number}: {len(row)} values, where a frame has {width}")
            rows.append(row)
    if not rows:
        raise DavisError(f"{path} has no row of {width} numbers and nothing else")
    table = np.array(rows)
    return CSV_RATE, table[:, :7], table[:, 7:]


def _read_npz(path: Path) -> tuple[float, np.ndarray, np.ndarray]:
    """Read Isaac Lab's arrays, whose joints are listed breadth first and whose first body is the pelvis."""
    try:
        with np.load(path) as file:
            root = np.hstack([file["body_pos_w"][:, 0], file["body_quat_w"][:, 0]]).reshape(-1, 7)
            joints = file["joint_pos"].reshape(len(root), _SDK_JOINTS)[:, np.argsort(_ISAAC_ORDER)]
            return float(file["fps"].item()), root.astype(float), joints.astype(float)
    except (KeyError, IndexError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise DavisError(f"{path} is not a G1 clip of fps, joint_pos, body_pos_w and body_quat_w ({error})") from error
