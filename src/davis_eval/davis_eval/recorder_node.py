"""The recorder: copies the graph's messages, still serialised, into a bag."""

import copy
import time
from pathlib import Path

import msgspec
import rclpy.node
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from davis_core.calibration import default_path
from davis_core.config import CONFIG
from davis_eval.bag_writer import Bag, Spool
from davis_eval.session import SETUP_TOPIC, RunSetup
from davis_nodes import topics
from davis_nodes.host import Host, Node

COLLECT_PERIOD = 0.1  # s
QUEUE_DEPTH = 200  # messages of each topic that DDS keeps between collections; 4 s of beats


def recorded_types() -> dict[str, str]:
    """Return the ROS name of each recorded topic's type, such as `std_msgs/msg/String`."""
    kinds = {topic.name: topic.type for topic in topics.RECORDED} | {SETUP_TOPIC: String}
    return {name: f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}" for name, kind in kinds.items()}


class Recorder(Node):
    """Records into the empty folder `settings.record`."""

    def __init__(self, host: Host) -> None:
        """Open the bag, note the run's settings in it, and subscribe."""
        super().__init__(host, "recorder")
        self._spool = Spool(Bag(Path(self.settings.record), recorded_types()))
        self._spool.put(SETUP_TOPIC, time.time_ns(), serialize_message(String(data=self._setup())))
        # No executor serves this node: emptying its queues in batches costs a fraction of a callback for each message.
        self._inbox = rclpy.node.Node(
            "recorder_inbox", namespace="davis", context=host.context, start_parameter_services=False
        )
        for topic in topics.RECORDED:
            qos = copy.copy(topic.qos)
            qos.depth = QUEUE_DEPTH
            self._inbox.create_subscription(topic.type, topic.name, lambda _: None, qos, raw=True)
        self._unheard = {topics.STATUS.name, topics.MODELS.name}
        self.every(COLLECT_PERIOD, self._collect)

    def close(self) -> None:
        """Record what is still queued, and finish the bag."""
        self._collect()
        self._spool.close()
        self._inbox.destroy_node()

    def _setup(self) -> str:
        files = {str(path.relative_to(CONFIG)): path for path in sorted(CONFIG.rglob("*.yaml"))}
        calibration = self.settings.calibration or (str(default_path()) if self.settings.robot == "g1" else "")
        named = (self.settings.safety, calibration, self.settings.scene)
        files |= {name: Path(name) for name in named if Path(name).is_file()}
        texts = {name: path.read_text("utf-8-sig", "replace") for name, path in files.items()}
        return msgspec.json.encode(RunSetup(1, msgspec.to_builtins(self.settings), texts)).decode()

    def _collect(self) -> None:
        batch = []
        for subscription in self._inbox.subscriptions:
            name = subscription.topic_name
            with subscription.handle:
                while taken := subscription.handle.take_message(subscription.msg_type, True):
                    data, info = taken
                    # Cyclone DDS does not time a message's arrival.
                    batch.append((info["received_timestamp"] or info["source_timestamp"], name, data))
        for time_ns, name, data in sorted(batch, key=lambda message: message[0]):
            self._spool.put(name, time_ns, data)
            self._unheard.discard(name)
        if not self._unheard:  # until it has met the graph, the operator is told that there is no recorder
            self.report(self._spool.findings())
