"""When the policy node encodes a frame, on a clock by which everything takes a little time."""

import numpy as np
import pytest

from davis_core.depth import DepthGeometry
from davis_core.messages import BEAT, DepthFrame, Proprioception, Status
from davis_core.observation import History, Sample
from davis_core.robot import load_robot
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.policy import Policy
from davis_nodes.settings import Settings

READING = 5e-4  # s that pass whenever the clock is read
POSE, STILL = load_robot().default, np.zeros(3)
SAMPLES = History.starting_from(Sample(STILL, STILL, POSE, 0 * POSE, POSE, STILL)).rows.ravel()
METRES = np.ones((DepthGeometry().height, DepthGeometry().width), np.float32)


class SlowClock:
    time = 1.0

    def __call__(self):
        self.time += READING
        return self.time


@pytest.mark.parametrize(
    ("arrival", "order"),
    [(0.5 * BEAT, ["frame", "beat"]), (BEAT - 0.2 * READING, ["beat", "frame"]), (1.5 * BEAT, ["frame", "beat"])],
    ids=["between beats", "just before a beat", "while the beat is overdue"],
)
def test_a_frame_waits_only_for_a_beat_that_it_would_delay(arrival, order):
    clock, answered = SlowClock(), []
    with free_domains(), Host(Settings(), clock) as host:
        node = host.add(lambda host: Node(host, "test"))
        status, show, beat = map(node.output, (topics.STATUS, topics.DEPTH, topics.PROPRIOCEPTION))
        host.add(Policy)
        status(Status(skill="shoot"))
        show(DepthFrame(1, METRES))
        began = clock.time
        beat(Proprioception(1, SAMPLES))
        node.listen(topics.ESTIMATE, lambda _: answered.append("frame"))
        node.listen(topics.TARGET, lambda _: answered.append("beat"))
        clock.time = began + arrival
        show(DepthFrame(2, METRES))
        beat(Proprioception(2, SAMPLES))
    assert answered == order
