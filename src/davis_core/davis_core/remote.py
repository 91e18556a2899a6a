"""The 40 bytes in which a Unitree robot reports its hand-held remote."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass

BUTTONS = ("R1", "L1", "Start", "Select", "R2", "L2", "F1", "F2", "A", "B", "X", "Y", "Up", "Right", "Down", "Left")
EMERGENCY_STOP = frozenset({"L2", "B"})  # the chord that damps under Unitree's own controllers too

_LAYOUT = struct.Struct("<2sHfff4xf16x")  # header, buttons, lx, rx, ry, ly
_HEADER = b"\x55\x51"
SILENT = bytes(_LAYOUT.size)  # what the robot reports while it hears no remote


@dataclass(frozen=True, slots=True)
class Remote:
    """Buttons held and stick positions from -1 to 1, positive to the right and forward."""

    buttons: frozenset[str] = frozenset()
    lx: float = 0.0
    ly: float = 0.0
    rx: float = 0.0
    ry: float = 0.0

    @property
    def emergency_stop(self) -> bool:
        """Whether the stop chord is held, alone or among other buttons."""
        return self.buttons >= EMERGENCY_STOP


def decode(data: bytes) -> Remote | None:
    """Return the remote's state, or None while the robot hears no remote."""
    if data == SILENT:
        return None
    _, bits, lx, rx, ry, ly = _LAYOUT.unpack(data)
    return Remote(frozenset(name for bit, name in enumerate(BUTTONS) if bits >> bit & 1), lx, ly, rx, ry)


def encode(buttons: Iterable[str] = (), lx: float = 0.0, ly: float = 0.0, rx: float = 0.0, ry: float = 0.0) -> bytes:
    """Return the bytes that a robot would report for a remote held this way."""
    return _LAYOUT.pack(_HEADER, sum(1 << BUTTONS.index(name) for name in set(buttons)), lx, rx, ry, ly)
