"""A series of trials with a robot that the graph drives: who works the gantry, and when each trial begins and ends.

The run starts as a real one does, on the gantry. After a trial, a robot that is still balancing is set down at the next
start; one that is not goes back on the gantry.
"""

from davis_core.errors import DavisError
from davis_core.events import Event, State
from davis_core.messages import Status
from davis_core.robot import Robot
from davis_eval.protocols import find_protocol
from davis_eval.referee import SETTLE, Referee
from davis_eval.results import Setup, Trial
from davis_sim.engine import Engine
from davis_sim.world import World

PATIENCE = 40.0  # s that the script waits for the graph to take its next step


class Match:
    """Feed it every status, and call `step` after every tick of `world`."""

    def __init__(self, engine: Engine, robot: Robot, setup: Setup, scripted: bool) -> None:
        """Hang the robot above the first trial's start."""
        self._engine, self._robot, self._setup, self._scripted = engine, robot, setup, scripted
        self._protocol = find_protocol(setup.protocol)
        if self._protocol.task is None:
            raise DavisError(f"the {setup.protocol} protocol does not run through the graph")
        self.status: Status | None = None
        self.records: list[Trial] = []
        self._set_out(hanging=True)

    @property
    def seed(self) -> int:
        """The seed of the trial in hand."""
        return self._setup.seed + len(self.records)

    @property
    def wanted(self) -> State | None:
        """The state to which an operator should now step. None during a trial: a stop stands until the verdict."""
        if self.referee:
            return None
        return State.SKILL if self._settled and self._protocol.model != "walk" else State.WALK

    def hear(self, status: Status) -> None:
        """Take in the state machine's newest decision."""
        self.status = status
        if self.referee and self.referee.wants_skill and status.state != State.SKILL:
            self.referee.skill_ended(", ".join(_name(event) for event in status.stops) or "skill ended")

    def step(self) -> Trial | None:
        """Work the gantry or referee the trial, and return the trial if it has just ended."""
        if self.referee is None:
            self._prepare(self.status or Status())
            return None
        self.referee.watch()
        if self.referee.outcome is None:
            return None
        self.records.append(trial := self.referee.record())
        self._set_out(hanging=trial.fell or not (self.status and self.status.state.balancing))
        return trial

    @property
    def _settled(self) -> bool:
        return self._free_since is not None and self.world.time >= self._free_since + SETTLE

    def _set_out(self, hanging: bool) -> None:
        self._placement, conditions = self._protocol.place(self.seed), self._protocol.conditions(self._setup.conditions)
        self.world: World = self._placement.world(self._engine, self._robot, conditions, hanging=hanging)
        self.referee: Referee | None = None
        self._free_since: float | None = None  # in `walk` and off the gantry
        self._highest = State.PASSIVE  # that the robot has reached on the gantry

    def _prepare(self, status: Status) -> None:
        gantry = self.world.gantry
        if gantry.holding:
            if status.state < self._highest:  # it has been stepped down or stopped: hoist it again
                self._set_out(hanging=True)
            elif status.state == State.STAND and Event.RAMPING not in status.findings:
                gantry.lower()
            elif status.state.balancing and gantry.lowered:
                gantry.let_go()
            elif status.state.balancing:
                gantry.lower()
            self._highest = status.state
        elif not status.state.balancing:
            self._set_out(hanging=True)
        elif self._free_since is None:  # a skill left over from the last trial must end first
            self._free_since = self.world.time if status.state == State.WALK else None
        elif self._settled if self._protocol.model == "walk" else status.state == State.SKILL:
            self.referee = self._protocol.referee(self._placement, self.world)
        if self._scripted and self.referee is None and self.world.time > PATIENCE:
            why = status.blocked or ("the watchdog is silent" if self.status is None else "no reason is given")
            raise DavisError(f"trial {self.seed} cannot begin from {status.state.name.lower()}: {why}")


def _name(event: Event) -> str:
    return event.name.lower().replace("_", " ")
