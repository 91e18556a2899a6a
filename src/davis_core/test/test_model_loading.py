"""A model that is damaged, mismatched or asked onto a missing provider is refused when it is loaded."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from davis_core import model_spec
from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.model import load_model
from davis_core.observation import History, Sample
from davis_core.robot import load_robot

ROBOT = load_robot()


@pytest.fixture
def folder(tmp_path):
    for path in (MODELS / "shoot").glob("*.onnx"):
        shutil.copy(path, tmp_path)
    return tmp_path


def refusal(folder, provider="cpu"):
    with pytest.raises(DavisError) as error:
        load_model(folder, ROBOT, provider)
    assert str(folder) in str(error.value)
    return str(error.value)


def edit(folder, change):
    actor = onnx.load(folder / model_spec.ACTOR_FILE)
    notes = {entry.key: entry.value for entry in actor.metadata_props}
    change(actor, notes)
    onnx.helper.set_model_props(actor, notes)
    onnx.save(actor, folder / model_spec.ACTOR_FILE)


@pytest.mark.parametrize("shipped", sorted(path.parent.name for path in MODELS.glob(f"*/{model_spec.ACTOR_FILE}")))
def test_f23_each_shipped_model_loads_and_is_old_enough_for_the_oldest_runtime(shipped):
    assert load_model(MODELS / shipped, ROBOT).spec.skill == shipped
    assert all(onnx.load(path).ir_version <= 10 for path in (MODELS / shipped).glob("*.onnx"))


def test_a_model_that_carries_state_does_not_act_without_its_memory():
    still = np.zeros(3)
    history = History.starting_from(Sample(still, still, ROBOT.default, 0 * ROBOT.default, ROBOT.default, still))
    with pytest.raises(DavisError, match="Memory"):
        load_model(MODELS / "walk", ROBOT).act(history)


@pytest.mark.parametrize("name", [model_spec.ACTOR_FILE, model_spec.ENCODER_FILE])
def test_a_file_that_is_cut_short_anywhere_or_missing_is_refused(folder, name):
    whole = (folder / name).read_bytes()
    for length in (0, len(whole) - 1, *np.random.default_rng(0).integers(len(whole), size=8)):
        (folder / name).write_bytes(whole[:length])
        assert name in refusal(folder)
    (folder / name).unlink()
    assert f"{name}: No such file" in refusal(folder)


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("format", 2, "its format is 2"),
        ("robot", "h1", "its robot is h1"),
        ("joint_names", ROBOT.joint_names[::-1], "its joint_names is"),
        ("policy_rate", 100, "its policy_rate is 100"),
        ("depth", {"width": 160}, "its depth is"),
        ("kp", [40] * 23, "one value for each"),
        ("kp", [4000] * 25, "over the limit"),
        ("kd", [-1] * 25, "damaged"),
        ("default", [9] * 25, "outside the robot's joint ranges"),
        ("encoder_sha256", "0" * 64, "not exported with this actor"),
        ("command", "ball", "its description does not fit"),
        ("objects", ["ball"], "its description does not fit"),
    ],
)
def test_f09_a_description_that_does_not_fit_is_refused(folder, key, value, reason):
    def change(_, notes):
        notes[model_spec.SPEC_KEY] = json.dumps(json.loads(notes[model_spec.SPEC_KEY]) | {key: value})

    edit(folder, change)
    assert reason in refusal(folder)


def test_f24_inference_starts_no_pool_of_threads(folder):
    load_model(folder, ROBOT)
    before = set(Path("/proc/self/task").iterdir())
    models = [load_model(folder, ROBOT) for _ in range(3)]
    assert all(model.rehearse() for model in models)
    assert len(set(Path("/proc/self/task").iterdir()) - before) < len(models)


def test_changed_weights_are_refused(folder):
    def change(actor, _):
        largest = max(actor.graph.initializer, key=lambda tensor: len(tensor.raw_data))
        largest.raw_data = (np.frombuffer(largest.raw_data, "f4") * 3).tobytes()

    edit(folder, change)
    assert "the weights are damaged" in refusal(folder)


def test_a_damaged_stored_output_is_refused(folder):
    edit(folder, lambda _, notes: notes.update({model_spec.PROBE_KEY: notes[model_spec.PROBE_KEY][:-400]}))
    assert "stored" in refusal(folder)


def test_a_graph_from_elsewhere_is_sent_to_davis_import(folder):
    edit(folder, lambda _, notes: notes.clear())
    assert "davis import" in refusal(folder)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="it is not missing here")
@pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
def test_a_missing_provider_is_an_error(folder, provider):
    assert f"provider {provider} is missing" in refusal(folder, provider)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="it might start here")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_start_is_an_error(folder, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert "provider cuda did not start" in refusal(folder, "cuda")
