from functools import cache, partial

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
import onnx
import pytest

from davis_core.config import MODELS
from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.model import Memory, load_model
from davis_core.observation import History, Sample, frames
from davis_core.robot import load_robot
from davis_train import checkpoint
from davis_train.encoder import encode
from davis_train.export import export
from davis_train.program import Program
from davis_train.recipe import load_recipe
from davis_train.skills import load_skill

ROBOT = load_robot()
SHIPPED = sorted(path.parent.name for path in MODELS.glob(f"*/{checkpoint.WEIGHTS_FILE}"))


@cache
def restored(skill, source):
    program = Program(load_skill(skill), load_recipe(skill))
    return program.policy, checkpoint.load(MODELS / source).restore(
        program.new_learner(0)[0], program.policy.input_names
    )


def random_history(random):
    def sample():
        angles = (ROBOT.default + random.normal(0, 0.15, 25) for _ in range(2))
        gravity, speed = random.normal([0, 0, -1], 0.03), random.normal(0, 1, 25) * ROBOT.reports_speed
        return Sample(random.normal(0, 0.3, 3), gravity, next(angles), speed, next(angles), random.uniform(0, 0.4, 3))

    history = History.starting_from(sample())
    for _ in range(4):
        history.push(sample())
    return history


def rewritten(folder, skill, **about):
    saved = checkpoint.load(MODELS / skill)
    description = np.frombuffer(msgspec.json.encode(msgspec.structs.replace(saved.about, **about)), np.uint8)
    checkpoint.write(folder / checkpoint.WEIGHTS_FILE, saved.arrays | {"about": description})
    return folder


@pytest.mark.parametrize("skill", SHIPPED)
def test_a_shipped_model_equals_the_trainers_networks(skill):
    (policy, weights), model = restored(skill, skill), load_model(MODELS / skill, ROBOT)
    see = jax.jit(
        lambda metres: encode(weights.encoder, policy.objects, DepthGeometry().normalise(jnp, metres)[None], "float32")
    )
    respond = jax.jit(partial(policy.respond, weights))
    exported_memory, memory = Memory(), policy.empty_memory
    for random in map(np.random.default_rng, range(5)):
        history, percept = random_history(random), policy.blank()
        if policy.objects:
            metres = 1 / (random.uniform(0.5, 0.9) - DepthGeometry().rays()[..., 2]) * (random.random((80, 168)) > 0.02)
            percept, (latent, centres, logits) = model.encode(metres), see(metres)
            for ours, theirs in zip(percept, (latent, centres, jax.nn.sigmoid(logits)), strict=True):
                np.testing.assert_allclose(ours, theirs[0], atol=1e-4)
            percept = percept._replace(visibility=random.uniform(0.4, 1, len(policy.objects)).astype(np.float32))
        rows = frames(np, history.samples, model.actions, model.spec.command != "none")
        action, _, memory = respond(rows, percept, memory)
        np.testing.assert_allclose(model.action(history, percept, exported_memory), action, atol=1e-4)
    inputs = {tensor.name for tensor in onnx.load(MODELS / skill / "actor.onnx").graph.input}
    assert inputs <= {"history", "latent", "centres", "visibility", "memory"}


def test_another_skills_weights_are_matched_by_the_names_of_the_inputs():
    (old_policy, old), (new_policy, new) = restored("dribble", "dribble"), restored("obstacle_dribble", "dribble")
    before = dict(zip(old_policy.input_names["actor"], old.networks.actor[0].weight, strict=True))
    for name, row in zip(new_policy.input_names["actor"], new.networks.actor[0].weight, strict=True):
        np.testing.assert_array_equal(row, 0 if "_obstacle" in name else before[name])
    np.testing.assert_array_equal(new.encoder.heads["ball"].weight, old.encoder.heads["ball"].weight)


def test_a_run_from_before_an_input_existed_resumes_with_its_momentum():
    program = Program(load_skill("shoot"), load_recipe("shoot"))
    names, (_, optimiser) = program.policy.input_names, program.new_learner(0)
    old = {net: tuple(name for name in rows if "rhythm" not in name) for net, rows in names.items()}
    arrays = {name: array + 1 for name, array in checkpoint.flatten(optimiser).items()}
    first_layers = {name: net for name in arrays for net in names if name.endswith(f"/{net}/0/weight")}
    arrays |= {name: arrays[name][: len(old[net])] for name, net in first_layers.items()}
    about = msgspec.structs.replace(checkpoint.load(MODELS / "shoot").about, input_names=old)
    resumed = checkpoint.flatten(checkpoint.Checkpoint(about, arrays).restore(optimiser, names))
    assert len(first_layers) == 6
    for name, net in first_layers.items():
        np.testing.assert_array_equal(resumed[name][:, 0], ["rhythm" not in row for row in names[net]])


