"""One description of every pad, in the Unitree remote's names, and the chords that make requests."""

from dataclasses import dataclass
from enum import Enum, IntFlag, auto
from functools import cached_property


class Button(IntFlag):
    """Buttons, valued as in bytes 2 and 3 of the Unitree remote read as one little-endian word."""

    NONE = 0
    R1 = 1 << 0
    L1 = 1 << 1
    START = 1 << 2
    SELECT = 1 << 3
    R2 = 1 << 4
    L2 = 1 << 5
    F1 = 1 << 6
    F2 = 1 << 7
    A = 1 << 8
    B = 1 << 9
    X = 1 << 10
    Y = 1 << 11
    UP = 1 << 12
    RIGHT = 1 << 13
    DOWN = 1 << 14
    LEFT = 1 << 15


class Request(Enum):
    """What an operator can ask for, by chord, key or service."""

    STOP = auto()  # emergency stop: damp and latch
    HALT = auto()  # soft stop
    UP = auto()
    DOWN = auto()
    CLEAR = auto()  # forget a latched stop whose cause has gone
    SUPPORTED = auto()  # the gantry holds the robot; needed shortly before passive -> damped and walk -> stand
    NEXT_SKILL = auto()
    REZERO = auto()  # the robot now faces up the field
    MARK_SUCCESS = auto()
    MARK_FAILURE = auto()


# The built-in controller hears the same remote until it is released. It binds most L2 chords, and none of these steps.
CHORDS = {
    Request.STOP: Button.L2 | Button.B,
    Request.HALT: Button.B,
    Request.UP: Button.SELECT | Button.UP,
    Request.DOWN: Button.SELECT | Button.DOWN,
    Request.CLEAR: Button.SELECT | Button.LEFT,
    Request.SUPPORTED: Button.SELECT | Button.RIGHT,
    Request.NEXT_SKILL: Button.R1 | Button.RIGHT,
    Request.REZERO: Button.R1 | Button.LEFT,
    Request.MARK_SUCCESS: Button.R1 | Button.UP,
    Request.MARK_FAILURE: Button.R1 | Button.DOWN,
}


def chord_name(request: Request) -> str:
    """Return a chord as the operator reads it, such as Select+Up."""
    return "+".join(name.title() for name, button in Button.__members__.items() if button & CHORDS[request])


@dataclass(frozen=True)
class Sticks:
    """Stick deflections from -1 to 1: the left stick gives `forward` and `left`, the right one `turn` to the left."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0


@dataclass(frozen=True)
class Pad:
    """What a pad shows at one instant."""

    buttons: Button = Button.NONE
    sticks: Sticks = Sticks()

    @cached_property
    def stop(self) -> bool:
        """Whether the emergency stop is held, whatever else is. L1 counts as L2, which some pads misreport."""
        return bool(self.buttons & Button.B and self.buttons & (Button.L1 | Button.L2))
