"""The policy node's logic: the stand ramp, and which model answers each beat."""

from collections.abc import Mapping

import numpy as np

from davis_core.depth_checks import DepthChecks
from davis_core.errors import DavisError
from davis_core.events import Event, Findings, State
from davis_core.messages import BEAT, DepthFrame, Estimate, Status, Target
from davis_core.model import Memory, Model, Percept
from davis_core.observation import History
from davis_core.progress import Ending, Progress
from davis_core.safety import Safety


class Controller:
    """Follows the state machine's status; it never changes the state itself."""

    def __init__(self, walk: Model, skills: Mapping[str, Model], safety: Safety) -> None:
        """Start passive."""
        if walk.spec.depth or walk.spec.command != "velocity":
            raise DavisError(f"the {walk.spec.skill} model cannot serve as walk, which is blind and follows a velocity")
        self._walk, self._skills, self._limits = walk, skills, safety.control
        self._depth = DepthChecks(safety)
        self._status = Status()
        self._percept: Percept | None = None
        self._depth_stamp, self._memory = 0, Memory()
        self._progress: Progress | None = None
        self._ending: Ending | None = None
        self._ramp_start = self._last = walk.actions.default
        self._ramped = 0.0  # s

    def follow(self, status: Status, now: float) -> None:
        """Take up the watchdog's decision."""
        if status.skill != self._status.skill:
            self._percept = None  # one model's latent means nothing to another
        if status.state is not self._status.state:
            self._ramp_start, self._ramped, self._ending = self._last, 0.0, None
            self._progress = None
            if status.state is State.SKILL:
                spec = self._skills[status.skill].spec
                self._progress = Progress(spec.objects, now, steered=spec.command == "ball")
        self._status = status

    def see(self, frame: DepthFrame, now: float) -> Estimate | None:
        """Encode a frame for the chosen skill, in every state, so that a skill starts with its ball in mind."""
        self._depth.see(frame.metres, now)
        if not self._sighted:
            return None
        self._percept = percept = self._skills[self._status.skill].encode(frame.metres)
        self._depth_stamp = frame.stamp
        if self._progress:
            self._progress.see(percept, now)
        return Estimate(frame.stamp, percept.centres.ravel(), percept.visibility)

    def answer(self, stamp: int, history: History, now: float) -> Target:
        """Return the target for one beat."""
        state, model, finished = self._status.state, self._walk, False
        if state is State.SKILL and self._sighted and self._percept is None:
            state = State.WALK
        if state is State.SKILL and self._progress:
            model, self._ending = self._skills[self._status.skill], self._ending or self._progress.ending(now)
            finished = self._ending in (Ending.KICKED, Ending.TIMED_OUT)
        self._memory = self._memory if state.balancing else Memory()
        if state.balancing:
            q = self._act(model, history)
        elif state is State.STAND:
            self._ramped += BEAT
            share = min(self._ramped / self._limits.stand_time, 1.0)
            q = self._ramp_start + share * share * (3 - 2 * share) * (model.actions.default - self._ramp_start)
            finished = share == 1
        else:
            q = history.samples.position[-1].clip(model.actions.lower, model.actions.upper)
        self._last = q
        return Target(stamp, self._depth_stamp, state, finished, q, model.kp, model.kd)

    def findings(self, now: float) -> Findings:
        """Return the events that the policy can see."""
        findings = self._depth.check(now) if self._sighted else {}
        return findings | {Event.BALL_LOST: ""} if self._ending is Ending.BALL_LOST else findings

    @property
    def _sighted(self) -> bool:
        """Whether the chosen skill reads depth."""
        return self._status.skill in self._skills and self._skills[self._status.skill].spec.depth is not None

    def _act(self, model: Model, history: History) -> np.ndarray:
        action = model.action(history, self._percept, self._memory)
        if max(map(abs, action.tolist())) <= self._limits.largest_action:  # a NaN stays one either way
            return model.actions.targets(np, action)
        return model.actions.default + model.actions.scale * action  # unclamped, for the watchdog to refuse
