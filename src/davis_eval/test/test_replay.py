"""Replays a stored run of the real graph through the shipped models."""

import dataclasses
import itertools
import shutil

import numpy as np
import onnx
import pytest
from rclpy.serialization import serialize_message
from stored_run import STORED

from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.events import State
from davis_core.model_spec import ACTOR_FILE
from davis_core.robot import load_robot
from davis_eval.bag_reader import BagReader
from davis_eval.bag_writer import Bag
from davis_eval.recorder_node import recorded_types
from davis_eval.replay import replay
from davis_nodes import topics


def replayed(path, other=None):
    return {comparison.name: comparison for comparison in replay(BagReader(path), load_robot(), other)}


def altered(folder, topic, change):
    """Copy the stored run with one topic's values changed, or dropped where `change` gives None."""
    bag = Bag(folder, recorded_types())
    for entry in BagReader(STORED).entries(recorded_types()):
        if entry.topic != topic.name:
            bag.write(entry.topic, entry.time_ns, entry.data)
        elif value := change(entry.decode(topic.unpack)):
            bag.write(entry.topic, entry.time_ns, serialize_message(topic.pack(value)))
    bag.close()
    return folder


def test_the_shipped_models_give_the_stored_commands():
    walk, shoot = replayed(STORED).values()
    assert walk.same_model and shoot.same_model, "the shipped models have changed: run `make recording`"
    assert walk.equal and shoot.equal, f"{walk}\n{shoot}"
    assert walk.beats >= 5
    assert shoot.beats >= 15


def test_other_depth_changes_the_skills_commands_and_not_the_blind_walk(tmp_path):
    result = replayed(altered(tmp_path, topics.DEPTH, lambda f: dataclasses.replace(f, metres=f.metres * 0.5)))
    assert result["walk"].equal
    assert not result["shoot"].equal


@pytest.mark.parametrize("error", [2e-4, np.nan])
def test_a_command_that_differs_is_found_and_its_joint_named(tmp_path, error):
    def nudge(target):
        return dataclasses.replace(target, q=target.q + np.where(np.arange(len(target.q)) == 3, error, 0))

    shoot = replayed(altered(tmp_path, topics.TARGET, nudge))["shoot"]
    assert "DIFFERENT" in str(shoot)
    assert load_robot().joint_names[3] in str(shoot)


def test_another_model_takes_the_place_of_its_skill(tmp_path):
    other = shutil.copytree(MODELS / "shoot", tmp_path / "other")
    actor = onnx.load(other / ACTOR_FILE)
    actor.doc_string = "the same weights in another file"
    onnx.save(actor, other / ACTOR_FILE)
    walk, shoot = replayed(STORED, other).values()
    assert (shoot.folder, shoot.same_model, shoot.equal) == (other, False, True)
    assert walk.same_model


@pytest.mark.parametrize("topic", [topics.PROPRIOCEPTION, topics.DEPTH], ids=["history", "depth"])
def test_a_missing_input_is_named_and_never_passes_as_equal(tmp_path, topic):
    with pytest.raises(DavisError, match=topic.name):
        replayed(altered(tmp_path, topic, lambda _: None))


def test_a_lost_beat_leaves_the_rest_of_a_remembering_skill_unjudged(tmp_path):
    beats = itertools.count()

    def lose_the_fifth(target):
        return None if target.state is State.SKILL and next(beats) == 4 else target

    shoot = replayed(altered(tmp_path, topics.TARGET, lose_the_fifth))["shoot"]
    assert (shoot.equal, shoot.beats) == (True, 4)
    assert shoot.skipped >= 10
