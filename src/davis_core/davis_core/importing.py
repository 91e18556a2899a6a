"""Turns one ONNX graph in the paper's interface into a model's folder.

The nodes that depend on depth alone become the encoder, which runs once a frame, and the rest become the actor.
The stored outputs are those of the user's untouched graph, so every later loading proves the surgery again.
"""

import math
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx

from davis_core.config import load
from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.manifest import Manifest, Translation
from davis_core.model import MAX_GRAPH_BYTES, Model, Percept, open_graph
from davis_core.model_spec import ModelSpec
from davis_core.model_writer import write_model
from davis_core.observation import COMMAND_SIZE, HISTORY_STEPS
from davis_core.robot import Robot
from davis_core.surgery import Piece, downstream

OWN = "own/"  # goes before the user's names, which may be the same as ours
LEAST_OPSET = 9
_GEOMETRY = DepthGeometry()


def import_policy(manifest_file: Path, folder: Path, robot: Robot) -> ModelSpec:
    """Write the model that a manifest describes, unless it would not load; return its description."""
    manifest = load(manifest_file, Manifest)
    try:
        translation = Translation(manifest, robot)
        policy = _Policy(manifest_file.parent / Path(manifest.graph).expanduser(), translation)
        spec = translation.spec(folder.resolve().name, sees=bool(policy.depth))
        with tempfile.TemporaryDirectory() as draft:
            write_model(Path(draft), spec, policy.actor(), policy.encoder() if policy.depth else None, policy.probe)
            Model(Path(draft), robot)
            folder.mkdir(parents=True, exist_ok=True)
            for path in Path(draft).iterdir():
                shutil.copy(path, folder)
    except DavisError as error:
        raise DavisError(f"{manifest_file}: {error}") from error
    return spec


def _read(path: Path) -> onnx.ModelProto:
    try:
        if path.stat().st_size > MAX_GRAPH_BYTES:
            raise DavisError(f"{path} is over the limit of {MAX_GRAPH_BYTES >> 20} MiB")
        model = onnx.load(path, format="protobuf")
        onnx.checker.check_model(model)
    except OSError as error:
        raise DavisError(f"{path}: {error.strerror}") from error
    except DavisError:
        raise
    except Exception as error:  # protobuf's and ONNX's errors share no base class
        raise DavisError(f"{path} is not a whole ONNX file ({error})") from error
    if any(entry.domain in ("", "ai.onnx") and entry.version < LEAST_OPSET for entry in model.opset_import):
        raise DavisError(f"{path} is too old: export it with opset {LEAST_OPSET} or later")
    if branching := [node.op_type for node in model.graph.node if any(a.HasField("g") for a in node.attribute)]:
        raise DavisError(f"{path} has control flow ({branching[0]}), which cannot be split: export it by tracing")
    return onnx.compose.add_prefix(model, OWN, rename_functions=False)


