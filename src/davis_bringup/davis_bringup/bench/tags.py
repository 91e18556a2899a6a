"""Makes each command name the state and the depth frame behind it, so that any stack can be timed from outside.

The robot writes a counter into its gyro and another into the middle of its depth image. A tagged model runs the whole
network, multiplies its answer by zero, and moves two joints by a hair in proportion to the counters.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

from davis_core import model_spec
from davis_core.depth import DepthGeometry
from davis_core.model import load_model
from davis_core.model_spec import ModelSpec
from davis_core.model_writer import write_model
from davis_core.resample import MILLIMETRE
from davis_core.robot import Robot
from davis_core.surgery import Piece

CYCLE = 1000  # counts after which a tag repeats
GYRO_STEP = 1e-4  # rad/s about z for each count
NEAREST = 1000  # mm of depth that stand for a count of zero
PATCH = 8  # px on each side of the image's centre that carry the count
BALL = (2.0, 0.0, -1.0)  # m; where a tagged encoder always sees its objects, so that the skill goes on
STATE_JOINT, FRAME_JOINT = 0, 1  # which echo the tags


class Echo(NamedTuple):
    """One element of an input, added to an output with weights."""

    input: str
    place: int
    output: str
    weights: np.ndarray


def write_tagged(source: Path, folder: Path, robot: Robot) -> ModelSpec:
    """Copy a model with its outputs replaced, and return its description."""
    spec, one_hot = load_model(source, robot).spec, np.eye(len(robot.joints))
    actor = onnx.load(source / model_spec.ACTOR_FILE)
    encoder = onnx.load(source / model_spec.ENCODER_FILE) if spec.depth else None
    ends = [end for model in (actor, encoder) if model for end in (*model.graph.input, *model.graph.output)]
    probe = {end.name: np.zeros([n.dim_value or 1 for n in end.type.tensor_type.shape.dim], np.float32) for end in ends}
    newest_gyro_z = probe["history"][0, :-1].size + 2
    echoes = [Echo("history", newest_gyro_z, "action", one_hot[STATE_JOINT])]
    if encoder:
        probe["centres"][:], probe["visibility"][:] = BALL, 1
        middle = (probe["depth"].size + probe["depth"].shape[-1]) // 2
        encoder = _overridden(encoder, probe, [Echo("depth", middle, "latent", np.ones(probe["latent"].size))])
        echoes.append(Echo("latent", 0, "action", one_hot[FRAME_JOINT]))
    write_model(folder, spec, _overridden(actor, probe, echoes), encoder, probe)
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


def _overridden(model: onnx.ModelProto, probe: Mapping[str, np.ndarray], echoes: Sequence[Echo]) -> onnx.ModelProto:
    """Make each output zero times itself, plus its value in the probe, plus its echoes."""
    inputs, outputs = ({end.name: probe[end.name] for end in ends} for ends in (model.graph.input, model.graph.output))
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [f"untagged/{name}" if name in outputs else name for name in names]
    piece = Piece(model)
    for name, base in outputs.items():
        terms = [
            piece.add("Mul", piece.pick(e.input, np.array([e.place])), e.weights) for e in echoes if e.output == name
        ]
        piece.add("Sum", piece.add("Mul", f"untagged/{name}", np.zeros(())), base, *terms, output=name)
    return piece.cut_out(inputs, outputs)
