"""The 40 bytes in which a Unitree robot reports its hand-held remote."""

import math
import struct
from functools import lru_cache

from davis_core.pad import Button, Pad, Sticks

_LAYOUT = struct.Struct("<2sHfff4xf16x")  # header, buttons, lx, rx, ry, ly; sticks are positive right and forward
_HEADER = b"\x55\x51"
SILENT = bytes(_LAYOUT.size)  # what the robot reports while it hears no remote


def _deflection(value: float) -> float:
    return max(-1.0, min(1.0, value)) if math.isfinite(value) else 0.0


@lru_cache(maxsize=1)  # most states repeat the last one's bytes
def decode(data: bytes) -> Pad | None:
    """Return what the remote shows, or None while the robot hears none."""
    if data == SILENT:
        return None
    _, buttons, lx, rx, _, ly = _LAYOUT.unpack(data)
    return Pad(Button(buttons), Sticks(forward=_deflection(ly), left=_deflection(-lx), turn=_deflection(-rx)))


def encode(pad: Pad) -> bytes:
    """Return the bytes that a robot would report for a remote held this way."""
    return _LAYOUT.pack(_HEADER, pad.buttons, -pad.sticks.left, -pad.sticks.turn, 0.0, pad.sticks.forward)
