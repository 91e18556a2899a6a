"""Injects a fault, times the reaction, and checks that it is the right one and that it holds."""

import itertools
import math
import random
import signal
from typing import NamedTuple

from davis_bringup.drill.faults import Blow, Fault
from davis_bringup.drill.rig import PATIENCE, Rig
from davis_bringup.supervisor import Supervisor
from davis_core.events import Reaction, State
from davis_core.pad import Request

LEAD = {State.WALK: (0.05, 0.25), State.SKILL: (0.3, 0.9)}  # s in the state before the fault comes
OVERTIME = 1.0  # s past its limit for which a reaction is still timed
NAMING = 0.3  # s after a reaction by which the operator is told its cause
HOLDING = {Reaction.HARD_STOP: 0.3, Reaction.SOFT_STOP: 1.5}  # s after a fault has gone for which a stop is watched


class Outcome(NamedTuple):
    """One try."""

    ms: float  # infinite without a reaction
    failure: str  # empty for a pass


class Judge:
    """Runs tries on one graph. Faults in processes need the graph's supervisor."""

    def __init__(self, rig: Rig, supervisor: Supervisor | None = None) -> None:
        self._rig, self._supervisor, self._random = rig, supervisor, random.Random(rig.settings.seed)

    def attempt(self, fault: Fault, state: State) -> Outcome:
        """Bring the robot to the state and try the fault once."""
        rig, reaction = self._rig, fault.expected[state]
        rig.bring_to(state)
        if isinstance(blow := fault.cause, Blow) and blow.process == "recorder":  # which starts slowly
            rig.wait(PATIENCE, lambda: "recorder" in rig.reports)
        rig.wait(self._random.uniform(*LEAD[state]))
        if rig.status.state is not state or rig.status.stops:
            return Outcome(math.inf, f"before the fault came: {rig.status.blocked or 'the skill ended'}")
        rig.watch()
        began = rig.now()
        try:
            self._inject(fault)
            reacted = rig.wait(fault.limit / 1e3 + OVERTIME, lambda: self._reacted(fault, reaction))
            ms = 1e3 * ((rig.damped_at if reaction is Reaction.HARD_STOP else rig.now()) - began)
            failure = self._verify(fault, reaction, state) if reacted else "no reaction"
        finally:
            self._heal(fault)
        failure = failure or self._holds(reaction)
        if not reacted:
            return Outcome(math.inf, f"{failure}; it is in {rig.status.state.name.lower()}: {rig.status.blocked}")
        return Outcome(ms, failure or (f"later than {fault.limit:.0f} ms" if ms > fault.limit else ""))

    def _inject(self, fault: Fault) -> None:
        if not isinstance(blow := fault.cause, Blow):
            blow(self._rig)
            return
        assert self._supervisor is not None
        child, signals = self._supervisor.children[blow.process], itertools.cycle(blow.signals)
        child.send_signal(next(signals))
        if blow.repeat:
            self._rig.sabotage.each_beat = lambda: child.send_signal(next(signals))

    def _heal(self, fault: Fault) -> None:
        self._rig.heal()
        if isinstance(blow := fault.cause, Blow) and self._supervisor:
            child = self._supervisor.children[blow.process]
            if signal.SIGKILL in blow.signals:
                self._rig.wait(OVERTIME, lambda: child.poll() is not None)
                self._supervisor.start([blow.process])
                last = self._rig.status
                self._rig.wait(PATIENCE, lambda: self._rig.status is not last and not self._shown(fault))
            else:
                child.send_signal(signal.SIGCONT)

    def _reacted(self, fault: Fault, reaction: Reaction) -> bool:
        rig = self._rig
        if reaction is Reaction.HARD_STOP:
            return math.isfinite(rig.damped_at)
        if reaction is Reaction.SOFT_STOP:
            walking = rig.target is not None and rig.target.state is State.WALK
            return walking and any(event in rig.status.stops for event in fault.events)
        return self._shown(fault)

    def _shown(self, fault: Fault) -> bool:
        return any(event in self._rig.status.findings for event in fault.events)

    def _verify(self, fault: Fault, reaction: Reaction, state: State) -> str:
        """Return what is wrong with a reaction while its fault lasts."""
        rig = self._rig
        if not rig.wait(NAMING, lambda: rig.events.intersection(fault.events)):
            return f"the cause was not named: {rig.status.blocked}"
        if reaction <= Reaction.BLOCK and (rig.status.stops or rig.status.state < State.WALK):
            return f"it stopped: {rig.status.blocked}"
        if reaction is Reaction.BLOCK and state is State.WALK and not rig.ask(Request.UP):
            return "the next step was not refused"
        return ""

    def _holds(self, reaction: Reaction) -> str:
        """Return what is wrong once the fault has gone: nothing may resume, and only a hard stop may damp."""
        rig = self._rig
        rig.wait(HOLDING.get(reaction, 0.0))
        if reaction is Reaction.HARD_STOP:
            return "it was driven again after damping" if rig.driven_at > rig.damped_at else ""
        if rig.fell or math.isfinite(rig.damped_at):
            return f"it did not stay upright: {rig.status.blocked}"
        if reaction is Reaction.SOFT_STOP and not (rig.status.state is State.WALK and rig.status.stops):
            return "it resumed by itself"
        return ""