class _Policy:
    """A user's graph, whose inputs are told apart by their sizes, and what it makes of one standing robot's view."""

    def __init__(self, path: Path, translation: Translation) -> None:
        self._model, self._translation, manifest = _read(path), translation, translation.manifest
        self._shapes = self._input_shapes()
        self.depth, self._gathers = self._match_inputs()
        by_body = downstream(self._model, self._gathers)
        by_depth = downstream(self._model, [self.depth] if self.depth else []) - by_body
        shared = (name for node in self._model.graph.node if by_body.intersection(node.input) for name in node.input)
        self._cut = sorted(by_depth.intersection(shared))
        if self.depth and not self._cut:
            raise DavisError("the graph's action does not depend on its depth input")
        self._centres, self._visibility = (
            [OWN + name for name in names] for names in (manifest.centres, manifest.visibility)
        )
        if strangers := [name for name in (*self._centres, *self._visibility) if name not in by_depth]:
            raise DavisError(f"the graph has no tensor {strangers[0].removeprefix(OWN)!r} that depends on depth alone")

        low, high = manifest.depth_range
        self._gain, self._offset = np.array((high - low) / 2, np.float32), np.array((high + low) / 2, np.float32)
        self.probe = self._standing_view()
        self._values = self._run(path.name)
        self._action = self._find_action(by_body)
        limit = np.float32(manifest.action_limit or np.inf)
        action = self._values[self._action].ravel().clip(-limit, limit)[translation.order] * translation.signs
        if not np.isfinite(action).all():
            raise DavisError("the graph's action is not finite for a robot that stands still")
        self.probe |= {"action": action[None].astype(np.float32)} | (self._percept() if self.depth else {})

    def encoder(self) -> onnx.ModelProto:
        """Return the graph from our depth image to a `Percept`, whose latent is all that the actor needs of it."""
        piece, probe = Piece(self._model), self.probe
        scaled = piece.add("Add", piece.add("Mul", "depth", self._gain), self._offset)
        piece.reshape(scaled, self._shapes[self.depth], self.depth)
        piece.reshape(piece.join(self._cut), probe["latent"].shape, "latent")
        if self._centres:
            piece.reshape(piece.join(self._centres), probe["centres"].shape, "centres")
            chance = piece.add(
                "Sigmoid" if self._translation.manifest.visibility_is_logit else "Identity",
                piece.join(self._visibility),
            )
            piece.reshape(chance, probe["visibility"].shape, "visibility")
        else:
            for name in ("centres", "visibility"):
                piece.add("Identity", probe[name], output=name)
        return piece.cut_out({"depth": probe["depth"]}, {name: probe[name] for name in Percept._fields})

    def actor(self) -> onnx.ModelProto:
        """Return the graph from our history, and that latent, to an action in our joint order."""
        piece, translation, start = Piece(self._model), self._translation, 0
        for name, (places, factors) in self._gathers.items():
            piece.reshape(piece.add("Mul", piece.pick("history", places), factors), self._shapes[name], name)
        for name in self._cut:
            value = self._values[name]
            part = piece.reshape(piece.pick("latent", start + np.arange(value.size)), value.shape)
            piece.add("Cast", part, output=name, to=onnx.helper.np_dtype_to_tensor_dtype(value.dtype))
            start += value.size
        action = piece.add("Mul", piece.pick(piece.join([self._action]), translation.order), translation.signs)
        if limit := translation.manifest.action_limit:
            action = piece.add("Max", piece.add("Min", action, np.array(limit)), np.array(-limit))
        piece.reshape(action, self.probe["action"].shape, "action")
        inputs: dict[str, np.ndarray] = {
            name: value for name, value in self.probe.items() if name in ("history", "latent")
        }
        return piece.cut_out(inputs, {"action": self.probe["action"]})

    def _input_shapes(self) -> dict[str, list[int]]:
        constants, shapes = {tensor.name for tensor in self._model.graph.initializer}, {}
        for tensor in self._model.graph.input:
            if tensor.name not in constants:
                if tensor.type.tensor_type.elem_type != onnx.TensorProto.FLOAT:
                    raise DavisError(f"the input {tensor.name.removeprefix(OWN)!r} is not float32")
                shapes[tensor.name] = [max(side.dim_value, 1) for side in tensor.type.tensor_type.shape.dim]
        return shapes

    def _match_inputs(self) -> tuple[str, dict[str, tuple[np.ndarray, np.ndarray]]]:
        """Return the depth input's name, if there is one, and how each other input is made from our history."""
        translation, sizes = self._translation, {name: math.prod(shape) for name, shape in self._shapes.items()}
        apart = translation.manifest.command != "none" and COMMAND_SIZE in sizes.values()
        wanted = [translation.history(commanded=not apart), *([translation.command()] if apart else [])]
        if translation.manifest.command != "none" and not apart and "command" not in translation.manifest.terms:
            raise DavisError("`terms` lacks command")
        by_size, image = (
            {len(places): (places, factors) for places, factors in wanted},
            [_GEOMETRY.height, _GEOMETRY.width],
        )
        depth = next(
            (
                name
                for name, shape in self._shapes.items()
                if [n for n in shape if n > 1] in (image, [math.prod(image)])
            ),
            "",
        )
        sizes.pop(depth, None)
        if sorted(sizes.values()) != sorted(by_size):
            found = ", ".join(f"{name.removeprefix(OWN)} {shape}" for name, shape in self._shapes.items())
            raise DavisError(
                f"the graph's inputs are {found}. With `command: {translation.manifest.command}` they must be a "
                f"history of {len(wanted[0][0])} values and, unless it is blind, a depth image of {image[0]} rows by "
                f"{image[1]}"
            )
        return depth, {name: by_size[size] for name, size in sizes.items()}

    def _standing_view(self) -> dict[str, np.ndarray]:
        random = np.random.default_rng(0)
        history = random.uniform(-0.1, 0.1, (1, HISTORY_STEPS, self._translation.width))
        history[..., 5] -= 1  # gravity
        floor = _GEOMETRY.normalise(np, 1 / (0.7 - _GEOMETRY.rays()[None, ..., 2]))
        return {"history": history.astype(np.float32), "depth": floor.astype(np.float32)}

    def _run(self, name: str) -> dict[str, np.ndarray]:
        """Return the graph's outputs, and the tensors within it that the encoder is to give."""
        history = self.probe["history"].ravel()
        flat = {name: history[places] * factors.astype(np.float32) for name, (places, factors) in self._gathers.items()}
        flat |= {self.depth: self.probe["depth"] * self._gain + self._offset} if self.depth else {}
        values = {name: value.reshape(self._shapes[name]) for name, value in flat.items()}
        opened = onnx.ModelProto()
        opened.CopyFrom(self._model)
        inner = (
            {*self._cut, *self._centres, *self._visibility} - {end.name for end in opened.graph.output} - set(values)
        )
        opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in sorted(inner))
        session = open_graph(opened.SerializeToString(), name)
        try:
            return values | dict(zip((end.name for end in opened.graph.output), session.run(None, values), strict=True))
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise DavisError(f"{name} fails on one robot's inputs ({error})") from error

    def _find_action(self, by_body: set[str]) -> str:
        named, joints = self._translation.manifest.action, len(self._translation.order)
        outputs = {end.name.removeprefix(OWN): self._values[end.name].size for end in self._model.graph.output}
        fitting = [
            name for name, size in outputs.items() if size == joints and OWN + name in by_body and named in ("", name)
        ]
        if len(fitting) != 1:
            raise DavisError(f"`action` must name one output of {joints} values; the outputs' sizes are {outputs}")
        return OWN + fitting[0]

    def _percept(self) -> dict[str, np.ndarray]:
        manifest, count = self._translation.manifest, len(self._translation.manifest.objects)
        latent, centres, visibility = (
            np.concatenate([np.zeros(0), *(self._values[name].ravel() for name in names)])
            for names in (self._cut, self._centres, self._visibility)
        )
        if (centres.size, visibility.size) != (3 * count, count):
            raise DavisError(
                f"{count} `objects` need {3 * count} values in `centres` and {count} in `visibility`, "
                f"not {centres.size} and {visibility.size}"
            )
        if manifest.visibility_is_logit:
            visibility = (1 + np.tanh(visibility / 2)) / 2
        parts = Percept(latent, centres.reshape(count, 3), visibility)._asdict()
        return {name: value[None].astype(np.float32) for name, value in parts.items()}
