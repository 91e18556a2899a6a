"""Loads an exported model, proves that it suits the robot, and runs it with ONNX Runtime."""

import base64
import hashlib
import io
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from davis_core import model_spec
from davis_core.errors import DavisError
from davis_core.limiter import MAX_KD_FACTOR, MAX_KP_FACTOR
from davis_core.model_spec import ModelSpec
from davis_core.observation import ActionMap, History, Sample, frames
from davis_core.robot import Robot

MAX_GRAPH_BYTES = 256 << 20
MEMORY, NEXT_MEMORY = "memory", "next_memory"  # an input and an output of an actor that carries state
WARM_UP_RUNS = 3  # a GPU provider builds and tunes its kernels during the first ones
# ONNX Runtime's name and options for each `provider:=`. TensorFloat-32 would miss the stored outputs.
_CUDA = ("CUDAExecutionProvider", {"use_tf32": "0"})
PROVIDERS: dict[str, list[tuple[str, dict[str, str]]]] = {
    "cpu": [("CPUExecutionProvider", {})],
    "cuda": [_CUDA],
    "tensorrt": [("TensorrtExecutionProvider", {}), _CUDA],
}


class Percept(NamedTuple):
    """What the encoder makes of one depth frame. Objects are in the order of `spec.objects`."""

    latent: NDArray[np.float32]
    centres: NDArray[np.float32]  # m, (objects, 3): level frame along the head, origin on the camera's centre line
    visibility: NDArray[np.float32]  # probability; a centre means nothing while this is low


class Memory:
    """What an actor carries from beat to beat. It starts empty whenever another model answered the last beat."""

    def __init__(self) -> None:
        """Remember nothing."""
        self.owner: Model | None = None
        self.inputs: dict[str, NDArray[np.float32]] = {}


class Model:
    """An actor and, unless it is blind, its encoder."""

    def __init__(self, folder: Path, robot: Robot, provider: str = "cpu") -> None:
        """Load and check a model's folder, and warm it up."""
        graph = _read(folder / model_spec.ACTOR_FILE)
        self._actor = open_graph(graph, model_spec.ACTOR_FILE, provider)
        self.spec = spec = _describe(self._actor)
        self.sha256 = hashlib.sha256(graph).hexdigest()  # covers the encoder too, whose hash is in the spec
        spec.check(robot)
        _check_gains(spec, robot)
        _probe(self._actor, model_spec.ACTOR_FILE)
        if spec.depth:
            graph = _read(folder / model_spec.ENCODER_FILE)
            if hashlib.sha256(graph).hexdigest() != spec.encoder_sha256:
                raise DavisError(f"{model_spec.ENCODER_FILE} is damaged, or was not exported with this actor")
            self._encoder = open_graph(graph, model_spec.ENCODER_FILE, provider)
            _probe(self._encoder, model_spec.ENCODER_FILE)
        self._perceived = [tensor.name for tensor in self._actor.get_inputs() if tensor.name in Percept._fields]
        self._empty = {
            end.name: np.zeros(end.shape, np.float32) for end in self._actor.get_inputs() if end.name == MEMORY
        }
        self.remembers = bool(self._empty)
        self._outputs = ["action", NEXT_MEMORY] if self.remembers else ["action"]
        self.kp, self.kd = np.array(spec.kp), np.array(spec.kd)
        self.actions = ActionMap(np.array(spec.default), np.array(spec.action_scale), robot.lower, robot.upper)
        self._command_range = np.array(spec.command_low), np.array(spec.command_high)
        try:
            fits = self.rehearse()
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise DavisError(f"its description does not fit its graphs' inputs ({error})") from error
        if not fits:
            raise DavisError("its description does not fit its graphs' outputs")

    def encode(self, metres: NDArray[np.floating]) -> Percept:
        """Read one depth frame of the model's geometry, in metres, with 0 for no data."""
        if self.spec.depth is None:
            raise DavisError(f"the {self.spec.skill} model is blind")
        image = self.spec.depth.normalise(np, metres).astype(np.float32)
        return Percept(*(output[0] for output in self._encoder.run(Percept._fields, {"depth": image[None]})))

    def action(
        self, history: History, percept: Percept | None = None, memory: Memory | None = None
    ) -> NDArray[np.float32]:
        """Return the actor's own output, before it is scaled and bounded, and bring `memory` up to date."""
        if memory is None and self.remembers:  # its gait's clock would stand still
            raise DavisError(f"the {self.spec.skill} model carries state: pass the same Memory() on every beat")
        samples, commanded = history.samples, self.spec.command != "none"
        if commanded:
            low, high = self._command_range
            samples = samples._replace(command=np.minimum(np.maximum(samples.command, low), high))
        inputs = {"history": frames(np, samples, self.actions, commanded).astype(np.float32)[None]}
        if percept is not None:
            inputs |= {name: getattr(percept, name)[None] for name in self._perceived}
        inputs |= memory.inputs if memory and memory.owner is self else self._empty
        actions, *carried = self._actor.run(self._outputs, inputs)
        if memory:
            memory.owner, memory.inputs = self, dict(zip(self._empty, carried, strict=True))
        action: NDArray[np.float32] = actions[0]
        return action

    def act(
        self, history: History, percept: Percept | None = None, memory: Memory | None = None
    ) -> NDArray[np.float64]:
        """Return joint targets in rad, inside the joints' ranges. A NaN stays a NaN, for the checks to find."""
        targets: NDArray[np.float64] = self.actions.targets(np, self.action(history, percept, memory))
        return targets

    def rehearse(self) -> bool:
        """Answer one beat with a new frame, for a robot at rest; tell whether the answers have the sizes described."""
        default, still, depth = self.actions.default, np.zeros(3), self.spec.depth
        percept = self.encode(np.full((depth.height, depth.width), depth.far)) if depth else None
        history = History.starting_from(Sample(still, still, default, 0 * default, default, still))
        action = self.action(history, percept, Memory())
        return action.shape == default.shape and (
            percept is None or percept.centres.shape == (len(self.spec.objects), 3)
        )


