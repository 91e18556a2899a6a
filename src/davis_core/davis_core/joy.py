"""The axis and button layouts of `sensor_msgs/Joy`, told apart by their lengths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from davis_core.errors import DavisError
from davis_core.pad import Button, Pad, Sticks

PRESSED = 0.5  # of an axis' travel. A trigger rests at 0 or +1, by driver, and reads -1 when pressed.


@dataclass(frozen=True)
class Layout:
    """Where a driver puts each control."""

    buttons: str  # names in index order; "-" is unused
    turn: int  # axis of the right stick's sideways travel; the left stick is always axes 0 and 1
    axes: tuple[tuple[int, int, Button], ...]  # axis, the sign of a press, and the button that it stands for


_HAT = ((6, 1, Button.LEFT), (6, -1, Button.RIGHT), (7, 1, Button.UP), (7, -1, Button.DOWN))
_GAME_CONTROLLER = Layout(
    "A B X Y SELECT - START - - L1 R1 UP DOWN LEFT RIGHT", 2, ((4, -1, Button.L2), (5, -1, Button.R2))
)
LAYOUTS = {  # by the number of axes and of buttons
    (6, 15): _GAME_CONTROLLER,
    (6, 21): _GAME_CONTROLLER,  # SDL 2.0.14 added paddles and a touchpad
    (8, 11): Layout("A B X Y L1 R1 SELECT START", 3, ((2, -1, Button.L2), (5, -1, Button.R2), *_HAT)),  # wired Xbox
    (8, 13): Layout("A B Y X L1 R1 L2 R2 SELECT START", 3, _HAT),  # PlayStation
}


def read_joy(axes: Sequence[float], buttons: Sequence[int]) -> Pad:
    """Return the pad that a message shows; an unknown layout is refused, never guessed."""
    layout = LAYOUTS.get((len(axes), len(buttons)))
    if layout is None:
        raise DavisError(f"{len(axes)} axes and {len(buttons)} buttons; run joy's game_controller_node")
    held = Button.NONE
    for name, pressed in zip(layout.buttons.split(), buttons, strict=False):
        if pressed and name != "-":
            held |= Button[name]
    for axis, sign, button in layout.axes:
        if sign * axes[axis] > PRESSED:
            held |= button
    sticks = (float(axes[i]) for i in (1, 0, layout.turn))
    return Pad(held, Sticks(*(max(-1.0, min(1.0, x)) if math.isfinite(x) else 0.0 for x in sticks)))


def write_joy(pad: Pad) -> tuple[list[float], list[int]]:
    """Return the axes and buttons that `game_controller_node` would send for a pad."""
    axes = [float(pad.sticks.left), float(pad.sticks.forward), float(pad.sticks.turn), 0.0, 0.0, 0.0]
    for axis, sign, button in _GAME_CONTROLLER.axes:
        axes[axis] = float(sign * (button in pad.buttons))
    return axes, [int(name != "-" and Button[name] in pad.buttons) for name in _GAME_CONTROLLER.buttons.split()]
