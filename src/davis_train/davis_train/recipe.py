"""How a skill is trained: config/training/SKILL.yaml, joined with the gait weights that all skills share."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np

from davis_core.config import CONFIG, NonNegative, Positive, Section, load
from davis_core.errors import DavisError

RECIPES = CONFIG / "training"
MILLION = 1e6
Curve: TypeAlias = float | dict[NonNegative, float]
"""A constant, or values by million steps with straight lines between them."""
Count = Annotated[int, msgspec.Meta(ge=1)]


class Annealing(Section, frozen=True):
    """When the actor moves from the truth to the encoder's answers, in million steps."""

    start: NonNegative = 0
    end: NonNegative = 0
    pause_above: NonNegative = 0  # the encoder's running loss
    grace: NonNegative = 0  # from here on there is no pause

    def beta(self, last: float, millions: float, encoder_loss: float) -> float:
        """Return the encoder's share: a square-root ramp that never falls, and waits for a poor encoder."""
        if encoder_loss > self.pause_above and millions < self.grace:
            return last
        share = 1.0 if millions >= self.end else max(millions - self.start, 0) / max(self.end - self.start, 1e-9)
        return max(last, share**0.5)


class Recipe(Section, frozen=True):
    """A whole file."""

    format: Literal[1]
    million_steps: Positive
    schedule: dict[str, Curve]
    rewards: dict[str, Curve]  # per second; a one-off event lasts one step of 0.02 s
    starts_from: str | None = None  # a shipped skill
    takes_over_from: tuple[str, ...] = ()  # shipped skills, in whose moments of play `banked_starts` begin
    first_noise: Positive = 0.67  # standard deviation of the actions when a run begins
    annealing: Annealing = Annealing()
    worlds: Annotated[int, msgspec.Meta(ge=4, le=1 << 20)] = 8192  # over all devices
    encoder_batch: Count = 384  # worlds per device

    def knobs(self, millions: float) -> dict[str, np.float32]:
        """Return every scheduled value at one moment. `penalty_scale` eases the running costs, not the one-off ones."""
        values = {name: _at(curve, millions) for name, curve in self.schedule.items()}
        for name, curve in self.rewards.items():
            weight = _at(curve, millions)
            values[f"reward/{name}"] = weight * values["penalty_scale"] if _ONE_OFF < weight < 0 else weight
        return {name: np.float32(value) for name, value in values.items()}


_ONE_OFF = -40.0


def load_recipe(skill: str, path: Path | None = None) -> Recipe:
    """Load a skill's recipe, or a user's own version of it, which must set the same names."""
    shipped = load(RECIPES / f"{skill}.yaml", Recipe)
    recipe, gait = load(path, Recipe) if path else shipped, load(RECIPES / "gait.yaml", dict[str, float])
    for block in ("schedule", "rewards"):
        if odd := (getattr(recipe, block).keys() ^ getattr(shipped, block).keys()) - gait.keys():
            raise DavisError(
                f"{path}: `{block}` must name what {skill}'s does, but differs in {', '.join(sorted(odd))}"
            )
    return msgspec.structs.replace(recipe, rewards=gait | recipe.rewards)


def _at(curve: Curve, millions: float) -> float:
    if not isinstance(curve, dict):
        return curve
    return float(np.interp(millions, *zip(*sorted(curve.items()), strict=True)))
