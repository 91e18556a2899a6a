"""The transfer report: the same seeds and the same simple experiments in MuJoCo and in Gazebo."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from matplotlib.figure import Figure

from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.robot import load_robot
from davis_eval import probes
from davis_eval.page import Page, Part, Table
from davis_eval.results import METRICS, SUCCESS, Evaluation, Setup, Trial, summarise
from davis_eval.runner import play
from davis_sim.engine import TICK, open_engine

ENGINES = ("mujoco", "gazebo")
SAME_DEPTH = 0.01  # m within which two pixels agree


class Transfer(msgspec.Struct, frozen=True):
    """What `--json` writes. Each list has one entry for each of ENGINES."""

    version: Literal[1]
    evaluations: dict[str, list[Evaluation]]  # by protocol
    traces: list[dict[str, probes.Trace]]
    depth: list[list[list[float]]]  # m

    @property
    def depth_gap(self) -> np.ndarray:
        """How far apart the engines are in each pixel."""
        return np.ptp(self.depth, axis=0)


def measure(runs: Sequence[tuple[Setup, int]], workers: int | None) -> Transfer:
    """Run the experiments, and then so many trials of each set-up, in both engines.

    After Ctrl-C it keeps the experiments, and the seeds that both engines have finished.
    """
    robot, traces, depth = load_robot(), [], []
    played: dict[str, list[tuple[Setup, list[Trial]]]] = {}
    with suppress(KeyboardInterrupt):
        for name in ENGINES:
            with closing(open_engine(name, robot)) as engine:
                depth.append(probes.depth(engine, robot).astype(float).round(4).tolist())
                traces.append(probes.traces(engine, robot))
        for setup, trials in runs:
            played[setup.protocol] = pair = [
                (msgspec.structs.replace(setup, sim=name), list[Trial]()) for name in ENGINES
            ]
            for one, records in pair:
                records.extend(play(one, trials, workers))
    if len(traces) < len(ENGINES):
        raise DavisError("it was stopped before its experiments were over")
    evaluations = {
        protocol: [summarise(setup, records[:shared]) for setup, records in pair]
        for protocol, pair in played.items()
        if (shared := min(len(records) for _, records in pair))
    }
    return Transfer(1, evaluations, traces, depth)


def describe(transfer: Transfer) -> str:
    """Return the figures side by side, for the terminal."""
    rows: list[Sequence[object]] = [("", *ENGINES), *_physics(transfer).rows]
    for protocol, pair in transfer.evaluations.items():
        rows += [(f"{protocol}: {label}", *cells) for label, *cells in _scores(pair).rows]
    cells = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell or "-") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def write_page(transfer: Transfer, path: Path) -> None:
    """Save the report as one HTML file."""
    pairs = transfer.evaluations
    parts = [Part(protocol, tables=[_scores(pair), _disagreements(pair)]) for protocol, pair in pairs.items()]
    figures = {"One scene, without noise.": _depth_figure(transfer), "Each experiment.": _trace_figure(transfer)}
    parts.append(Part("First principles", "No policy takes part in these.", figures, [_physics(transfer)]))
    headlines = {f"{name}, {one.setup.sim}": str(one.success) for name, pair in pairs.items() for one in pair}
    Page("Transfer from MuJoCo to Gazebo", "The same models, referees and seeds", headlines, parts).write(path)


def _scores(pair: Sequence[Evaluation]) -> Table:
    rows: list[Sequence[object]] = [("success", *(str(one.success) for one in pair))]
    rows += [(name, *(str(one.strata.get(name, "-")) for one in pair)) for name in pair[0].strata]
    rows.append(("falls", *(str(one.falls) for one in pair)))
    causes = dict.fromkeys(cause for one in pair for cause in one.failures)
    rows += [(f"failed: {cause}", *(one.failures.get(cause, 0) for one in pair)) for cause in causes]
    rows += [(METRICS[key], *(one.metrics.get(key) for one in pair)) for key in pair[0].metrics]
    return Table(("", *ENGINES), rows)


def _disagreements(pair: Sequence[Evaluation]) -> Table:
    rows = [
        (first.seed, first.stratum, first.outcome, second.outcome)
        for first, second in zip(pair[0].records, pair[1].records, strict=True)
        if (first.outcome == SUCCESS) != (second.outcome == SUCCESS)
    ]
    return Table(("seed", "stratum", *ENGINES), rows, folded=f"seeds that succeed in only one engine ({len(rows)})")


def _physics(transfer: Transfer) -> Table:
    rows: list[Sequence[object]] = [
        (f"{name}: {figure}", *(traces[name].figures[figure] for traces in transfer.traces))
        for name, trace in transfer.traces[0].items()
        for figure in trace.figures
    ]
    agreeing = float(np.mean(transfer.depth_gap < SAME_DEPTH))
    return Table(("", *ENGINES), [(f"depth: share of pixels within {SAME_DEPTH} m of MuJoCo's", None, agreeing), *rows])


def _depth_figure(transfer: Transfer) -> Figure:
    figure = Figure((5.6, 6.4), layout="constrained")
    panels: list[tuple[str, Any, float]]
    panels = [(name, image, DepthGeometry().far) for name, image in zip(ENGINES, transfer.depth, strict=True)]
    panels.append(("difference", transfer.depth_gap, 5 * SAME_DEPTH))
    for axes, (title, image, most) in zip(figure.subplots(3), panels, strict=True):
        figure.colorbar(axes.imshow(image, vmin=0, vmax=most), label="m")
        axes.set(title=title, xticks=[], yticks=[])
    return figure


def _trace_figure(transfer: Transfer) -> Figure:
    figure = Figure((5.6, 6.4), layout="constrained")
    for axes, name in zip(figure.subplots(3, 2).flat, transfer.traces[0], strict=True):
        for engine, traces, style in zip(ENGINES, transfer.traces, ("-", "--"), strict=True):
            values = traces[name].values
            axes.plot(TICK * np.arange(1, len(values) + 1), values, style, label=engine)
        axes.set(xlabel="s", ylabel=traces[name].label)
        axes.set_title(name, fontsize=9)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    return figure
