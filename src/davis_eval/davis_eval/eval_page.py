"""The page of an evaluation, and the parts of it that a bag's report shares."""

from collections.abc import Mapping
from math import sqrt
from pathlib import Path
from statistics import stdev

from davis_eval import plots
from davis_eval.page import Page, Part, Table
from davis_eval.results import FIGURES, METRICS, SUCCESS, Z_95, Evaluation, Rate, film_command

# Jin et al., arXiv:2609.28175, by stratum or metric. Its penalty-12 and dribble-3 figures are from a real robot.
PAPER = {
    "penalty": {"all": 0.85, "easy": 0.95, "medium": 0.96, "hard": 0.56, "e_ang_deg": 23.3, "r_contact": 0.9975},
    "free-kick": {"all": 0.85, "easy": 1.0, "medium": 0.88, "hard": 0.71, "e_ang_deg": 30.2, "r_contact": 0.9927},
    "slalom": {"all": 0.65, "e_vel_m_s": 0.79, "r_bib": 0.74},
    "reach": {"3 m": 0.88, "5 m": 0.84, "8 m": 0.80},
    "detour": {"3 m": 0.92, "5 m": 0.96, "8 m": 0.94},
    "turn": {"turn_bias_percent": 7.1},
    "penalty-12": {"all": 87 / 147, "easy": 26 / 38, "medium": 28 / 49, "hard": 33 / 60},
    "dribble-3": {"all": 58 / 84, "easy": 22 / 28, "medium": 19 / 28, "hard": 17 / 28},
}
CAVEAT = "The paper used another robot, camera and simulator, so its figures are an anchor, not a matched comparison."
MIN_FOR_INTERVAL = 30  # trials; the normal interval of a mean is too narrow for fewer
MAPS = {"penalty": plots.sector_map, "penalty-12": plots.sector_map, "free-kick": plots.grid_map}


def write_page(evaluation: Evaluation, path: Path) -> None:
    """Save an evaluation as one HTML file."""
    setup = evaluation.setup
    route = f"through the ROS graph over the {setup.link} link" if setup.link else "in one process"
    facts = [f"{setup.sim}, {setup.conditions} conditions, {route}", f"seeds from {setup.seed}"]
    facts += [f"{name} {value}" for name, value in (("model", setup.model), ("scene", setup.scene)) if value]
    facts += [f"{setup.factor[0]} held at {setup.factor[1]:g}"] if setup.factor else []
    page = Page(
        title=f"Evaluation: {setup.protocol}",
        subtitle="; ".join(facts),
        headlines={"success [Wilson 95 %]": str(evaluation.success), "falls": str(evaluation.falls)},
        parts=[scores("Scores", evaluation), trials("Trials", evaluation)],
        warnings=["The policy was fed the depth frames of a different trial."] if setup.foreign_depth else [],
    )
    page.write(path)


def rate_table(protocol: str, rates: Mapping[str, Rate]) -> Table:
    """Set success rates beside the paper's."""
    paper = PAPER.get(protocol, {})
    rows = [(name, f"{r.count}/{r.trials}", r.rate, _bounds(r), paper.get(name)) for name, r in rates.items()]
    return Table(("stratum", "successes", "rate", "Wilson 95 %", "paper"), rows)


def scores(title: str, evaluation: Evaluation) -> Part:
    """Return the rates, the metrics, the causes of failure and the pictures from above."""
    protocol, records = evaluation.setup.protocol, evaluation.records
    paper = PAPER.get(protocol, {})
    figures = {}
    if protocol in MAPS:
        figures["Success by start. A dot is a success and a cross a failure."] = MAPS[protocol](records)
    if any(trial.waypoints for trial in records):
        figures["The ball's paths. A ring is a waypoint and a black dot a pole."] = plots.courses(records)
    else:
        figures[f"Paths of {min(len(records), plots.MAX_PATHS)} trials."] = plots.paths(records)
    metrics = [
        (METRICS[key], mean, _interval(evaluation, key), paper.get(key)) for key, mean in evaluation.metrics.items()
    ]
    metrics += [(FIGURES[key], value, None, paper.get(key)) for key, value in evaluation.figures.items()]
    keys = [key for key in METRICS if any(key in means for means in evaluation.stratum_metrics.values())]
    means = [(name, *map(row.get, keys)) for name, row in evaluation.stratum_metrics.items() if row]
    tables = [
        rate_table(protocol, {"all": evaluation.success, **evaluation.strata}),
        Table(("cause of failure", "trials"), list(evaluation.failures.items())),
        Table(("metric", "mean", "95 % interval", "paper"), metrics),
        Table(("stratum", *(METRICS[key] for key in keys)), means),
    ]
    return Part(title, CAVEAT if paper else "", figures, tables)


def trials(title: str, evaluation: Evaluation) -> Part:
    """Return the list of trials, failures first, each with the command that films it."""
    header = ("seed", "stratum", "outcome", "seconds", "video")
    rows = [
        (t.seed, t.stratum, t.outcome, t.seconds, film_command(evaluation.setup, t.seed)) for t in evaluation.records
    ]
    failed, won = ([row for row in rows if (row[2] == SUCCESS) is wanted] for wanted in (False, True))
    text = "A video plays the trial again in one process, so after a run through the graph its outcome can differ."
    tables = [Table(header, failed), Table(header, won, folded=f"successes ({len(won)})")]
    return Part(title, text if evaluation.setup.link else "", tables=tables)


def _bounds(rate: Rate) -> str:
    return f"{rate.low:.3f} to {rate.high:.3f}"


def _interval(evaluation: Evaluation, key: str) -> str | None:
    if key in evaluation.shares:
        return _bounds(evaluation.shares[key])
    values = [trial.metrics[key] for trial in evaluation.records if key in trial.metrics]
    if len(values) < MIN_FOR_INTERVAL:
        return None
    spread = Z_95 * stdev(values) / sqrt(len(values))
    return f"{evaluation.metrics[key] - spread:.3g} to {evaluation.metrics[key] + spread:.3g}"