def load_model(folder: Path, robot: Robot, provider: str = "cpu") -> Model:
    """Load a model's folder, or say what is wrong with it."""
    try:
        return Model(folder, robot, provider)
    except DavisError as error:
        raise DavisError(f"cannot use the model in {folder}: {error}") from error


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_GRAPH_BYTES:
            raise DavisError(f"{path.name} is over the limit of {MAX_GRAPH_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise DavisError(f"{path.name}: {error.strerror}") from error


def open_graph(graph: bytes, name: str, provider: str = "cpu") -> onnxruntime.InferenceSession:
    """Open an ONNX graph on the provider that was asked for, and on no other."""
    wanted, available = PROVIDERS[provider][0][0], onnxruntime.get_available_providers()
    if wanted not in available:
        raise DavisError(
            f"provider {provider} is missing: this ONNX Runtime has {', '.join(available)}. "
            "Uninstall onnxruntime and install onnxruntime-gpu, or use the cpu provider"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # the default pool spins on every core
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=PROVIDERS[provider])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise DavisError(f"{name} is not a whole ONNX file ({error})") from error
    if session.get_providers()[0] != wanted:  # ONNX Runtime only logs this, and carries on elsewhere
        raise DavisError(f"provider {provider} did not start: install the libraries that the log above names")
    session.disable_fallback()
    return session


def _describe(actor: onnxruntime.InferenceSession) -> ModelSpec:
    text = actor.get_modelmeta().custom_metadata_map.get(model_spec.SPEC_KEY)
    if text is None:
        raise DavisError("it does not describe itself, so neither `davis export` nor `davis import` wrote it")
    try:
        fields = msgspec.json.decode(text, type=dict)
        if fields.get("format") != model_spec.FORMAT:
            raise DavisError(f"its format is {fields.get('format')}, and this release reads {model_spec.FORMAT}")
        return msgspec.convert(fields, ModelSpec)
    except msgspec.DecodeError as error:
        raise DavisError(f"its description is damaged ({error})") from error


def _check_gains(spec: ModelSpec, robot: Robot) -> None:
    """Refuse gains that the bridge would cut down, which would run the policy on a robot that it never met."""
    for name, gains, most in (("kp", spec.kp, MAX_KP_FACTOR * robot.kp), ("kd", spec.kd, MAX_KD_FACTOR * robot.kd)):
        joint = int((gains / most).argmax())
        if gains[joint] > most[joint]:
            raise DavisError(
                f"its {name} for {robot.joint_names[joint]} is {gains[joint]:g}, over the limit of {most[joint]:.3g}"
            )


def _probe(session: onnxruntime.InferenceSession, name: str) -> None:
    """Reproduce the stored output, which also warms the session up."""
    text = session.get_modelmeta().custom_metadata_map.get(model_spec.PROBE_KEY)
    if text is None:
        raise DavisError(f"{name} holds no stored output to check")
    try:
        stored = dict(np.load(io.BytesIO(base64.b64decode(text))))
        for _ in range(WARM_UP_RUNS):
            outputs = session.run(None, {tensor.name: stored[tensor.name] for tensor in session.get_inputs()})
        pairs = {
            end.name: (output, stored[end.name]) for end, output in zip(session.get_outputs(), outputs, strict=True)
        }
    except Exception as error:  # base64, zipfile, numpy and ONNX Runtime each have their own
        raise DavisError(f"{name} cannot be run on its stored input ({error})") from error
    for tensor, (output, expected) in pairs.items():
        tolerance = max(model_spec.PROBE_TOLERANCE, model_spec.PROBE_SHARE * np.abs(expected).max(initial=0))
        if output.shape != expected.shape or not np.allclose(output, expected, rtol=0, atol=tolerance):
            raise DavisError(f"{name} does not reproduce its stored {tensor}: the weights are damaged")
