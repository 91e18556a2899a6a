"""Tolerance sweeps: a protocol's success with one factor at a time held at each of its values."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from davis_core.errors import DavisError
from davis_eval.factors import FACTORS
from davis_eval.results import Rate, Setup
from davis_eval.runner import evaluate

TOLERABLE = 0.9  # of the success rate at the factor's nominal value


class Point(msgspec.Struct, frozen=True):
    """The trials at one value."""

    value: float
    success: Rate
    falls: Rate


class Curve(msgspec.Struct, frozen=True):
    """One protocol against one factor. Every point has the same seeds."""

    setup: Setup
    factor: str
    points: list[Point]

    def tolerance(self) -> tuple[float, float]:
        """Return the unbroken range of values, round the nominal one, that keep TOLERABLE of its success."""
        middle = [point.value for point in self.points].index(FACTORS[self.factor].nominal)
        least = TOLERABLE * self.points[middle].success.rate
        low, high = (
            [*takewhile(lambda point: point.success.rate >= least, side)][-1].value
            for side in (self.points[middle::-1], self.points[middle:])
        )
        return low, high

    def __str__(self) -> str:
        """One line for the terminal."""
        scores = "  ".join(f"{point.value:g}: {point.success.count}/{point.success.trials}" for point in self.points)
        (low, high), label = self.tolerance(), FACTORS[self.factor].label
        return f"{self.setup.protocol}, {label}: holds from {low:g} to {high:g}   [{scores}]"


class Sweep(msgspec.Struct, frozen=True):
    """What `--json` writes."""

    version: Literal[1]
    curves: list[Curve]


def measure(setup: Setup, factor: str, trials: int, workers: int | None) -> Curve:
    """Run so many trials at each value of a factor."""
    points = []
    for value in FACTORS[factor].values:
        evaluation = evaluate(msgspec.structs.replace(setup, factor=(factor, value)), trials, workers)
        points.append(Point(value, evaluation.success, evaluation.falls))
    return Curve(setup, factor, points)


def save(curves: list[Curve], path: Path) -> None:
    """Write curves as JSON."""
    path.write_bytes(msgspec.json.encode(Sweep(1, curves)) + b"\n")


def load(path: Path) -> list[Curve]:
    """Read what `save` wrote."""
    try:
        curves = msgspec.json.decode(path.read_bytes(), type=Sweep).curves
    except msgspec.DecodeError as error:
        raise DavisError(f"{path} is not what `davis sweep --json` writes: {error}") from error
    for curve in curves:
        if curve.factor not in FACTORS or FACTORS[curve.factor].nominal not in (p.value for p in curve.points):
            raise DavisError(f"{path} has a sweep of {curve.factor} that this release cannot read")
    return curves


def plot(curves: Sequence[Curve], path: Path) -> None:
    """Save one panel for each factor, with each protocol's success and its Wilson 95 % band."""
    from matplotlib.figure import Figure  # only here, so that a machine without it can measure

    factors = list(dict.fromkeys(curve.factor for curve in curves))
    protocols = list(dict.fromkeys(curve.setup.protocol for curve in curves))
    columns = min(len(factors), 3)
    rows = -(-len(factors) // columns)
    figure = Figure((3.3 * columns, 2.6 * rows + 0.4), layout="constrained")
    panels = {factor: figure.add_subplot(rows, columns, place) for place, factor in enumerate(factors, 1)}
    lines = {}
    for curve in curves:
        axes, colour = panels[curve.factor], f"C{protocols.index(curve.setup.protocol)}"
        points = [(point.value, point.success.rate, point.success.low, point.success.high) for point in curve.points]
        value, rate, low, high = np.transpose(points)
        (lines[curve.setup.protocol],) = axes.plot(value, rate, "o-", color=colour, markersize=3)
        axes.fill_between(value, low, high, color=colour, alpha=0.15, linewidth=0)
    for factor, axes in panels.items():
        axes.axvline(FACTORS[factor].nominal, color="grey", linestyle=":")
        axes.set(xlabel=FACTORS[factor].label, ylabel="success", ylim=(-0.02, 1.02))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=len(lines), frameon=False)
    figure.savefig(path, dpi=100)
