"""Turns bags into one page, with the same facts as JSON and the trials as CSV."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from davis_core.errors import DavisError
from davis_core.robot import load_robot
from davis_eval import eval_page, plots
from davis_eval.page import Page, Part, Table
from davis_eval.protocols import SHEET
from davis_eval.results import METRICS, SUCCESS, Evaluation, Rate, Setup, summarise, wilson
from davis_eval.session import Attempt, Session, read_session

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run a cell that begins with one


class Marked(msgspec.Struct, frozen=True):
    """An attempt that the operator marked, and its line of the sheet if one was followed."""

    bag: str
    attempt: Attempt
    stratum: str
    place: str


class Report(msgspec.Struct, frozen=True):
    """What the JSON file holds."""

    version: Literal[1]
    evaluations: list[Evaluation]  # the referee's trials, pooled where set-up and models agree
    marked: list[Marked]
    marked_success: dict[str, Rate]  # over all marked attempts, then by stratum
    sessions: list[Session]


def write_report(bags: Sequence[Path], out: Path | None = None, sheet: bool = False) -> Path:
    """Write the page, JSON and CSV, by default into a lone bag's folder or else the current one; return the page."""
    bags = list(dict.fromkeys(Path(bag).resolve() for bag in bags))
    out = out or (bags[0] if len(bags) == 1 and bags[0].is_dir() else Path.cwd()) / "report.html"
    if out.suffix.lower() != ".html":
        raise DavisError(f"{out}: the report's name must end in .html")
    sessions = [read_session(bag, load_robot()) for bag in bags]
    marked = _marked(sessions, sheet)
    outcomes = defaultdict(list)
    for mark in marked:
        for stratum in filter(None, ("all", mark.stratum)):
            outcomes[stratum].append(mark.attempt.outcome == SUCCESS and not mark.attempt.fell)
    report = Report(1, _evaluations(sessions), marked, {key: wilson(won) for key, won in outcomes.items()}, sessions)
    out.parent.mkdir(parents=True, exist_ok=True)
    _page(report, sheet).write(out)
    out.with_suffix(".json").write_bytes(msgspec.json.encode(report))
    _write_csv(report, out.with_suffix(".csv"))
    return out


def _evaluations(sessions: Sequence[Session]) -> list[Evaluation]:
    pools = defaultdict(list)
    for session in sessions:
        given = {name: value for name, value in session.settings.items() if value}
        setup = Setup(
            protocol=given.get("protocol", given.get("task", "unknown").replace("_", "-")),
            sim=given.get("robot", "unknown"),
            conditions=given.get("conditions", "unknown"),
            scene=given.get("scene"),
            model=given.get("model"),
            link=given.get("link", "unknown"),
        )
        pools[setup, frozenset(session.models.items())] += session.trials
    return [
        summarise(msgspec.structs.replace(setup, seed=min(trial.seed for trial in trials)), trials)
        for (setup, _), trials in pools.items()
        if trials
    ]


def _marked(sessions: Sequence[Session], sheet: bool) -> list[Marked]:
    """An attempt without a mark is void: it counts for nothing, and the next one takes its line of the sheet."""
    attempts = [(session.bag, attempt) for session in sessions for attempt in session.attempts if attempt.outcome]
    lines = [(stratum, f"{metres} m, {angle:+} deg") for stratum, metres, angle in SHEET] if sheet else [("", "")]
    return [Marked(bag, attempt, *lines[index % len(lines)]) for index, (bag, attempt) in enumerate(attempts)]


