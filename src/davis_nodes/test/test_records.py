"""What the graph's values become on the wire is what any ROS program would send and read."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message

from davis_core.events import Event, State
from davis_core.messages import Command, Drive, Status
from davis_nodes import topics

quick = settings(derandomize=True, deadline=None, database=None)
numbers = st.lists(st.floats(), max_size=30).map(np.array)
findings = st.dictionaries(st.sampled_from(Event), st.text("abc /:°", max_size=9), max_size=4)


@quick
@given(st.builds(Command, st.integers(0, 2**61), st.sampled_from(Drive), numbers, numbers, numbers))
def test_a_record_is_a_standard_message_that_loses_nothing(command):
    topic = topics.COMMAND
    read_by_others = topic.unpack(deserialize_message(topic.codec.dump(command), topic.type))
    sent_by_others = topic.codec.load(serialize_message(topic.pack(command)))
    np.testing.assert_equal(vars(read_by_others), vars(command))
    np.testing.assert_equal(vars(sent_by_others), vars(command))


def test_a_record_of_another_layout_is_refused():
    with pytest.raises(ValueError, match="not the layout of Target"):
        topics.TARGET.codec.load(topics.COMMAND.codec.dump(Command(1, Drive.DAMP)))


@quick
@given(st.builds(Status, st.sampled_from(State), st.just("shoot"), findings, findings, st.just("why"), st.booleans()))
def test_a_status_keeps_its_reasons(status):
    topic = topics.STATUS
    assert topic.unpack(deserialize_message(serialize_message(topic.pack(status)), topic.type)) == status
