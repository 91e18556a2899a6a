"""Writes a run as a model: ONNX graphs that describe themselves, and the weights to resume from."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import onnx
from jax.flatten_util import ravel_pytree

from davis_core import model_spec
from davis_core.arrays import Array
from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.model import MEMORY, NEXT_MEMORY, Percept, load_model
from davis_core.model_writer import write_model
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
    program = Program(skill, load_recipe(name).changed(ablations=saved.about.ablations))
    policy, robot, objects = program.policy, skill.robot, skill.objects
    weights = saved.restore(program.new_learner(0)[0], policy.input_names)

    def see(depth: Array) -> Sequence[Array]:
        assert weights.encoder is not None
        latent, centres, logits = encode(weights.encoder, objects, depth, jnp.float32)
        return latent, centres, jax.nn.sigmoid(logits)

    nothing, unpack = ravel_pytree(policy.empty_memory)

    def act(*batches: Array) -> Sequence[Array]:
        history, *seen, memory = (batch[0] for batch in batches)
        percept = Percept(*seen) if objects else policy.blank()
        action, _, memory = policy.respond(weights, history, percept, unpack(memory))
        return policy.steer(action, history, percept)[None], ravel_pytree(memory)[0][None]

    random, geometry, encoder_graph = np.random.default_rng(0), DepthGeometry(), None
    history = weights.normalisers.actor.mean[: np.prod(policy.history_shape)].reshape(1, *policy.history_shape)
    inputs = {"history": history + random.uniform(-0.1, 0.1, history.shape).astype(np.float32)}
    depth = {}
    if objects:
        floor = 1 / (0.7 - geometry.rays()[None, ..., 2]) + random.normal(0, 0.02, (geometry.height, geometry.width))
        depth = {"depth": geometry.normalise(np, floor).astype(np.float32)}
        encoder_graph, percept = _graph(see, depth, Percept._fields)
        inputs |= percept
    inputs[MEMORY] = random.random((1, nothing.size), np.float32)
    spec = model_spec.ModelSpec.for_robot(
        robot,
        bool(objects),
        skill=name,
        **{field: tuple(getattr(robot, field).tolist()) for field in ("default", "action_scale", "kp", "kd")},
        command=skill.command,
        command_low=skill.command_low,
        command_high=skill.command_high,
        objects=objects,
        training=saved.about.stages,
    )
    actor_graph, action = _graph(act, inputs, ["action", NEXT_MEMORY])

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        draft = Path(temporary)
        shutil.copy(run / checkpoint.WEIGHTS_FILE, draft)
        write_model(draft, spec, actor_graph, encoder_graph, depth | inputs | action)
        load_model(draft, robot)
        for path in sorted(draft.iterdir()):
            path.replace(folder / path.name)


def _graph(
    function: Callable[..., Sequence[Array]], inputs: dict[str, Any], outputs: Sequence[str]
) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """Return a function's graph, and the trainer's own answer to the inputs."""
    with jax.default_matmul_precision("highest"):
        answer = dict(zip(outputs, map(np.asarray, jax.jit(function)(*inputs.values())), strict=True))
    return onnx_graph.convert(function, inputs, outputs), answer
