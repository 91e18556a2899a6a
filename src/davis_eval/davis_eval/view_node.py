"""The viewer: keeps the newest of each message and redraws the live view at a steady, low rate."""

from functools import partial
from typing import Any

from davis_core import extras
from davis_core.messages import Status
from davis_core.robot import load_robot
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.topics import Topic

DRAW_PERIOD = 0.1  # s
SHOWN: list[Topic[Any]] = [topics.STATE, topics.TRUTH, topics.DEPTH, topics.ESTIMATE, topics.STATUS, topics.MODELS]
STALE = 1.0  # s after which a stream is shown as silent


class Viewer(Node):
    """Publishes nothing but its heartbeat, so the page cannot affect the robot."""

    def __init__(self, host: Host) -> None:
        """Start serving, and say where."""
        super().__init__(host, "viewer")
        extras.require("view")
        from davis_eval.view import LiveView

        self.view = LiveView(load_robot(), self.settings.view_port)
        self._newest: dict[Topic[Any], tuple[float, Any]] = {}
        for topic in SHOWN:
            self.listen(topic, partial(self._keep, topic))
        self.report({})
        self.every(DRAW_PERIOD, self._draw)
        print(f"Live view: {self.view.url}", flush=True)

    def close(self) -> None:
        """Stop serving."""
        self.view.close()

    def _keep(self, topic: Topic[Any], value: Any) -> None:
        self._newest[topic] = self.now(), value

    def _fresh(self, topic: Topic[Any]) -> Any:
        time, value = self._newest.get(topic, (0.0, None))
        return value if topic.qos is topics.LATCHED or self.now() - time < STALE else None

    def _draw(self) -> None:
        status, beat, frame = (
            self._fresh(topics.STATUS) or Status(),
            self._fresh(topics.STATE),
            self._fresh(topics.DEPTH),
        )
        if beat:
            self.view.show_robot(beat, self._fresh(topics.TRUTH))
        if frame:
            model = (self._fresh(topics.MODELS) or {}).get(status.skill, {})
            self.view.show_depth(frame, self._fresh(topics.ESTIMATE), model.get("objects", ()))
        self.view.show_status(status, [name for name, value in (("state", beat), ("depth", frame)) if not value])
