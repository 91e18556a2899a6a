"""Makes each command name the state and the depth frame behind it, so that any stack can be timed from outside.

The robot writes a counter into its gyro and another into the middle of its depth image. A tagged model runs the whole
network, multiplies its answer by zero, and moves two joints by a hair in proportion to the counters.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from davis_core import model_spec
from davis_core.depth import DepthGeometry
from davis_core.model import load_model
from davis_core.model_spec import ModelSpec
from davis_core.model_writer import write_model
from davis_core.resample import MILLIMETRE
from davis_core.robot import Robot

CYCLE = 1000  # counts after which a tag repeats
GYRO_STEP = 1e-4  # rad/s about z for each count
NEAREST = 1000  # mm of depth that stand for a count of zero
PATCH = 8  # px on each side of the image's centre that carry the count
BALL = (2.0, 0.0, -1.0)  # m; where a tagged encoder always sees its objects, so that the skill goes on
STATE_JOINT, FRAME_JOINT = 0, 1  # which echo the tags


def write_tagged(source: Path, folder: Path, robot: Robot) -> ModelSpec:
    """Copy a model with its outputs replaced, and return its description."""
    spec, one_hot = load_model(source, robot).spec, np.eye(len(robot.joints))
    actor, encoder = onnx.load(source / model_spec.ACTOR_FILE), None
    probe = {end.name: np.zeros(_shape(end), np.float32) for end in (*actor.graph.input, *actor.graph.output)}
    newest_gyro_z = probe["history"][0, :-1].size + 2
    echoes = {"history": (newest_gyro_z, one_hot[STATE_JOINT])}
    if spec.depth:
        echoes["latent"] = (0, one_hot[FRAME_JOINT])
        encoder = onnx.load(source / model_spec.ENCODER_FILE)
        probe["depth"] = np.zeros((1, spec.depth.height, spec.depth.width), np.float32)
        probe["centres"][:], probe["visibility"][:] = BALL, 1
        middle = spec.depth.height // 2 * spec.depth.width + spec.depth.width // 2
        _override(encoder, "latent", probe["latent"], {"depth": (middle, np.ones(probe["latent"].size))})
        for name in ("centres", "visibility"):
            _override(encoder, name, probe[name], {})
    _override(actor, "action", probe["action"], echoes)
    write_model(folder, spec, actor, encoder, probe)
    return spec


def read_tags(spec: ModelSpec, q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the state's and the frame's count for each row of joint targets."""
    action = (q - spec.default[: q.shape[1]]) / spec.action_scale[: q.shape[1]]
    millimetres = (action[:, FRAME_JOINT] + 1) * DepthGeometry().far / 2 / MILLIMETRE
    return np.rint(action[:, STATE_JOINT] / GYRO_STEP).astype(int), np.rint(millimetres - NEAREST).astype(int)


def ages(sent: np.ndarray, arrived: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the time from the latest sending of each count to the arrival of the command that carries it."""
    newest = np.searchsorted(sent, arrived) - 1
    return np.asarray(arrived - sent[newest - (newest - counts) % CYCLE])


def _shape(end: onnx.ValueInfoProto) -> list[int]:
    return [axis.dim_value or 1 for axis in end.type.tensor_type.shape.dim]


def _override(
    model: onnx.ModelProto, output: str, base: np.ndarray, echoes: Mapping[str, tuple[int, np.ndarray]]
) -> None:
    """Make an output `0 * itself + base`, plus one element of each named input times its weights."""
    graph, original = model.graph, f"untagged_{output}"
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [original if name == output else name for name in names]

    def constant(value: object, dtype: type = np.float32) -> str:
        name = f"tag_constant_{len(graph.initializer)}"
        graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def apply(operator: str, *inputs: str, name: str = "", **attributes: int) -> str:
        name = name or f"tag_{len(graph.node)}"
        graph.node.append(helper.make_node(operator, inputs, [name], domain=None, **attributes))  # type: ignore[arg-type]
        return name

    terms = [apply("Mul", original, constant(0)), constant(base)]
    for name, (place, weights) in echoes.items():
        element = apply("Gather", apply("Flatten", name), constant([place], np.int64), axis=1)
        terms.append(apply("Mul", element, constant(weights)))
    apply("Sum", *terms, name=output)
