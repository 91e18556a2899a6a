"""The keyboard node: shows the terminal's keys on /joy as a pad's buttons and sticks."""

import contextlib
import logging
import os
import re
import termios
import tty

from davis_core.errors import DavisError
from davis_core.keys import HELP, Keys
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node

PERIOD = 0.025  # s
_ESCAPE_SEQUENCE = re.compile(r"\x1b[\[O][0-9;]*.")  # an arrow key ends in a letter that would move a stick

log = logging.getLogger(__name__)


class Keyboard(Node):
    """Reads the controlling terminal, since `launch` gives its children no standard input."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "keyboard")
        try:
            self._terminal = os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            raise DavisError("operator:=keyboard needs a terminal") from error
        self._mode = termios.tcgetattr(self._terminal)
        tty.setcbreak(self._terminal)
        self._keys, self._publish = Keys(), self.output(topics.JOY)
        self.every(PERIOD, self._tick)
        log.info(HELP)

    def close(self) -> None:
        """Leave the terminal as it was found, if it is still there."""
        with contextlib.suppress(termios.error):
            termios.tcsetattr(self._terminal, termios.TCSAFLUSH, self._mode)
        os.close(self._terminal)

    def _tick(self) -> None:
        with contextlib.suppress(OSError):
            for key in _ESCAPE_SEQUENCE.sub("", os.read(self._terminal, 4096).decode(errors="ignore")):
                self._keys.press(key)
        joy = packing.pack_pad(self._keys.pad())
        joy.header.frame_id = "keyboard"
        self._publish(joy)