def test_a_dribbler_from_before_the_belief_is_deaf_to_a_new_one():
    program, saved = Program(load_skill("dribble"), load_recipe("dribble")), checkpoint.load(MODELS / "dribble")
    policy, rows = program.policy, saved.about.input_names["actor"]
    kept = ~np.char.startswith(rows, "belief")
    arrays = {name: array for name, array in saved.arrays.items() if not name.startswith("belief")}
    for name in ("networks/actor/0/weight", "normalisers/actor/mean", "normalisers/actor/variance"):
        arrays[name] = arrays[name][kept[: len(arrays[name])]]
    names = {net: saved.about.input_names[net] for net in ("estimator", "critic")} | {"actor": np.array(rows)[kept]}
    old = checkpoint.Checkpoint(msgspec.structs.replace(saved.about, input_names=names), arrays)
    history = frames(np, random_history(np.random.default_rng(0)).samples, program.environment.actions, True)
    one, other = (
        policy.respond(
            old.restore(program.new_learner(seed)[0], policy.input_names), history, policy.blank(), policy.empty_memory
        )
        for seed in range(2)
    )
    assert not np.array_equal(one[1], other[1])
    np.testing.assert_array_equal(one[0], other[0])


def test_a_run_that_still_uses_the_truth_is_not_exported(tmp_path):
    with pytest.raises(DavisError, match="truth"):
        export(rewritten(tmp_path, "shoot", beta=0.9), tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.slow
def test_an_ablation_is_part_of_the_exported_model(tmp_path):
    random = np.random.default_rng(0)
    history = random_history(random)
    export(rewritten(tmp_path, "shoot", ablations=("fixed-head", "no-geometry")), tmp_path / "blinkered")
    model = load_model(tmp_path / "blinkered", ROBOT)
    percept = model.encode(np.ones((80, 168)))._replace(visibility=np.ones(2, np.float32))
    action = model.action(history, percept, Memory())
    assert not action[ROBOT.head].any()
    np.testing.assert_array_equal(
        model.action(history, percept._replace(centres=percept.centres + 1), Memory()), action
    )

    export(rewritten(tmp_path, "shoot", ablations=("scripted-head",)), tmp_path / "scripted")
    model = load_model(tmp_path / "scripted", ROBOT)
    percept = percept._replace(centres=np.float32([[1, 0.3, -1], [3, 0, 0]]))
    yaw, pitch = model.act(history, percept, Memory())[ROBOT.head]
    assert yaw == pytest.approx(history.samples.position[-1, -2] + np.arctan(0.3), abs=1e-4)
    assert pitch + ROBOT.camera.tilt == pytest.approx(np.pi / 4 - 0.2, abs=1e-4)


@pytest.mark.slow
def test_an_encoder_with_large_outputs_is_not_taken_for_damaged(tmp_path):
    path = rewritten(tmp_path, "shoot", ablations=("no-supervision",)) / checkpoint.WEIGHTS_FILE
    arrays = checkpoint.read(path)
    checkpoint.write(path, arrays | {"encoder/latent/weight": 3000 * arrays["encoder/latent/weight"]})
    export(tmp_path, tmp_path / "model")
    assert np.abs(load_model(tmp_path / "model", ROBOT).encode(np.ones((80, 168))).latent).max() > 1000


@pytest.mark.parametrize(("damage", "reason"), [(lambda data: data[:-999], "damaged"), (lambda _: b"", "damaged")])
def test_a_damaged_checkpoint_is_refused(tmp_path, damage, reason):
    (tmp_path / checkpoint.WEIGHTS_FILE).write_bytes(damage((MODELS / "walk" / checkpoint.WEIGHTS_FILE).read_bytes()))
    with pytest.raises(DavisError, match=reason):
        checkpoint.load(tmp_path)


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(DavisError, match="format"):
        checkpoint.load(rewritten(tmp_path, "walk", format=2))


def test_a_write_that_fails_leaves_the_last_checkpoint_whole(tmp_path):
    path = rewritten(tmp_path, "walk") / checkpoint.WEIGHTS_FILE
    with pytest.raises(ValueError):
        checkpoint.write(path, {"first": np.zeros(9), "ragged": [[1], [2, 3]]})
    assert checkpoint.load(tmp_path).about.stages[-1].skill == "walk"
