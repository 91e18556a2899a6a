"""A training run: where it starts from, its schedule, and its checkpoints."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import jax
import numpy as np

from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.model_spec import Stage
from davis_train import bank, checkpoint
from davis_train.clips import Clip
from davis_train.learner import Optimiser
from davis_train.policy import Weights
from davis_train.program import Program
from davis_train.recipe import MILLION, Recipe
from davis_train.rollout import HORIZON
from davis_train.skills import load_skill

_LOSS_MEMORY = 0.9  # per iteration, of the running loss that pauses annealing


class Trainer:
    """Trains one skill into a folder, carrying on from the checkpoint there if it has one."""

    def __init__(
        self, skill: str, recipe: Recipe, folder: Path, parent: Path | None, seed: int, clips: Sequence[Clip] = ()
    ) -> None:
        """Load the starting weights (the folder's own, the parent's, or those that the recipe names) and compile."""
        self.recipe, self._skill, self._folder, self._seed = recipe, skill, folder, seed
        self._program = program = Program(load_skill(skill), recipe, clips)
        self.steps, self._seconds, self.beta = 0, 0.0, 0.0
        self._earlier: tuple[Stage, ...] = ()
        weights, optimiser = program.new_learner(seed)
        if (folder / checkpoint.WEIGHTS_FILE).exists():
            weights, optimiser = self._resume(weights, optimiser)
        else:
            if parent := parent or (MODELS / recipe.starts_from if recipe.starts_from else None):
                origin = checkpoint.load(parent)
                self._earlier, weights = origin.about.stages, origin.restore(weights, program.policy.input_names)
            weights.networks.log_std[:] = np.log(recipe.first_noise)
        banks = [checkpoint.load(MODELS / name).bank for name in recipe.takes_over_from]
        if not banks and any(recipe.knobs(at)["banked_starts"] for at in (0, recipe.million_steps)):
            raise DavisError("`banked_starts` needs a skill to begin in: name one under `takes_over_from`")
        self._bank = bank.mix(
            banks + ([program.reference.moments] if program.reference else []) or [program.empty_bank]
        )
        self._iterate, self._state = program.build(weights, optimiser, self._bank)

    def iterations(self) -> Iterator[dict[str, np.ndarray]]:
        """Train to the recipe's end, giving each iteration's sums and counts by name."""
        encoder_loss, pending, clock = 0.0, None, time.monotonic()
        while self.steps < self.recipe.million_steps * MILLION:
            millions = self.steps / MILLION
            self.beta = self.recipe.beta(self.beta, millions, encoder_loss)
            knobs = self.recipe.knobs(millions) | {"beta": np.float32(self.beta)}
            if self._program.prior:
                knobs["banked_starts"] = max(knobs["banked_starts"], knobs["prior/starts"])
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
        weights, optimiser, players = jax.tree.map(lambda leaf: np.asarray(leaf.addressable_data(0)), self._state[:3])
        if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(weights)):
            raise DavisError(f"training diverged at step {self.steps}; the last checkpoint in {self._folder} is kept")
        device = f"{jax.device_count()} x {jax.devices()[0].device_kind}"
        stages = *self._earlier, Stage(self._skill, self.steps, round(self._seconds, 1), device)
        about = checkpoint.About(1, stages, self.beta, self._program.policy.input_names, self.recipe.ablations)
        checkpoint.save(self._folder, about, weights, bank.take(players.worlds), optimiser)

    def _resume(self, weights: Weights, optimiser: Optimiser) -> tuple[Weights, Optimiser]:
        folder, saved = self._folder, checkpoint.load(self._folder)
        *earlier, own = saved.about.stages
        if (own.skill, set(saved.about.ablations)) != (self._skill, set(self.recipe.ablations)):
            run = " ".join([own.skill, *saved.about.ablations])
            raise DavisError(f"{folder} holds a run of {run}; give this one a folder of its own with --out")
        if own.steps >= self.recipe.million_steps * MILLION:
            raise DavisError(f"the run in {folder} is finished; export it, or carry on with a larger --million-steps")
        self._earlier, self.steps, self._seconds, self.beta = tuple(earlier), own.steps, own.seconds, saved.about.beta
        if (folder / checkpoint.OPTIMISER_FILE).exists():
            momentum = saved._replace(arrays=checkpoint.read(folder / checkpoint.OPTIMISER_FILE))
            optimiser = momentum.restore(optimiser, self._program.policy.input_names)
        return saved.restore(weights, self._program.policy.input_names), optimiser
