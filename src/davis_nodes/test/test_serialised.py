"""Bytes that are patched or reused mean what ROS's own serialiser would have written."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image

from davis_core.events import Event
from davis_core.link import Motion
from davis_core.messages import DepthFrame, Report
from davis_core.robot import load_robot
from davis_nodes import packing, topics
from davis_nodes.serialised import Frames, MotionTemplate
from davis_nodes.topics_link import pack_imu, pack_joints

ROBOT = load_robot()
SIZES = [len(ROBOT.joints)] * 3 + [4, 3, 3]  # of a motion's arrays
quick = settings(derandomize=True, deadline=None, database=None, max_examples=25)
stamps = st.lists(st.integers(0, 2**60), min_size=2, max_size=5)


@pytest.mark.parametrize("pack", [partial(pack_joints, ROBOT), pack_imu], ids=["joints", "imu"])
@quick
@given(stamps)
def test_a_template_gives_the_message_of_each_motion(pack, stamps):
    template = MotionTemplate(pack, len(ROBOT.joints))
    for stamp in stamps:
        rng = np.random.default_rng(stamp)
        motion = Motion(0.0, *(rng.normal(size=size) for size in SIZES))
        expected = pack(motion, stamp)
        ours, theirs = template.dump(motion, stamp), serialize_message(expected)
        assert deserialize_message(ours, type(expected)) == deserialize_message(theirs, type(expected))


@quick
@given(stamps)
def test_frames_of_any_shape_are_standard_images_both_ways(stamps):
    sender, receiver = Frames(), Frames()
    for stamp in stamps:
        frame = DepthFrame(stamp, np.random.default_rng(stamp).random([(2, 3), (3, 2)][stamp % 2], np.float32))
        image = packing.pack_depth(frame)
        assert deserialize_message(sender.dump(frame), Image) == image
        for data in (sender.dump(frame), serialize_message(image)):
            np.testing.assert_equal(vars(receiver.load(data)), vars(frame))


def test_a_heartbeat_carries_every_change_however_small():
    topic = topics.REPORT
    for findings in ({}, {}, {Event.MOTOR_WARM: "75 C"}, {Event.MOTOR_WARM: "76 C"}, {}):
        for report in (Report("one", findings), Report("other", findings)):
            data = topic.codec.dump(report)
            assert topic.unpack(deserialize_message(data, topic.type)) == topic.codec.load(data) == report
