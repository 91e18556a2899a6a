"""The state machine: the one place where events and requests become a state. It has no I/O and no clock."""

import math

from davis_core.events import Event, Findings, Reaction, State
from davis_core.messages import Status
from davis_core.pad import Request, chord_name

UNSUPPORTED = f"confirm that the gantry holds the robot ({chord_name(Request.SUPPORTED)})"


def explain(findings: Findings) -> str:
    """Return one line for several events, the gravest first."""
    return "; ".join(event.describe(findings[event]) for event in sorted(findings, key=lambda e: -e.reaction))


class Machine:
    """Only a request moves the state up, one rung at a time. Events only move it down, and stay latched."""

    def __init__(self, confirmation: float) -> None:
        """Start passive; a confirmation of support lasts this many seconds."""
        self.state = State.PASSIVE
        self.skills: list[str] = []  # the chosen one first
        self.stops: Findings = {}
        self.findings: Findings = {}
        self._confirmation = confirmation
        self._supported_until = -math.inf

    def update(self, findings: Findings) -> None:
        """React to the events that hold now."""
        self.findings, state = findings, self.state
        for event, detail in findings.items():
            barred = event.bars is not None and state >= event.bars
            if event is Event.EMERGENCY_STOP or (barred and event.reaction is Reaction.HARD_STOP):
                self.stops.setdefault(event, detail)
                self._enter(min(self.state, State.DAMPED))  # never out of passive: damping releases the built-in mode
            elif barred and event.reaction is Reaction.SOFT_STOP and state.balancing:
                self.stops.setdefault(event, detail)
                self._enter(min(self.state, State.WALK))

    def offer(self, skills: list[str]) -> None:
        """Take the skills that the policy has loaded. The choice stands if they are the ones known already."""
        if sorted(skills) != sorted(self.skills):
            self.skills = skills
            self._enter(min(self.state, State.WALK))

    def finish_skill(self) -> None:
        """Hand a skill that has done its job back to `walk`."""
        self._enter(min(self.state, State.WALK))

    def request(self, request: Request, now: float) -> str:
        """Grant a request, or return why not."""
        if refusal := self.refusal(request, now):
            return refusal
        held = self.findings
        match request:
            case Request.STOP:
                self.update(held | {Event.EMERGENCY_STOP: ""})
            case Request.HALT:
                self.update(held | {Event.HALT: ""})
            case Request.UP:
                self._enter(State(self.state + 1))
            case Request.DOWN:
                self._enter(State(self.state - 1))
            case Request.CLEAR:
                self.stops = {}
            case Request.SUPPORTED if Event.SHUTDOWN in held:
                self._enter(min(self.state, State.DAMPED))
            case Request.SUPPORTED:
                self._supported_until = now + self._confirmation
            case Request.NEXT_SKILL:
                self.skills = self.skills[1:] + self.skills[:1]
        self.update(held)
        return explain(self.stops) if request is Request.CLEAR else ""

    def refusal(self, request: Request, now: float) -> str:
        """Return why a request would be refused, or nothing."""
        supported = now < self._supported_until
        latched = f"clear the stop ({chord_name(Request.CLEAR)}): "
        match request:
            case Request.UP if self.state is State.SKILL:
                return "a skill is running"
            case Request.UP if self.stops:
                return latched + explain(self.stops)
            case Request.UP if barring := self._barring(State(self.state + 1)):
                return explain(barring)
            case Request.UP if self.state is State.PASSIVE and not supported:
                return UNSUPPORTED
            case Request.DOWN if self.state is State.PASSIVE:
                return "the robot is passive"
            case Request.DOWN if self.state is State.DAMPED and self.stops:
                return latched + explain(self.stops)
            case Request.DOWN if self.state is State.WALK and not supported:
                return UNSUPPORTED
            case Request.HALT if not self.state.balancing:
                return "the robot is not walking"
            case Request.NEXT_SKILL if self.state is State.SKILL:
                return "a skill is running"
        return ""

    def status(self, now: float) -> Status:
        """Return the decision and its reasons."""
        blocked, supported = self.refusal(Request.UP, now), now < self._supported_until
        return Status(self.state, self._skill, dict(self.stops), dict(self.findings), blocked, supported)

    def differs_from(self, status: Status, now: float) -> bool:
        """Tell, cheaply, whether more than an event's detail has changed since a status."""
        present = self.state, self._skill, now < self._supported_until, self.stops.keys(), self.findings.keys()
        return present != (status.state, status.skill, status.supported, status.stops.keys(), status.findings.keys())

    @property
    def _skill(self) -> str:
        return self.skills[0] if self.skills else ""

    def _barring(self, state: State) -> Findings:
        held = self.findings if self.skills else self.findings | {Event.NO_SKILL: ""}
        return {event: detail for event, detail in held.items() if event.bars is not None and event.bars <= state}

    def _enter(self, state: State) -> None:
        if state is not self.state:
            self.state, self._supported_until = state, -math.inf  # a confirmation is good for one step
