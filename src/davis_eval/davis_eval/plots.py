"""The figures of reports. Pitches are seen from above, with the goal on the right."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from davis_core.events import State
from davis_core.pitch import load_pitch
from davis_eval.protocols import COLUMNS, RINGS, ROWS, SECTORS
from davis_eval.results import SUCCESS, Trial
from davis_eval.session import Attempt, Second

GOOD, BAD, INK = "#1f6fb2", "#d9480f", "#4d5968"
MAX_PATHS = 300
NEAR_GOAL = 10.0  # m; play that starts further out is drawn without the goal
COURSES_ACROSS = 3


def _figure(rows: int = 1, height: float = 4.4) -> tuple[Figure, list[Axes]]:
    figure = Figure((5.6, height), layout="constrained")
    panels = list(figure.subplots(rows, sharex=True, squeeze=False)[:, 0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
    return figure, panels


def _pitch(trials: Sequence[Trial]) -> tuple[Figure, Axes]:
    figure, (axes,) = _figure()
    if any(trial.robot_start[0] > -NEAR_GOAL for trial in trials):
        goal = load_pitch().goal
        axes.plot(goal.depth * np.array([0, 1, 1, 0]), goal.width / 2 * np.array([1, 1, -1, -1]), color="black")
        axes.axvline(0, color=INK, linewidth=0.5)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", "datalim")
    return figure, axes


def paths(trials: Sequence[Trial]) -> Figure:
    """Draw the paths of robot and ball."""
    figure, axes = _pitch(trials)
    _draw_paths(axes, trials, {"robot": "-", "ball": ":"})
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=8)
    return figure


def courses(trials: Sequence[Trial]) -> Figure:
    """Draw the ball's paths round the waypoints and poles, one panel for each stratum."""
    strata = sorted({trial.stratum for trial in trials})
    rows = -(-len(strata) // COURSES_ACROSS)
    figure = Figure((10.4, 0.3 + 2.4 * rows), layout="constrained")
    for number, stratum in enumerate(strata, 1):
        axes, own = figure.add_subplot(rows, COURSES_ACROSS, number), [t for t in trials if t.stratum == stratum]
        _draw_paths(axes, own, {"ball": "-"})
        axes.set_title(f"{stratum}: {sum(trial.outcome == SUCCESS for trial in own)}/{len(own)}", fontsize=9)
        axes.set_aspect("equal", "datalim")
        axes.tick_params(labelsize=8)
    figure.supxlabel("m; blue is a success and orange a failure", fontsize=9)
    return figure


def _draw_paths(axes: Axes, trials: Sequence[Trial], styles: dict[str, str]) -> None:
    """Failures come first where there are too many to draw."""
    shown = sorted(trials, key=lambda trial: trial.outcome == SUCCESS)[:MAX_PATHS]
    for won, colour, label in ((True, GOOD, "success"), (False, BAD, "failure")):
        if group := [trial for trial in shown if (trial.outcome == SUCCESS) is won]:
            look = {"colors": colour, "linewidths": 1.2, "alpha": max(0.3, len(group) ** -0.25)}
            for name, style in styles.items():
                lines = [np.reshape(getattr(trial, f"{name}_path"), (-1, 2)) for trial in group]
                axes.add_collection(LineCollection(lines, linestyles=style, label=f"{name}, {label}", **look))
            axes.plot(*np.array([trial.robot_start[:2] for trial in group]).T, ".", color=colour)
    for name, fill, size in (("waypoints", "none", 9), ("poles", "full", 4)):
        points = np.reshape(list({point for trial in shown for point in getattr(trial, name)}), (-1, 2))
        axes.plot(*points.T, "o", color="black", fillstyle=fill, markersize=size, markeredgewidth=0.6)
    axes.autoscale_view()


def approaches(attempts: Sequence[Attempt]) -> Figure:
    """Draw the robot's way to the ball in each attempt, in the colour of its mark."""
    figure, (axes,) = _figure()
    shown = [attempt for attempt in attempts if attempt.approach][:MAX_PATHS]
    labels = ["failure" if a.fell else a.outcome if a.outcome in (SUCCESS, None) else "failure" for a in shown]
    for label, colour in ((SUCCESS, GOOD), ("failure", BAD), (None, INK)):
        if lines := [attempt.approach for attempt, own in zip(shown, labels, strict=True) if own == label]:
            axes.add_collection(LineCollection(lines, colors=colour, alpha=0.6, label=label or "not marked"))
            axes.plot(*np.array([line[0] for line in lines]).T, ".", color=colour)
    axes.plot(0, 0, "o", color="black", fillstyle="none", label="ball")
    axes.set(xlabel="along the first heading (m)", ylabel="to its left (m)")
    axes.set_aspect("equal", "datalim")
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=8)
    return figure


