"""A training run: where it starts from, its schedule, and its checkpoints."""

import time
from collections.abc import Iterator
from pathlib import Path

import jax
import numpy as np

from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.model_spec import Stage
from davis_train import checkpoint
from davis_train.learner import Optimiser
from davis_train.program import BANK_SIZE, Program
from davis_train.recipe import MILLION, Recipe
from davis_train.rollout import HORIZON
from davis_train.skills import load_skill
from davis_train.world import Bank, World

_LOSS_MEMORY = 0.9  # per iteration, of the running loss that pauses annealing
_KICKING_DISTANCE, _KICKING_TIME = 0.35, 0.5  # m from a foot to the ball, or s since it was touched


class Trainer:
    """Trains one skill into a folder, carrying on from the checkpoint there if it has one."""

    def __init__(self, skill: str, recipe: Recipe, folder: Path, parent: Path | None = None, seed: int = 0) -> None:
        """Load the starting weights: the folder's own, else the parent's, else those of the recipe's skill."""
        self.recipe, self._skill, self._folder, self._seed = recipe, skill, folder, seed
        self._program = program = Program(load_skill(skill), recipe)
        self.steps, self._seconds, self.beta = 0, 0.0, 0.0
        self._earlier: tuple[Stage, ...] = ()
        weights, names = program.new_weights(seed), program.policy.input_names
        optimiser = Optimiser.new(weights)
        if (folder / checkpoint.WEIGHTS_FILE).exists():
            origin = checkpoint.load(folder)
            *earlier, own = origin.about.stages
            if own.skill != skill:
                raise DavisError(f"{folder} holds a run of {own.skill}; give {skill} a folder of its own")
            self._earlier, self.steps, self._seconds = tuple(earlier), own.steps, own.seconds
            self.beta, weights = origin.about.beta, origin.restore(weights, names)
            if (folder / checkpoint.OPTIMISER_FILE).exists():
                optimiser = checkpoint.unflatten(checkpoint.read(folder / checkpoint.OPTIMISER_FILE), optimiser)
        else:
            if parent := parent or (MODELS / recipe.starts_from if recipe.starts_from else None):
                origin = checkpoint.load(parent)
                self._earlier, weights = origin.about.stages, origin.restore(weights, names)
            weights.networks.log_std[:] = np.log(recipe.first_noise)
        banks = [checkpoint.load(MODELS / name).bank for name in recipe.takes_over_from] or [program.empty_bank]
        self._bank = jax.tree.map(lambda *rows: np.concatenate(rows)[:: len(rows)], *banks)
        self._iterate, self._state = program.build(weights, optimiser, self._bank)

    def iterations(self) -> Iterator[dict[str, np.ndarray]]:
        """Train to the recipe's end, giving each iteration's sums and counts by name."""
        encoder_loss, pending, clock = 0.0, None, time.monotonic()
        while self.steps < self.recipe.million_steps * MILLION:
            millions = self.steps / MILLION
            self.beta = self.recipe.annealing.beta(self.beta, millions, encoder_loss)
            knobs = self.recipe.knobs(millions) | {"beta": np.float32(self.beta)}
            seeds = np.random.SeedSequence([self._seed, self.steps]).generate_state(2)
            self._state, newest = self._iterate(self._state, self._bank, seeds, np.bool_(pending is None), knobs)
            self.steps += self.recipe.worlds * HORIZON
            report, pending = jax.device_get(pending or {}), newest  # one behind, so that the device never waits
            self._seconds, clock = self._seconds + time.monotonic() - clock, time.monotonic()
            if "encoder/loss" in report:
                total, count = report["encoder/loss"]
                encoder_loss += (1 - _LOSS_MEMORY) * (total / count - encoder_loss)
            yield report
        yield jax.device_get(pending or {})

    def save(self) -> None:
        """Write a checkpoint; of several hosts, only the first does."""
        if jax.process_index() != 0:
            return
        weights, optimiser, players = jax.tree.map(lambda leaf: np.asarray(leaf.addressable_data(0)), self._state)
        if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(weights)):
            raise DavisError(f"training diverged at step {self.steps}; the last checkpoint in {self._folder} is kept")
        device = f"{jax.device_count()} x {jax.devices()[0].device_kind}"
        stages = *self._earlier, Stage(self._skill, self.steps, round(self._seconds, 1), device)
        about = checkpoint.About(1, stages, self.beta, self._program.policy.input_names)
        checkpoint.save(self._folder, about, weights, _moments(players.worlds), optimiser)


def _moments(worlds: World) -> Bank:
    """Take a bank from the worlds as they are, up to half of it from those that are kicking."""
    qpos, qvel, _ = worlds.motion
    to_ball = np.linalg.norm(worlds.pose.feet - qpos[:, None, -7:-4], axis=-1).min(1)
    kicking = (to_ball < _KICKING_DISTANCE) | (worlds.since_touch < _KICKING_TIME)
    rows = np.concatenate(
        [np.flatnonzero(kicking)[: BANK_SIZE // 2], np.flatnonzero(~kicking), np.flatnonzero(kicking)]
    )
    rows = np.resize(rows, BANK_SIZE)
    return Bank(qpos[rows], qvel[rows], worlds.target[rows])
