"""What the operator is told: a line for each change, and the figures of the status view."""

import math
from collections.abc import Iterator

from davis_core.events import Reaction, State
from davis_core.guard import Guard
from davis_core.machine import explain
from davis_core.messages import Status
from davis_core.pad import Request, chord_name
from davis_core.robot import Robot


def state_name(status: Status) -> str:
    """Return the state, with the skill's name while one runs."""
    return f"skill {status.skill}" if status.state is State.SKILL else status.state.name.lower()


def next_step(status: Status) -> str:
    """Return what blocks the step up, or how to take it."""
    if status.state is State.SKILL:
        return f"{chord_name(Request.HALT)} halts the skill"
    above = f"skill {status.skill}" if status.state is State.WALK else State(status.state + 1).name.lower()
    if status.blocked:
        return f"{above.strip()} is blocked: {status.blocked}"
    return f"{chord_name(Request.UP)} steps up to {above}"


def changes(before: Status, after: Status, prompting: bool) -> Iterator[str]:
    """Yield a line for each piece of news. With `prompting`, what to do next is news too."""
    for event, detail in after.stops.items():
        if event not in before.stops:
            yield f"{'HARD' if event.reaction is Reaction.HARD_STOP else 'soft'} stop: {event.describe(detail)}"
    if after.state is not before.state:
        yield f"state: {state_name(after)}"
    warnings = {e: d for e, d in after.findings.items() if e.reaction is Reaction.WARNING and e not in before.findings}
    if warnings:
        yield f"warning: {explain(warnings)}"
    if prompting and next_step(after) != next_step(before) and _gist(after) != _gist(before):
        yield next_step(after)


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
    rows += [(e.reaction.name.lower().replace("_", " "), e.describe(detail)) for e, detail in status.findings.items()]
    return "\n".join(f"{name:14} {text}" for name, text in (*rows, *figures.items()))


def _gist(status: Status) -> object:
    """Return a status without the details, such as a temperature, that change from beat to beat."""
    return status.state, status.skill, status.supported, status.stops.keys(), status.findings.keys()