def sector_map(trials: Sequence[Trial]) -> Figure:
    """Colour the penalty sector by the success of the robots that started in each cell."""
    area = load_pitch().penalty
    starts = np.array([trial.robot_start[:2] for trial in trials])
    behind = np.array([-area.spot, 0.0]) - starts
    cells = np.stack([np.arctan2(behind[:, 1], behind[:, 0]), np.hypot(*behind.T)], 1)
    angles = np.linspace(-area.half_angle, area.half_angle, SECTORS + 1)
    distances = np.linspace(*area.distance, RINGS + 1)
    corners = -area.spot - np.outer(np.cos(angles), distances), -np.outer(np.sin(angles), distances)
    figure = _success_map(trials, starts, cells, (angles, distances), corners)
    figure.axes[0].plot(-area.spot, 0, "o", color="black", fillstyle="none")
    return figure


def grid_map(trials: Sequence[Trial]) -> Figure:
    """Colour the free-kick area by the success with the balls that lay in each cell."""
    area = load_pitch().free_kick
    balls = np.array([trial.ball_start for trial in trials])
    x = np.linspace(*area.ahead, ROWS + 1) - area.start
    y = np.linspace(-area.half_width, area.half_width, COLUMNS + 1)
    figure = _success_map(trials, balls, balls, (x, y), np.meshgrid(x, y, indexing="ij"))
    figure.axes[0].plot(-area.start, 0, ">", color="black")
    return figure


def _success_map(
    trials: Sequence[Trial],
    places: np.ndarray,
    cells: np.ndarray,
    edges: Sequence[np.ndarray],
    corners: Sequence[np.ndarray],
) -> Figure:
    figure, axes = _pitch(trials)
    won = np.array([trial.outcome == SUCCESS for trial in trials])
    inside = cells.clip([edge[0] for edge in edges], [edge[-1] for edge in edges])
    wins, counts = (np.histogramdd(inside, edges, weights=weights)[0] for weights in (won.astype(float), None))
    rates = np.ma.masked_where(counts == 0, wins / np.maximum(counts, 1))
    mesh = axes.pcolormesh(*corners, rates, cmap="RdYlBu", vmin=0, vmax=1, alpha=0.7, edgecolor="white", linewidth=0.5)
    axes.plot(*places[won].T, ".", color="black", markersize=2)
    axes.plot(*places[~won].T, "x", color="black", markersize=4)
    figure.colorbar(mesh, label="success rate", shrink=0.7)
    return figure


def timeline(rows: Sequence[Second], labels: dict[str, str], stops: Sequence[float]) -> Figure:
    """Stack the labelled fields of a session's timeline under the robot's state, with a line at each stop."""
    figure, (top, *panels) = _figure(len(labels) + 1)
    columns = dict(zip(Second._fields, np.array(rows).T, strict=True))
    top.step(columns["time_s"], columns["state"], color=INK)
    top.set_yticks(list(State), [state.name.lower() for state in State])
    top.set_ylim(-0.3, len(State) - 0.7)
    for axes, (field, label) in zip(panels, labels.items(), strict=True):
        axes.plot(columns["time_s"], columns[field], color=GOOD, linewidth=1, marker=".", markersize=2)
        axes.set_ylabel(label, fontsize=8)
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    for axes in (top, *panels):
        axes.vlines(stops, 0, 1, transform=axes.get_xaxis_transform(), color=BAD, linewidth=0.8)
    panels[-1].set_xlabel("time (s)")
    return figure
