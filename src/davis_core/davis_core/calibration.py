"""How one robot's head differs from the robot file, as `davis calibrate` measured it."""

import os
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from davis_core.config import NonNegative, Section, load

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
