"""The joystick node: reads the robot's remote and every pad on /joy."""

import math

from sensor_msgs.msg import Joy

from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.pad import Pad, Sticks
from davis_core.pad_reader import PadReader
from davis_core.safety import HEARTBEAT, load_safety
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node

PERIOD = 0.05  # s between looks for a lost pad
UNKNOWN_SHOWN = 2.0  # s for which a pad of unknown layout stays reported


class Joystick(Node):
    """Publishes each request once, and the sticks whenever they change and for as long as they are deflected."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "joystick")
        self._reader = PadReader(load_safety(self.settings.safety))
        self._pressed, self._sticks = self.output(topics.PRESSED), self.output(topics.STICKS)
        self._shown, self._shown_at = Sticks(), -math.inf
        self._unknown, self._unknown_at = "", -math.inf
        self._check()
        self.listen(topics.REMOTE, lambda pad: self._see("the remote", pad))
        self.listen(topics.JOY, self._hear_joy)
        self.every(PERIOD, self._check)

    def _hear_joy(self, joy: Joy) -> None:
        try:
            pad = packing.unpack_pad(joy)
        except DavisError as error:
            self._unknown, self._unknown_at = str(error), self.now()
        else:
            self._see(f"{joy.header.frame_id or 'pad'} of {len(joy.buttons)} buttons", pad)

    def _see(self, name: str, pad: Pad) -> None:
        if request := self._reader.see(name, pad, self.now()):
            self._pressed(request)
        if self._reader.sticks() != self._shown:
            self._show()

    def _check(self) -> None:
        now = self.now()
        findings = self._reader.check(now)
        if now - self._unknown_at < UNKNOWN_SHOWN:
            findings[Event.PAD_UNKNOWN] = self._unknown
        self.report(findings)
        if self._shown != Sticks() or now - self._shown_at > HEARTBEAT:
            self._show()

    def _show(self) -> None:
        self._shown, self._shown_at = self._reader.sticks(), self.now()
        self._sticks(self._shown)
