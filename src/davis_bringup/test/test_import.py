"""`davis import`, on graphs laid out as other trainers lay them out."""

import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import yaml
from onnx import helper, numpy_helper

from davis_bringup.cli import main
from davis_core.depth import DepthGeometry
from davis_core.model import load_model
from davis_core.observation import History, Sample
from davis_core.robot import load_robot
from davis_eval.bag_reader import BagReader
from davis_eval.replay import replay

ROOT = Path(__file__).resolve().parents[3]
ROBOT = load_robot()
NAMES = sorted(ROBOT.joint_names, key=lambda name: name[::-1])
PLACES = [ROBOT.joint_names.index(name) for name in NAMES]
SIGNS = np.array([-1.0 if name == "d455_joint" else 1.0 for name in NAMES])
DEFAULT, SCALE = ROBOT.default[PLACES] * SIGNS, np.linspace(0.1, 0.4, 25)
MANIFEST = {
    "format": 1,
    "graph": "policy.onnx",
    "joint_names": NAMES,
    "reversed": ["d455_joint"],
    "default": DEFAULT.tolist(),
    "action_scale": SCALE.tolist(),
    "kp": 40,
    "kd": 1,
}
HEADS = {"objects": ["ball", "goal"], "centres": ["centres"], "visibility": ["logits"]}


def write_graph(path, history=(405,), command=False, depth=(1, 80, 168), opset=13):
    """Write the paper's actor in small, with a free batch size. Its tensors' names clash with ours on purpose."""
    rng, nodes, constants = np.random.default_rng(0), [], []
    inputs = {"history": history} | ({"cmd": (3,)} if command else {}) | ({"depth": depth} if depth else {})

    def node(operator, *sources, output=None, **attributes):
        nodes.append(helper.make_node(operator, sources, [output or f"t{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def dense(source, rows, columns, output=None):
        weights = (rng.normal(size=(rows, columns)) / np.sqrt(rows)).astype("f4")
        constants.append(numpy_helper.from_array(weights, f"w{len(constants)}"))
        return node("MatMul", source, constants[-1].name, output=output)

    parts, width = [node("Flatten", name) for name in inputs if name != "depth"], np.prod(history) + 3 * command
    if depth:
        latent = node("Elu", dense(node("Flatten", "depth"), np.prod(depth), 8), output="latent")
        parts += [latent, dense(latent, 8, 6, "centres"), node("Sigmoid", dense(latent, 8, 2, "logits"))]
        width += 16
    dense(node("Elu", dense(node("Concat", *parts, axis=1), width, 16)), 16, 25, "action")
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape]) for name, shape in side.items()]
        for side in (inputs, {"action": (25,)})
    ]
    graph = helper.make_graph(nodes, "policy", *ends, constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), path)
    return onnxruntime.InferenceSession(path)


def imported(folder, **changes):
    (folder / "mine.yaml").write_text(yaml.safe_dump(MANIFEST | changes))
    return main(["import", str(folder / "mine.yaml")])


def situation(seed):
    """Return a history, its terms as the other trainer would see them, and a depth frame."""
    rng = np.random.default_rng(seed)
    gyro, gravity, command = rng.uniform(-1, 1, (3, 5, 3))
    position, speed, target = ROBOT.default + rng.uniform(-0.2, 0.2, (3, 5, 25))
    command[:, 2] = np.abs(command[:, 2])
    history = History(np.concatenate(Sample(gyro, gravity, position, speed, target, command), -1, dtype="f4"))
    q, dq, last = (values[:, PLACES] * SIGNS for values in (position, speed, target))
    terms = [gyro, gravity, q - DEFAULT, dq, (last - DEFAULT) / SCALE, command]
    return history, terms, rng.uniform(0.4, 5, (80, 168)).astype("f4")


def assert_same_targets(model, history, metres, action):
    targets = np.zeros(25)
    targets[PLACES] = (DEFAULT + SCALE * action[0]) * SIGNS
    found = model.act(history, model.encode(metres) if model.spec.depth else None)
    np.testing.assert_allclose(found, targets.clip(ROBOT.lower, ROBOT.upper), atol=1e-4)


@pytest.mark.parametrize("heads", [HEADS, {}])
@pytest.mark.parametrize("opset", [9, 18])
def test_f09_a_policy_with_another_joint_order_gives_its_own_targets(tmp_path, heads, opset):
    own = write_graph(tmp_path / "policy.onnx", opset=opset)
    assert imported(tmp_path, **heads) == 0
    model = load_model(tmp_path / "mine", ROBOT)
    for seed in range(5):
        history, terms, metres = situation(seed)
        inputs = {
            "history": np.hstack(terms[:5]).reshape(1, -1),
            "depth": DepthGeometry().normalise(np, metres)[None, None],
        }
        assert_same_targets(model, history, metres, *own.run(None, {k: v.astype("f4") for k, v in inputs.items()}))
    assert model.encode(metres).centres.shape == (len(heads.get("objects", ())), 3)
    assert np.all((model.encode(metres).visibility > 0) & (model.encode(metres).visibility < 1))
    assert (model.kp[0], model.kp[-1]) == (40, ROBOT.kp[-1])
    assert (tmp_path / "mine/actor.onnx").stat().st_size < (tmp_path / "mine/encoder.onnx").stat().st_size / 5


