"""The terminal status view, drawn from what the watchdog publishes on /diagnostics."""

import math

from diagnostic_msgs.msg import DiagnosticArray

from davis_core.briefing import view
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node

SILENT = 2.0  # s after which the last figures are no longer shown


class StatusView(Node):
    """Only listens."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "status")
        self._text, self._heard = "", -math.inf
        self.listen(topics.DIAGNOSTICS, self._hear)

    @property
    def text(self) -> str:
        """The view; empty while the watchdog is silent."""
        return self._text if self.now() - self._heard < SILENT else ""

    def _hear(self, diagnostics: DiagnosticArray) -> None:
        rows = {row.name: row for row in diagnostics.status}
        if packing.STATE_ROW in rows and packing.VITALS_ROW in rows:
            figures = {value.key: value.value for value in rows[packing.VITALS_ROW].values}
            self._text, self._heard = view(packing.unpack_status(rows[packing.STATE_ROW]), figures), self.now()
