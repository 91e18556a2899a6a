import json
import re

import msgspec
import numpy as np
from scripted_bags import MODELS, ROBOT, beat

from davis_core.clock import SteppedClock
from davis_core.config import CONFIG
from davis_core.messages import DepthFrame, Estimate
from davis_eval.bag_reader import BagReader
from davis_eval.recorder_node import Recorder, recorded_types
from davis_eval.session import SETUP_TOPIC, RunSetup
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.settings import Settings


def test_the_recorder_keeps_every_message_and_the_settings(tmp_path):
    frame = DepthFrame(5, np.random.default_rng(0).random((80, 168), np.float32))
    with free_domains(), Host(Settings(record=str(tmp_path), seed=7), SteppedClock()) as host:
        source = host.add(lambda host: Node(host, "source"))
        states, depths = source.output(topics.STATE), source.output(topics.DEPTH)
        source.output(topics.MODELS)(MODELS)  # before the recorder is there
        host.add(Recorder)
        for stamp in range(1, 61):
            states(beat(stamp))
            host.step(0.002)
        depths(frame)
    reader = BagReader(tmp_path)

    def values(topic):
        return [entry.decode(topic.unpack) for entry in reader.entries([topic.name])]

    assert [state.stamp for state in values(topics.STATE)] == list(range(1, 61))
    assert np.array_equal(values(topics.DEPTH)[0].metres, frame.metres)
    assert values(topics.MODELS) == [MODELS]
    (entry,) = reader.entries([SETUP_TOPIC])
    setup = entry.decode(lambda message: msgspec.json.decode(message.data, type=RunSetup))
    assert setup.settings["seed"] == 7
    assert {"safety.yaml", "robots/g1_comp.yaml"} <= setup.files.keys()
    assert reader.damage == []


def test_the_foxglove_layout_shows_recorded_topics_and_the_right_elements():
    text = (CONFIG / "foxglove.json").read_text()
    layout = json.loads(text)
    assert set(re.findall(r'"(/[a-z_/]+)', text)) <= recorded_types().keys()
    assert set(re.findall(r'"(\w+!\w+)"', json.dumps(layout["layout"]))) == layout["configById"].keys()
    knees = [ROBOT.joint_names[int(index)] for index in re.findall(r"effort\[(\d+)\]", text)]
    assert knees == ["left_knee_joint", "right_knee_joint"]
    estimate = topics.ESTIMATE.pack(Estimate(1, np.arange(10.0, 16), np.ones(2)))
    assert [estimate.data[int(index)] for index in re.findall(r"estimate\.data\[(\d+)\]", text)] == [10, 11]
