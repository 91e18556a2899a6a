"""Gathers the motion prior's clips from a user's folder: clip files, and DAVIS's own recordings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from davis_core.errors import DavisError
from davis_core.messages import BEAT
from davis_core.robot import Robot
from davis_train.clips import Clip, read_clip

_KICKERS = ("shoot", "power_shot")
_KICK_BEATS = round(2.0 / BEAT)  # at the end of a shot; what comes before is gait


def read_motions(folder: Path, robot: Robot) -> list[Clip]:
    """Read every .csv and .npz clip in a folder, and every recording in it or one level down."""
    files = sorted(folder.iterdir())
    clips = [read_clip(path, robot) for path in files if path.suffix.lower() in (".csv", ".npz")]
    for path in files:
        if path.suffix.lower() in (".mcap", ".db3") or (
            path.is_dir() and any([*path.glob("*.mcap"), *path.glob("*.db3")])
        ):
            clips += _recorded(path, robot)
    if not clips:
        raise DavisError(f"{folder} holds no motion: no .csv or .npz clip, and no recording of the robot balancing")
    return clips


def _recorded(bag: Path, robot: Robot) -> Iterator[Clip]:
    from davis_eval.bag_motion import stretches  # needs ROS's messages, which a training machine may lack

    for model, beats in stretches(bag):
        split = max(len(beats) - _KICK_BEATS, 0) if model in _KICKERS else len(beats)
        for is_kick, part in ((False, beats[:split]), (True, beats[split:])):
            if len(part) > 2:
                attitudes, joints = np.array([b.quaternion for b in part]), np.array([b.q[robot.body] for b in part])
                yield Clip(bag.name, is_kick, 1 / BEAT, None, attitudes, joints)
