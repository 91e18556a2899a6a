"""Turns bags into one page, with the same facts as JSON and the trials as CSV."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import asdict

from davis_core.errors import DavisError
from davis_core.robot import load_robot
from davis_eval.bag_reader import BagReader, find_bags
from davis_eval.digest import read_session
from davis_eval.protocols import setup_of_run
from davis_eval.report_page import run_page
from davis_eval.results import METRICS, Evaluation, Rate, Setup, Trial, summarise
from davis_eval.session import Session
from davis_eval.sheets import SHEETS, Marked, marked_attempts, success_rates

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run a cell that begins with one


class Report(msgspec.Struct, frozen=True):
    """What the JSON file holds."""

    version: Literal[1]
    evaluations: list[Evaluation]  # the referee's trials, pooled where set-up and models agree
    sheet: str | None
    marked: list[Marked]
    marked_success: dict[str, Rate]
    sessions: list[Session]


def write_report(paths: Sequence[Path], out: Path | None = None, sheet: str | None = None, repeats: int = 1) -> Path:
    """Write the page, JSON and CSV, by default into the one folder named or else the current one; return the page."""
    paths = [Path(path).resolve() for path in paths]
    out = out or (paths[0] if len(paths) == 1 and paths[0].is_dir() else Path.cwd()) / "report.html"
    if out.suffix.lower() != ".html":
        raise DavisError(f"{out}: the report's name must end in .html")
    bags = dict.fromkeys(BagReader(bag).path for path in paths for bag in find_bags(path))
    sessions = [read_session(bag, load_robot()) for bag in bags if bag.parent not in bags or bag.is_dir()]
    marked = marked_attempts(sessions, SHEETS[sheet] if sheet else None, repeats)
    if sheet and not marked:
        raise DavisError(f"{sheet} needs marked attempts of the {SHEETS[sheet].skill} skill, and none was recorded")
    report = Report(1, _evaluations(sessions), sheet, marked, success_rates(marked), sessions)
    out.parent.mkdir(parents=True, exist_ok=True)
    run_page(sessions, report.evaluations, marked, sheet).write(out)
    out.with_suffix(".json").write_bytes(msgspec.json.encode(report))
    _write_csv(report, out.with_suffix(".csv"))
    return out


def _evaluations(sessions: Sequence[Session]) -> list[Evaluation]:
    pools: dict[tuple[Setup, frozenset[tuple[str, str]]], list[Trial]] = defaultdict(list)
    for session in sessions:
        setup = msgspec.structs.replace(setup_of_run(session.settings), seed=0)
        pools[setup, frozenset(session.models.items())] += session.trials
    return [
        summarise(msgspec.structs.replace(setup, seed=min(trial.seed for trial in trials)), trials)
        for (setup, _), trials in pools.items()
        if trials
    ]


def _write_csv(report: Report, path: Path) -> None:
    rows: list[dict[str, object]] = [
        {"bag": session.bag, "judge": "referee", "place": trial.cell, **asdict(trial), **trial.metrics}
        for session in report.sessions
        for trial in session.trials
    ]
    rows += [{"judge": "operator", **asdict(m), **asdict(m.attempt), "outcome": m.outcome} for m in report.marked]
    columns = ("bag", "judge", "seed", "time_s", "skill", "stratum", "place", "outcome", "fell", "seconds", *METRICS)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            writer.writerow(
                {k: f"'{v}" if isinstance(v, str) and v.startswith(FORMULA_STARTS) else v for k, v in row.items()}
            )
