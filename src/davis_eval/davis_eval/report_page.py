"""The page of one or more recorded runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import astuple

from davis_eval import eval_page, plots
from davis_eval.page import Page, Part, Table
from davis_eval.results import Evaluation
from davis_eval.session import Session
from davis_eval.sheets import Marked, success_rates


def run_page(
    sessions: Sequence[Session], evaluations: Sequence[Evaluation], marked: Sequence[Marked], sheet: str | None
) -> Page:
    """Put the scores first, and then each bag's stops, control and set-up."""
    headlines, parts = {}, []
    for number, evaluation in enumerate(evaluations, 1):
        setup = evaluation.setup
        name = f"{setup.protocol}, {setup.sim}, {setup.conditions}" + (f" ({number})" if number > 1 else "")
        headlines[f"{name} [Wilson 95 %]"] = str(evaluation.success)
        parts += [eval_page.scores(f"Scores: {name}", evaluation), eval_page.trials(f"Trials: {name}", evaluation)]
    if marked:
        headlines["marked by the operator [Wilson 95 %]"] = str(success_rates(marked)["all"])
        parts.append(_marks(marked, sheet))
    headlines["recorded"] = f"{sum(session.seconds for session in sessions):.0f} s"
    headlines["stops"] = str(sum(len(_stops(session)) for session in sessions))
    warnings, counted = [], {(mark.bag, mark.attempt.time_s) for mark in marked}
    for session in sessions:
        name = Path(session.bag).name
        parts += _session_parts(session, f": {name}" if len(sessions) > 1 else "")
        warnings += [f"{name}: {warning}." for warning in session.warnings]
        void = sum((session.bag, attempt.time_s) not in counted for attempt in session.attempts)
        if void and not session.trials:
            warnings.append(f"{name}: attempts without a mark or verdict are not scored ({void}).")
    return Page("Run report", ", ".join(session.bag for session in sessions), headlines, parts, warnings)


def _marks(marked: Sequence[Marked], sheet: str | None) -> Part:
    rows = [
        (Path(m.bag).name, m.attempt.time_s, m.attempt.skill, m.place or None, m.attempt.seconds, m.outcome)
        for m in marked
    ]
    tables = [
        eval_page.rate_table(sheet or "", success_rates(marked)),
        Table(("bag", "time (s)", "skill", "start", "seconds", "outcome"), rows),
    ]
    text = "An attempt with a fall is a failure, whatever its mark. " + (eval_page.CAVEAT if sheet else "")
    return Part("Operator's marks", text, tables=tables)


def _stops(session: Session) -> list[float]:
    return [incident.time_s for incident in session.incidents if incident.reaction != "warning"]


def _session_parts(session: Session, label: str) -> Iterator[Part]:
    if not session.trials and any(attempt.approach for attempt in session.attempts):
        caption = "The robot relative to the ball, from the policy's own estimates. A ball that rolls moves the line."
        yield Part(f"Approaches{label}", figures={caption: plots.approaches(session.attempts)})
    incidents = Table(("time (s)", "class", "in state", "cause"), list(map(astuple, session.incidents)))
    yield Part(f"Stops and warnings{label}", "" if session.incidents else "None was recorded.", tables=[incidents])
    if session.timeline:
        yield _control(session, label)
    settings = [(name, value) for name, value in session.settings.items() if value != ""]
    models = Table(("model", "SHA-256"), list(session.models.items()))
    yield Part(f"Set-up{label}", tables=[models, Table(("argument", "value"), settings, "arguments")])


def _control(session: Session, label: str) -> Part:
    panels = {
        "Control, second by second. A red line is a stop.": {
            "worst_latency_ms": "worst latency (ms)",
            "rms_error_rad": "RMS error (rad)",
        },
        "Motors, second by second.": {"peak_torque_nm": "peak torque (N m)", "peak_temperature_c": "hottest (\xb0C)"},
    }
    figures = {text: plots.timeline(session.timeline, columns, _stops(session)) for text, columns in panels.items()}
    timing = Table(
        ("beats", "missing", *(f"latency {name} (ms)" for name in session.latency_ms)),
        [(session.beats, session.missed_beats, *session.latency_ms.values())],
    )
    header = ("joint", "RMS error (rad)", "RMS torque (N m)", "peak torque (N m)", "peak temperature (\xb0C)")
    text = (
        "Latency runs from the bridge's reading of a state to the command that answers it. Error is target minus "
        "position. What a link or a servo does not measure shows as zero."
    )
    return Part(f"Control and motors{label}", text, figures, [timing, Table(header, [*map(astuple, session.joints)])])
