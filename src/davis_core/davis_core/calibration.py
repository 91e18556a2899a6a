"""How one robot's head differs from the robot file, as `davis calibrate` measured it."""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
import yaml
from msgspec import Meta

from davis_core.config import NonNegative, Section, load
from davis_core.robot import Robot

MAX_ZERO = 0.8  # rad; the sources on the head's pitch zero differ by up to 42 degrees
MAX_ROLL = 0.1  # rad; turning the image further would empty its corners

_Zero = Annotated[float, Meta(ge=-MAX_ZERO, le=MAX_ZERO)]
_Sign = Literal[-1, 1]


class Calibration(Section, frozen=True):
    """A head joint's true angle is its sign times the angle that the robot file assumes, plus its zero."""

    format: Literal[1]
    head_signs: tuple[_Sign, _Sign]  # yaw, pitch
    head_zeros: tuple[_Zero, _Zero]  # rad; yaw is positive to the left and pitch downward
    camera_roll: Annotated[float, Meta(ge=-MAX_ROLL, le=MAX_ROLL)]  # rad, positive with the camera's left side up
    head_lags: tuple[NonNegative, NonNegative]  # s; for the record

    def describe(self) -> str:
        """Return the figures as the operator reads them."""
        joints = zip(("yaw", "pitch"), self.head_signs, np.degrees(self.head_zeros), self.head_lags, strict=True)
        parts = [
            f"{name} zero {zero:+.1f} deg, sign {sign:+d}, lag {lag * 1e3:.0f} ms" for name, sign, zero, lag in joints
        ]
        return "; ".join([*parts, f"roll {np.degrees(self.camera_roll):+.1f} deg"])

    def reach(self, robot: Robot) -> np.ndarray:
        """Return the lowest and the highest true angles to which the head service can turn this head."""
        described = np.array([robot.lower, robot.upper])[:, robot.head]
        return np.sort(described * self.head_signs + self.head_zeros, axis=0)

    def lost_reach(self, robot: Robot) -> float:
        """Return the most rad of a head joint's range that lies out of reach."""
        lower, upper = self.reach(robot)
        return float(np.max([lower - robot.lower[robot.head], robot.upper[robot.head] - upper]))


AS_DESCRIBED = Calibration(1, (1, 1), (0.0, 0.0), 0.0, (0.0, 0.0))


def default_path() -> Path:
    """Return where this user's calibration is kept unless another file is named."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "davis" / "calibration.yaml"


def find_calibration(named: str, hardware: bool) -> Calibration | None:
    """Load the named file, or else the user's own on hardware, where None means that there is none yet."""
    if named:
        return load(Path(named).expanduser(), Calibration)
    if not hardware:
        return AS_DESCRIBED
    return load(default_path(), Calibration) if default_path().exists() else None


def save(calibration: Calibration, path: Path) -> None:
    """Write a calibration whole or not at all, keeping any earlier one beside it."""
    text = yaml.safe_dump(msgspec.to_builtins(calibration), sort_keys=False, default_flow_style=None)
    draft = path.with_name(f"{path.name}.new")
    draft.write_text(f"# From davis calibrate. Pairs are yaw and pitch; angles are in rad and lags in s.\n{text}")
    if path.exists():
        path.with_name(f"{path.name}.old").write_bytes(path.read_bytes())
    draft.replace(path)
