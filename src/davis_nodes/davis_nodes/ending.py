"""When a process may leave: at once in a simulation, and on hardware only when the robot no longer balances."""

import math

from std_msgs.msg import String

from davis_core.messages import Status
from davis_core.safety import load_safety
from davis_nodes import topics
from davis_nodes.host import Node

PERIOD = 0.1  # s


class Ending:
    """Spreads `host.ending` through the graph, and finishes the host when that is safe."""

    def __init__(self, node: Node) -> None:
        """Use any one node of the process."""
        self._node, self._host = node, node.host
        self._timeout = load_safety(node.settings.safety).timeouts.node
        self._balancing_at = -math.inf
        self._publish, self._known = node.output(topics.ENDING), False
        node.listen(topics.ENDING, self._hear)
        if node.settings.drives_hardware:
            node.listen(topics.STATUS, self._follow)
        node.every(PERIOD, self._check)

    def announce(self) -> None:
        """Tell the other processes that the run is to end, unless they know."""
        if not self._known:
            self._known = True
            self._publish(String(data=self._node.get_name()))

    def _hear(self, _: String) -> None:
        self._known = self._host.ending = True
        self._check()

    def _follow(self, status: Status) -> None:
        self._balancing_at = self._node.now() if status.state.balancing else -math.inf

    def _check(self) -> None:
        if self._host.ending and self._host.exit_code is None:
            self.announce()
            if self._node.now() - self._balancing_at > self._timeout:  # without a watchdog, the bridge has damped
                self._host.finish()
