"""Scores a real robot: sets the operator's marks against the paper's sheets of trials."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from davis_eval.protocols import SHEET
from davis_eval.results import DIFFICULTIES, SUCCESS, Rate, wilson
from davis_eval.session import Attempt, Session

COURSES = ("reach a target", "pass an obstacle", "slalom")  # easy, medium, hard


class Sheet(NamedTuple):
    """The starts that an operator works through, top to bottom and then from the top again."""

    skill: str
    lines: Sequence[tuple[str, str]]  # stratum, start


SHEETS = {
    "penalty-12": Sheet("shoot", [(stratum, f"{metres} m, {angle:+} deg") for stratum, metres, angle in SHEET]),
    "dribble-3": Sheet("dribble", list(zip(DIFFICULTIES, COURSES, strict=True))),
}


class Marked(msgspec.Struct, frozen=True):
    """An attempt that counts, and its line of the sheet if one was followed."""

    bag: str
    attempt: Attempt
    stratum: str
    place: str

    @property
    def outcome(self) -> str:
        """The operator's mark, unless the robot fell."""
        return "fell" if self.attempt.fell else str(self.attempt.outcome)


def marked_attempts(sessions: Sequence[Session], sheet: Sheet | None, repeats: int) -> list[Marked]:
    """Return the attempts that count, each line of the sheet taking `repeats` of them in turn.

    An attempt without a mark is void and the next takes its line, unless it ended in a fall that no referee saw.
    """
    attempts = [
        (session.bag, attempt)
        for session in sessions
        for attempt in session.attempts
        if (attempt.outcome or (attempt.fell and not session.trials)) and (not sheet or attempt.skill == sheet.skill)
    ]
    if not any(attempt.outcome for _, attempt in attempts):
        return []
    lines = sheet.lines if sheet else [("", "")]
    return [Marked(*attempt, *lines[index // repeats % len(lines)]) for index, attempt in enumerate(attempts)]


def success_rates(marked: Sequence[Marked]) -> dict[str, Rate]:
    """Return the success over all attempts and then by stratum, or by skill where several ran."""
    mixed = len({mark.attempt.skill for mark in marked}) > 1
    outcomes = defaultdict(list)
    for mark in marked:
        for group in filter(None, ("all", mark.stratum, mark.attempt.skill if mixed else "")):
            outcomes[group].append(mark.outcome == SUCCESS)
    return {group: wilson(won) for group, won in outcomes.items()}
