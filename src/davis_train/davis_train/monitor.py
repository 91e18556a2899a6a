"""Drives a trainer while showing its progress, logging to TensorBoard and saving as it goes."""

import time
from collections import defaultdict
from pathlib import Path

import jax
import numpy as np
from jax.experimental import multihost_utils
from tensorboardX import SummaryWriter
from tqdm import tqdm

from davis_train.recipe import MILLION
from davis_train.trainer import Trainer

_REPORT_EVERY = 50  # iterations
_SHOWN = ("exploring", "calm", "field", "encoder", "belief", "prior", "ppo")


def train(trainer: Trainer, folder: Path, seconds: float) -> None:
    """Train until the recipe ends or `seconds` have passed."""
    first_host, total = jax.process_index() == 0, round(trainer.recipe.million_steps * MILLION)
    tallies: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    began, first_step = time.monotonic(), trainer.steps
    with (
        SummaryWriter(str(folder), write_to_disk=first_host) as log,
        tqdm(
            total=total, initial=first_step, unit="step", unit_scale=True, disable=None if first_host else True
        ) as bar,
    ):

        def publish() -> None:
            trainer.save()
            figures = {name: amount / count for name, (amount, count) in tallies.items() if count}
            figures["run/steps_per_second"] = speed = (trainer.steps - first_step) / (time.monotonic() - began)
            figures["run/beta"] = trainer.beta
            for name, figure in figures.items():
                log.add_scalar(name, figure, trainer.steps)
            if first_host:
                heading = f"{trainer.steps / MILLION:.1f} M steps, {speed:,.0f} steps/s, beta {trainer.beta:.2f}"
                bar.write("\n".join([heading, *_lines(figures)]))
            tallies.clear()

        for number, report in enumerate(trainer.iterations(), 1):
            bar.update(trainer.steps - bar.n)
            for name, tally in report.items():
                tallies[name] += tally
            if multihost_utils.process_allgather(time.monotonic() - began > seconds).any():
                break
            if number % _REPORT_EVERY == 0:
                publish()
        publish()


def _lines(figures: dict[str, float]) -> list[str]:
    groups = defaultdict(list)
    for path, figure in figures.items():
        group, name = path.split("/")
        groups[group].append(f"{name} {figure:.3g}")
    return [f"  {group}: {', '.join(groups[group])}" for group in _SHOWN if group in groups]