def test_a_dribbler_with_scaled_terms_in_another_layout_gives_its_own_targets(tmp_path):
    own = write_graph(tmp_path / "policy.onnx", history=(420,), depth=(80, 168))
    layout = {"terms": ["command", "gravity", "gyro", "joint_offset", "joint_speed", "last_action"], "by_term": True}
    scales = {"scales": {"gyro": 0.25, "joint_speed": 0.05, "command": [2, 2, 0.5]}, "depth_range": [0, 5]}
    assert imported(tmp_path, **HEADS, **layout, **scales, newest_first=True, command="ball", action_limit=0.5) == 0
    history, (gyro, gravity, q, dq, last, command), metres = situation(0)
    flat = np.concatenate([term[::-1].ravel() for term in (command * [2, 2, 0.5], gravity, gyro / 4, q, dq / 20, last)])
    (action,) = own.run(None, {"history": flat[None].astype("f4"), "depth": metres[None]})
    assert np.abs(action).max() > 0.5
    assert_same_targets(load_model(tmp_path / "mine", ROBOT), history, metres, action.clip(-0.5, 0.5))


def test_a_blind_walker_whose_command_is_an_input_of_its_own_gives_its_own_targets(tmp_path):
    own = write_graph(tmp_path / "policy.onnx", history=(5, 81), command=True, depth=None)
    assert imported(tmp_path, command="velocity", command_range=[[-1, -1, -1], [1, 1, 1]]) == 0
    history, terms, _ = situation(0)
    inputs = {"history": np.hstack(terms[:5])[None].astype("f4"), "cmd": terms[5][-1:].astype("f4")}
    assert_same_targets(load_model(tmp_path / "mine", ROBOT), history, None, *own.run(None, inputs))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"joint_names": [*NAMES[:-1], "neck"], "reversed": []}, f"has the unknown neck and lacks {NAMES[-1]}"),
        ({"joint_names": [NAMES[1], *NAMES[1:]]}, "twice"),
        ({"kp": [40] * 23}, "`kp` has 23 values for 25 joints"),
        ({"kp": 400}, "over the limit"),
        ({"kd": 0}, "$.kd"),
        ({"default": 3}, "default pose is outside"),
        ({"stiffness": 1}, "unknown field `stiffness`"),
        ({"format": 2}, "$.format"),
        ({"scales": {"joint_speed": [1, 1, 1]}}, "`scales.joint_speed`"),
        ({"command": "ball"}, "a history of 420 values"),
        ({"command": "velocity"}, "`command_range`"),
        ({"action": "logits"}, "`action` must name one output"),
        ({"graph": "gone.onnx"}, "No such file"),
        ({"graph": "mine.yaml"}, "not a whole ONNX file"),
        (HEADS | {"centres": ["action"]}, "no tensor 'action' that depends on depth alone"),
        (HEADS | {"objects": ["ball"]}, "need 3 values in `centres`"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused_and_nothing_is_written(tmp_path, capsys, changes, reason):
    write_graph(tmp_path / "policy.onnx")
    assert imported(tmp_path, **changes) == 1
    error = capsys.readouterr().err
    assert reason in error
    assert "mine.yaml" in error
    assert not (tmp_path / "mine").exists()


def test_a_transposed_image_is_refused_and_an_earlier_model_is_never_overwritten(tmp_path, capsys):
    write_graph(tmp_path / "policy.onnx", depth=(168, 80))
    assert imported(tmp_path) == 1
    assert "80 rows by 168" in capsys.readouterr().err
    write_graph(tmp_path / "policy.onnx")
    assert [imported(tmp_path, **HEADS), imported(tmp_path, **HEADS)] == [0, 1]
    assert "already" in capsys.readouterr().err


def test_the_manuals_example_imports_and_is_scored_and_replayed(tmp_path):
    page = (ROOT / "docs/own-policies.md").read_text()
    (tmp_path / "my_shot.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    write_graph(tmp_path / "policy.onnx")
    assert main(["import", str(tmp_path / "my_shot.yaml")]) == 0
    assert load_model(tmp_path / "my_shot", ROBOT).spec.objects == ("ball", "goal")
    assert main(["eval", "penalty", "--model", str(tmp_path / "my_shot"), "--trials", "1"]) == 0
    walk, shoot = replay(BagReader(ROOT / "src/davis_eval/test/penalty.mcap"), ROBOT, tmp_path / "my_shot")
    assert (walk.same_model, shoot.folder, shoot.equal) == (True, tmp_path / "my_shot", False)
