"""A series of trials with a robot that the graph drives: who works the gantry, and when each trial begins and ends.

The run starts as a real one does, on the gantry. After a trial, a robot that is still balancing is set down at the next
start; one that is not goes back on the gantry.
"""

import numpy as np

from davis_core.errors import DavisError
from davis_core.events import Event, State
from davis_core.messages import Status
from davis_core.robot import Robot
from davis_eval.protocols import find_protocol
from davis_eval.referee import SETTLE, Referee, ShotReferee
from davis_eval.results import Setup, Trial
from davis_sim.engine import Engine
from davis_sim.world import World

PATIENCE = 40.0  # s that the script waits for the graph to take its next step


class Match:
    """Feed it every status, and call `step` after every tick of `world`."""

    def __init__(
        self, engine: Engine, robot: Robot, setup: Setup, walk_speed: np.ndarray, *, scripted: bool, driven: bool
    ) -> None:
        """Hang the robot above the first trial's start, where it stays unless its motors are `driven`.

        A person cannot hear the referee's steering, so under one only shots are refereed.
        """
        self._engine, self._robot, self._setup, self._walk_speed = engine, robot, setup, walk_speed
        self._protocol = find_protocol(setup.protocol)
        if self._protocol.task is None:
            raise DavisError(f"the {setup.protocol} protocol does not run through the graph")
        self._scripted, self._driven = scripted, driven
        self._refereed = scripted or self._protocol.referee is ShotReferee
        self.status: Status | None = None
        self.records: list[Trial] = []
        self.referee: Referee | None = None
        self._played: Trial | None = None  # in this world
        self._free_since: float | None = None  # in `walk` and off the gantry
        self._waited = 0.0  # s in earlier worlds since the last trial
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
        ready = self._settled or not self._driven
        return State.SKILL if ready and self._protocol.model != "walk" else State.WALK

    def hear(self, status: Status) -> None:
        """Take in the state machine's newest decision."""
        self.status = status
        if self.referee and self.referee.wants_skill and status.state != State.SKILL:
            self.referee.skill_ended(", ".join(_name(event) for event in status.stops) or "skill ended")

    def step(self) -> Trial | None:
        """Work the gantry or referee the trial, and return the trial if it has just ended."""
        if self.referee is None:
            if self._driven:
                self._prepare(self.status or Status())
            return None
        self.referee.watch()
        if self.referee.outcome is None:
            return None
        self.records.append(trial := self.referee.record())
        self.referee = self._free_since = None
        self._played, self._waited = trial, -self.world.time
        return trial

    @property
    def _settled(self) -> bool:
        return self._free_since is not None and self.world.time >= self._free_since + SETTLE

    def _set_out(self, hanging: bool) -> None:
        placement, conditions = self._protocol.place(self.seed), self._protocol.conditions(self._setup.conditions)
        self._placement = placement._replace(velocity=placement.velocity.clip(-self._walk_speed, self._walk_speed))
        self.world: World = placement.world(self._engine, self._robot, conditions, hanging=hanging)
        self.referee = self._played = self._free_since = None
        self._highest = State.PASSIVE  # that the robot has reached on the gantry

    def _begin_again(self, hanging: bool) -> None:
        self._waited += self.world.time
        self._set_out(hanging)

    def _prepare(self, status: Status) -> None:
        if self._played:
            if self._played.fell or status.state != State.SKILL:  # a running skill must not meet the next ball
                self._begin_again(hanging=self._played.fell or not status.state.balancing)
        elif self.world.gantry.holding:
            self._work_gantry(status)
        elif not status.state.balancing:
            self._begin_again(hanging=True)
        elif self._free_since is None:
            self._free_since = self.world.time
        elif self._refereed and (self._settled if self._protocol.model == "walk" else status.state == State.SKILL):
            self.referee = self._protocol.referee(self._placement, self.world)
        if self._scripted and self.referee is None and self._waited + self.world.time > PATIENCE:
            why = status.blocked or ("the watchdog is silent" if self.status is None else "the robot keeps falling")
            raise DavisError(f"trial {self.seed} cannot begin from {status.state.name.lower()}: {why}")

    def _work_gantry(self, status: Status) -> None:
        gantry = self.world.gantry
        if status.state < self._highest:  # it has been stepped down or stopped: hoist it again
            self._begin_again(hanging=True)
        elif status.state.balancing and gantry.lowered:
            gantry.let_go()
        elif status.state.balancing or (status.state == State.STAND and Event.RAMPING not in status.findings):
            gantry.lower()
        self._highest = status.state


def _name(event: Event) -> str:
    return event.name.lower().replace("_", " ")
