"""Writes a run as a model: ONNX graphs that describe themselves, and the weights to resume from."""

import base64
import hashlib
import io
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
import onnx

from davis_core import model_spec
from davis_core.arrays import Array
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.model import Percept, load_model
from davis_core.observation import HISTORY_STEPS, POLICY_RATE
from davis_train import checkpoint, onnx_graph
from davis_train.encoder import encode
from davis_train.program import Program
from davis_train.recipe import load_recipe
from davis_train.skills import load_skill


def export(run: Path, folder: Path) -> None:
    """Export a run's checkpoint. Nothing in `folder` changes unless the new model loads and matches the trainer."""
    saved = checkpoint.load(run)
    name = saved.about.stages[-1].skill
    skill = load_skill(name)
    if skill.objects and saved.about.beta < 1:
        raise DavisError(f"{run} still leans on the simulator's truth (beta {saved.about.beta:.2f}); train it further")
    program = Program(skill, load_recipe(name))
    policy, robot, objects = program.policy, skill.robot, skill.objects
    networks, normalisers, encoder = saved.restore(program.new_weights(0), policy.input_names)

    def see(depth: Array) -> Sequence[Array]:
        assert encoder is not None
        latent, centres, logits = encode(encoder, objects, depth, jnp.float32)
        return latent, centres, jax.nn.sigmoid(logits)

    def act(history: Array, *percept: Array) -> Sequence[Array]:
        observation = policy.observe(history[0], Percept(*(part[0] for part in percept)) if objects else policy.blank())
        return policy.act(networks, normalisers.actor.normalise(observation[None]))[:1]

    random, geometry, graphs = np.random.default_rng(0), DepthGeometry(), {}
    history = normalisers.actor.mean[: np.prod(policy.history_shape)].reshape(1, *policy.history_shape)
    inputs = {"history": history + random.uniform(-0.1, 0.1, history.shape).astype(np.float32)}
    if objects:
        floor = 1 / (0.7 - geometry.rays()[None, ..., 2]) + random.normal(0, 0.02, (geometry.height, geometry.width))
        depth = {"depth": geometry.normalise(np, floor).astype(np.float32)}
        graphs[model_spec.ENCODER_FILE], percept = _graph(see, depth, Percept._fields, {})
        inputs |= percept
    spec = model_spec.ModelSpec(
        format=model_spec.FORMAT,
        skill=name,
        robot=robot.name,
        joint_names=robot.joint_names,
        **{field: tuple(getattr(robot, field).tolist()) for field in ("default", "action_scale", "kp", "kd")},
        policy_rate=POLICY_RATE,
        history_steps=HISTORY_STEPS,
        layout=model_spec.LAYOUT,
        command=skill.command,
        command_low=skill.command_low,
        command_high=skill.command_high,
        objects=objects,
        depth=geometry if objects else None,
        depth_rate=DEPTH_RATE if objects else None,
        encoder_sha256=hashlib.sha256(graphs[model_spec.ENCODER_FILE]).hexdigest() if objects else None,
        training=saved.about.stages,
    )
    description = {model_spec.SPEC_KEY: msgspec.json.encode(spec).decode()}
    graphs[model_spec.ACTOR_FILE], _ = _graph(act, inputs, ["action"], description)

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        draft = Path(temporary)
        shutil.copy(run / checkpoint.WEIGHTS_FILE, draft)
        for file, graph in graphs.items():
            (draft / file).write_bytes(graph)
        load_model(draft, robot)
        for path in sorted(draft.iterdir()):
            path.replace(folder / path.name)


def _graph(
    function: Callable[..., Sequence[Array]], inputs: dict[str, Any], outputs: Sequence[str], metadata: dict[str, str]
) -> tuple[bytes, dict[str, Any]]:
    """Return a graph that holds an input with the trainer's own answer to it, and that answer."""
    with jax.default_matmul_precision("highest"):
        answer = dict(zip(outputs, map(np.asarray, jax.jit(function)(*inputs.values())), strict=True))
    probe, graph = io.BytesIO(), onnx_graph.convert(function, inputs, outputs)
    np.savez(probe, **inputs, **answer)  # type: ignore[arg-type]
    onnx.helper.set_model_props(graph, metadata | {model_spec.PROBE_KEY: base64.b64encode(probe.getvalue()).decode()})
    return graph.SerializeToString(), answer
