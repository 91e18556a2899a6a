"""What the operator is told: a line for each change, and the figures of the status view."""

import math
from collections.abc import Iterator

from davis_core.events import Event, Reaction, State
from davis_core.guard import Guard
from davis_core.messages import Status
from davis_core.pad import Request, chord_name
from davis_core.robot import Robot

START_UP = 2.0  # s in which the other nodes appear, and their absence is no news
PACE = 0.5  # s between prompts


def state_name(status: Status) -> str:
    """Return the state, with the skill's name while one runs."""
    return f"skill {status.skill}" if status.state is State.SKILL else status.state.name.lower()


def next_step(status: Status) -> str:
    """Return what blocks the step up, or how to take it."""
    if Event.SHUTDOWN in status.findings:
        return f"attach the gantry, then press {chord_name(Request.SUPPORTED)}; a second Ctrl-C damps at once"
    if status.state is State.SKILL:
        return f"{chord_name(Request.DOWN)} ends the skill"
    above = f"skill {status.skill}" if status.state is State.WALK else State(status.state + 1).name.lower()
    if status.blocked:
        return f"{above.strip()} is blocked: {status.blocked}"
    return f"{chord_name(Request.UP)} steps up to {above}"


class Announcer:
    """Picks the news out of each status. Stops and states are told at once, and the rest at a pace fit to read."""

    def __init__(self, prompting: bool, now: float) -> None:
        """With `prompting`, what to do next is news too."""
        self._prompting, self._due = prompting, now + START_UP
        self._last, self._told = Status(), Status()

    def news(self, status: Status, now: float) -> Iterator[str]:
        """Yield a line for each piece of news."""
        before, self._last = self._last, status
        for event, detail in status.stops.items():
            if event not in before.stops:
                yield f"{'HARD' if event.reaction is Reaction.HARD_STOP else 'soft'} stop: {event.describe(detail)}"
        if status.state is not before.state:
            yield f"state: {state_name(status)}"
        if now < self._due or _gist(status) == _gist(self._told):
            return
        told, self._told, self._due = self._told, status, now + PACE
        for event, detail in status.findings.items():
            too_late = event.reaction is Reaction.BLOCK and event.bars is not None and status.state >= event.bars
            if (too_late or event.reaction is Reaction.WARNING) and event not in told.findings:
                yield f"warning: {event.describe(detail)}"
        if self._prompting and next_step(status) != next_step(told):
            yield next_step(status)


def vitals(robot: Robot, guard: Guard, now: float) -> dict[str, str]:
    """Return the streams' rates and ages, the hottest motor and the battery."""
    figures = {}
    for name, stream in (("robot state", guard.beats), ("policy", guard.answers), ("depth", guard.frames)):
        age = stream.age(now)
        figures[name] = f"{stream.rate(now):.0f} Hz, {age * 1e3:.0f} ms old" if math.isfinite(age) else "never heard"
    figures["hottest motor"] = figures["battery"] = "not reported"
    if (beat := guard.beat) and beat.winding.any():
        joint = int(beat.winding.clip(min=beat.casing).argmax())
        figures["hottest motor"] = (
            f"{robot.joint_names[joint]}, winding {beat.winding[joint]:.0f} C, casing {beat.casing[joint]:.0f} C"
        )
    if beat and math.isfinite(beat.battery):
        figures["battery"] = f"{beat.battery:.0%}"
    return figures


def view(status: Status, figures: dict[str, str]) -> str:
    """Return the status view."""
    rows = [("state", state_name(status)), ("skill", status.skill or "none"), ("next", next_step(status))]
    rows += [("latched", event.describe(detail)) for event, detail in status.stops.items()]
    rows += [(e.reaction.label, e.describe(detail)) for e, detail in status.findings.items()]
    return "\n".join(f"{name:14} {text}" for name, text in (*rows, *figures.items()))


def _gist(status: Status) -> object:
    """Return a status without the details, such as a temperature, that change from beat to beat."""
    return status.state, status.skill, bool(status.blocked), status.stops.keys(), status.findings.keys()
