"""How a skill is trained: config/training/SKILL.yaml, joined with the gait weights that all skills share."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np

from davis_core.config import CONFIG, NonNegative, Positive, Section, Share, load
from davis_core.errors import DavisError
from davis_train.ablations import Ablation, is_supervised

RECIPES = CONFIG / "training"
MILLION = 1e6
Curve: TypeAlias = float | Annotated[dict[NonNegative, float], msgspec.Meta(min_length=1)]
"""A constant, or values by million steps with straight lines between them."""
_ONE_OFF = -40.0  # a heavier weight is that of an event, which `penalty_scale` leaves alone
_OPTIMISER = ("entropy", "desired_kl", "encoder_rate")  # the rest of a schedule is the curriculum
_FINE_TUNING_NOISE = 0.45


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


class MotionPrior(Section, frozen=True):
    """How clips are used, when a run is given some."""

    style: Curve = 2.0  # reward per second for moving as they do
    kick_share: Curve = 0.0  # of the frames shown to the discriminator that come from kicks
    rate: Curve = 1e-4
    starts: Share = 0.5  # of episodes that begin in a clip's pose


class Recipe(Section, frozen=True):
    """A whole file."""

    format: Literal[1]
    million_steps: Positive
    schedule: dict[str, Curve]
    rewards: dict[str, Curve]  # per second; a one-off event lasts one step of 0.02 s
    starts_from: str | None = None  # a shipped skill
    takes_over_from: tuple[str, ...] = ()  # shipped skills, in whose moments of play `banked_starts` begin
    first_noise: Positive = 0.67  # standard deviation of the actions when a run begins
    shoves: Curve = 1.0  # how many times as often as in the field the robot is shoved
    orthogonal_steps: bool = False  # PPO's steps are spread evenly over each layer's directions
    annealing: Annealing = Annealing()
    prior: MotionPrior = MotionPrior()
    ablations: tuple[Ablation, ...] = ()
    worlds: Annotated[int, msgspec.Meta(ge=4, le=1 << 20)] = 8192  # over all devices
    encoder_batch: Annotated[int, msgspec.Meta(ge=1)] = 384  # worlds per device

    def __post_init__(self) -> None:
        """Refuse a curve that is not finite, or that would turn the shoves off unnoticed."""
        super().__post_init__()
        for name, curve in (self.schedule | self.rewards | {"shoves": self.shoves}).items():
            if not np.isfinite(list(curve.items()) if isinstance(curve, dict) else curve).all():
                raise ValueError(f"`{name}` must be finite")
        if min(self.shoves.values() if isinstance(self.shoves, dict) else [self.shoves]) < 0:
            raise ValueError("`shoves` cannot be negative")

    def knobs(self, millions: float) -> dict[str, np.float32]:
        """Return every scheduled value at one moment."""
        stage = self.million_steps if "no-curriculum" in self.ablations else millions
        values = {name: _at(curve, millions if name in _OPTIMISER else stage) for name, curve in self.schedule.items()}
        if "no-curriculum" in self.ablations and "close_starts" in values:
            values["close_starts"] = 0
        values["shoves"] = _at(self.shoves, stage)
        values |= {f"prior/{name}": _at(curve, stage) for name, curve in msgspec.structs.asdict(self.prior).items()}
        for name, curve in self.rewards.items():
            weight = _at(curve, stage)
            values[f"reward/{name}"] = weight * values["penalty_scale"] if _ONE_OFF < weight < 0 else weight
        return {name: np.float32(value) for name, value in values.items()}

    def beta(self, last: float, millions: float, encoder_loss: float) -> float:
        """Return the encoder's share in what the actor is told."""
        if "no-annealing" in self.ablations or not is_supervised(self.ablations):
            return 1.0
        return self.annealing.beta(last, millions, encoder_loss)

    def changed(self, **fields: Any) -> "Recipe":
        """Return a copy with other values, checked as a file's are."""
        try:
            return msgspec.convert(msgspec.to_builtins(self) | fields, Recipe)
        except msgspec.ValidationError as error:
            raise DavisError(str(error)) from error

    def fine_tuning(self, skill: str, millions: float) -> "Recipe":
        """Return a short run from the trained skill: the curriculum at its end, and the optimiser's last stretch."""
        end = self.million_steps

        def tail(name: str, curve: Curve) -> Curve:
            if name in _OPTIMISER:
                return {share * millions: _at(curve, end * (1 + share) / 2) for share in np.linspace(0, 1, 11).tolist()}
            return _at(curve, end)

        return self.changed(
            million_steps=millions,
            starts_from=skill,
            first_noise=_FINE_TUNING_NOISE,
            shoves=_at(self.shoves, end),
            annealing={},
            schedule={name: tail(name, curve) for name, curve in self.schedule.items()},
            rewards={name: _at(curve, end) for name, curve in self.rewards.items()},
            prior={name: _at(curve, end) for name, curve in msgspec.structs.asdict(self.prior).items()},
        )


def load_recipe(skill: str, path: Path | None = None) -> Recipe:
    """Load a skill's recipe, or a user's own version of it, which may leave out rewards but adds no name."""
    shipped = load(RECIPES / f"{skill}.yaml", Recipe)
    recipe, gait = load(path, Recipe) if path else shipped, load(RECIPES / "gait.yaml", dict[str, Curve])
    if odd := sorted(recipe.schedule.keys() ^ shipped.schedule.keys()):
        raise DavisError(f"{path}: `schedule` must name what {skill}'s does, but differs in {', '.join(odd)}")
    if odd := sorted(recipe.rewards.keys() - shipped.rewards.keys() - gait.keys()):
        raise DavisError(f"{path}: {skill} has no reward named {', '.join(odd)}")
    return recipe.changed(rewards=gait | recipe.rewards)


def _at(curve: Curve, millions: float) -> float:
    if not isinstance(curve, dict):
        return curve
    return float(np.interp(millions, sorted(curve), [curve[at] for at in sorted(curve)]))