def _page(report: Report, sheet: bool) -> Page:
    sessions, headlines, parts = report.sessions, {}, []
    for number, evaluation in enumerate(report.evaluations, 1):
        setup = evaluation.setup
        name = f"{setup.protocol}, {setup.sim}, {setup.conditions}" + (f" ({number})" if number > 1 else "")
        headlines[f"{name} [Wilson 95 %]"] = str(evaluation.success)
        parts += [eval_page.scores(f"Scores: {name}", evaluation), eval_page.trials(f"Trials: {name}", evaluation)]
    if report.marked:
        headlines["marked by the operator [Wilson 95 %]"] = str(report.marked_success["all"])
        parts.append(_marks_part(report, sheet))
    headlines["recorded"] = f"{sum(session.seconds for session in sessions):.0f} s"
    headlines["stops"] = str(sum(len(_stops(session)) for session in sessions))
    warnings = []
    for session in sessions:
        label = f": {Path(session.bag).name}" if len(sessions) > 1 else ""
        parts += _session_parts(session, label)
        warnings += [f"{Path(session.bag).name}: {warning}." for warning in session.warnings]
        if not session.trials and (unmarked := sum(not attempt.outcome for attempt in session.attempts)):
            warnings.append(
                f"{Path(session.bag).name}: {unmarked} attempts have no mark or verdict, and are not scored."
            )
    return Page("Run report", ", ".join(session.bag for session in sessions), headlines, parts, warnings)


def _marks_part(report: Report, sheet: bool) -> Part:
    rows = [
        (Path(m.bag).name, m.attempt.time_s, m.attempt.skill, m.place or None, m.attempt.outcome, _yes(m.attempt.fell))
        for m in report.marked
    ]
    tables = [
        eval_page.rate_table("penalty-12" if sheet else "", report.marked_success),
        Table(("bag", "time (s)", "skill", "start", "mark", "fell"), rows),
    ]
    text = "An attempt with a fall is a failure, whatever its mark. " + (eval_page.CAVEAT if sheet else "")
    return Part("Operator's marks", text, tables=tables)


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"


def _stops(session: Session) -> list[float]:
    return [incident.time_s for incident in session.incidents if incident.reaction != "warning"]


def _session_parts(session: Session, label: str) -> list[Part]:
    incidents = Table(("time (s)", "class", "in state", "cause"), list(map(msgspec.structs.astuple, session.incidents)))
    parts = [Part(f"Stops and warnings{label}", "" if session.incidents else "None was recorded.", tables=[incidents])]
    if session.timeline:
        rows, stops = np.array(session.timeline), _stops(session)
        figures = {
            "Control, second by second. A red line is a stop.": plots.timeline(
                rows, {"worst latency (ms)": 2, "RMS error (rad)": 3}, stops
            ),
            "Motors, second by second.": plots.timeline(rows, {"peak torque (N m)": 4, "hottest (\xb0C)": 5}, stops),
        }
        latency = session.latency_ms
        timing = Table(
            ("beats", "missing", *(f"latency {name} (ms)" for name in latency)),
            [(session.beats, session.missed_beats, *latency.values())],
        )
        header = ("joint", "RMS error (rad)", "RMS torque (N m)", "peak torque (N m)", "peak temperature (\xb0C)")
        joints = Table(header, list(map(msgspec.structs.astuple, session.joints)))
        text = (
            "Latency runs from the bridge's reading of a state to the command that answers it. Error is target minus "
            "position. What a link or a servo does not measure shows as zero."
        )
        parts.append(Part(f"Control and motors{label}", text, figures, [timing, joints]))
    settings = [(name, value) for name, value in session.settings.items() if value != ""]
    tables = [
        Table(("model", "SHA-256"), list(session.models.items())),
        Table(("argument", "value"), settings, "arguments"),
    ]
    return [*parts, Part(f"Set-up{label}", tables=tables)]


def _write_csv(report: Report, path: Path) -> None:
    rows: list[dict[str, object]] = [
        {"bag": session.bag, "judge": "referee", **msgspec.structs.asdict(trial), **trial.metrics}
        for session in report.sessions
        for trial in session.trials
    ]
    rows += [
        {"judge": "operator", **msgspec.structs.asdict(mark), **msgspec.structs.asdict(mark.attempt)}
        for mark in report.marked
    ]
    columns = ("bag", "judge", "seed", "time_s", "skill", "stratum", "place", "outcome", "fell", "seconds", *METRICS)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {k: f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v for k, v in row.items()}
            )
