"""The watchdog's logic: gathers every event, feeds the state machine, and decides what reaches the motors."""

import math
from collections.abc import Collection

import numpy as np

from davis_core.body_checks import BodyChecks
from davis_core.calibration import AS_DESCRIBED, Calibration
from davis_core.events import Event, Findings, Reaction, State
from davis_core.machine import Machine
from davis_core.messages import BEAT, Beat, Command, Drive, Report, Target
from davis_core.pad import Request
from davis_core.robot import Robot
from davis_core.safety import Safety
from davis_core.timing import Arrivals, Waking

SILENCE = {  # the event for each node whose heartbeat stops
    "joystick": Event.JOYSTICK_GONE,
    "depth": Event.DEPTH_GONE,
    "recorder": Event.RECORDER_GONE,
    "viewer": Event.VIEWER_GONE,
}
ROUNDING = 1e-4  # rad by which a clamped target may miss a joint's range
RECOVERY = 1.1  # times the least rate, from which a loop is no longer late
SLOW_START = 8.0  # s that a node of low priority may take to appear
BACKLOG = 0.05  # s that it takes to read the queues after a freeze


class Guard:
    """Feed it every input with its arrival time, and `tick` it between beats."""

    def __init__(
        self,
        robot: Robot,
        safety: Safety,
        nodes: Collection[str],
        calibration: Calibration = AS_DESCRIBED,
        dry_run: bool = False,
    ) -> None:
        """Expect heartbeats from the named nodes of `SILENCE`."""
        self.machine = Machine(safety.operator.confirmation)
        self.beat: Beat | None = None
        self.beats, self.frames = Arrivals(), Arrivals()
        self.answers = Arrivals(safety.control.rate_window)  # those that came before the next beat
        self._robot, self._safety, self._nodes, self._dry_run = robot, safety, nodes, dry_run
        self._ranges = np.transpose([robot.lower - ROUNDING, robot.upper + ROUNDING]).tolist()
        self._checks = BodyChecks(robot, safety, calibration)
        self._waking = Waking(safety.timeouts.state)
        self._reports: dict[str, tuple[float, Findings]] = {}
        self._body: Findings = {}
        self._bad_target: Findings = {}
        self._target: Target | None = None
        self._unanswered = math.inf  # beats since the last usable target
        self._astray = 0  # targets in a row that were computed for another state
        self._ending: Findings = {}

    def on_beat(self, beat: Beat, now: float) -> Command | None:
        """Check a beat. Return its command, unless that has to wait for the policy."""
        self.beat = beat
        self.beats.mark(now)
        target = self._target
        if target is None or target.stamp < beat.stamp:
            self._unanswered += 1
        driven = self.machine.state >= State.STAND and not self._dry_run
        self._body = self._checks.check(beat, target.q if target and driven else None, now)
        self.tick(now)
        return self.resting_command()

    def on_target(self, target: Target, now: float) -> Command | None:
        """Check a target, and return the command for it. An old or repeated target gets none."""
        previous = self._target
        if self.beat is None or (previous and target.stamp <= previous.stamp):
            return None
        lag = (self.beat.stamp - target.stamp) / 1e9
        if lag > self._safety.timeouts.target - BEAT / 2:
            return None
        self._target, self._unanswered = target, 0
        self._astray = 0 if target.state is self.machine.state else self._astray + 1
        self._bad_target = self._check_target(target)
        if lag <= 0:
            self.answers.mark(now)
        if target.depth_stamp != (previous.depth_stamp if previous else 0):
            self.frames.mark(now)
        if target.finished and target.state is State.SKILL:
            self.machine.finish_skill()
        if self._bad_target:
            self.tick(now)
        if self.machine.state < State.STAND:
            return None
        if target.state < State.STAND:  # the policy has not yet heard of the step up
            return Command(target.stamp, Drive.DAMP)
        return Command(target.stamp, Drive.POSITION, target.q, target.kp, target.kd)

    def on_report(self, report: Report, now: float) -> None:
        """Take in another node's events."""
        self._reports[report.node] = now, report.findings
        if Event.STATE_STALE in report.findings and self.machine.stops.get(Event.BRIDGE_GONE) == "":
            del self.machine.stops[Event.BRIDGE_GONE]  # the bridge lives: it had no state to pass on
        self.tick(now)

    def on_request(self, request: Request, now: float) -> str:
        """Grant a request, or return why not."""
        if request not in (Request.STOP, Request.HALT) and self._waking.awake_for(now) < BACKLOG:
            return "the watchdog has only just woken: ask again"
        self.tick(now)
        refusal = self.machine.request(request, now)
        self.tick(now)  # a new state has checks of its own
        return refusal

    def end(self, at_once: bool = False) -> None:
        """Stop softly, and go to damping once the operator confirms that the robot is supported, or `at_once`."""
        self._ending = {Event.SHUTDOWN: ""} | ({Event.EMERGENCY_STOP: "a second Ctrl-C"} if at_once else {})

    def resting_command(self) -> Command | None:
        """Return the command of a state that needs no policy."""
        if self.beat is None or self.machine.state >= State.STAND:
            return None
        return Command(self.beat.stamp, Drive.OFF if self.machine.state is State.PASSIVE else Drive.DAMP)

    def must_damp(self) -> bool:
        """Tell whether the bridge cannot be trusted to damp, so that the watchdog's own writer must."""
        return Event.BRIDGE_GONE in self.machine.findings and self.machine.state is not State.PASSIVE

    def tick(self, now: float) -> None:
        """Gather the events that hold now and let the state machine react."""
        timeouts, findings = self._safety.timeouts, self._body | self._bad_target
        awake = self._waking.awake_for(now)
        for heard, reported in self._reports.values():
            if now - heard <= timeouts.node:
                findings |= reported
        # Silence during the watchdog's own freeze proves nothing; the bridge has guarded that time.
        for node in self._nodes:
            if node in self._reports:
                silent = awake > BACKLOG and now - self._reports[node][0] > timeouts.node
            else:
                silent = awake > SLOW_START or SILENCE[node].reaction is not Reaction.WARNING
            if silent:
                findings[SILENCE[node]] = ""
        if self.beat is None or (awake > BACKLOG and self.beats.age(now) > timeouts.state):
            if Event.STATE_STALE not in findings:
                findings.setdefault(Event.BRIDGE_GONE, "no state has come" if self.beat is None else "")
        elif self._unanswered >= round(timeouts.target / BEAT):
            findings[Event.POLICY_GONE] = ""
        elif self._astray * BEAT > timeouts.node:
            findings[Event.POLICY_GONE] = "it does not follow the state"
        elif (rate := self.answers.rate(now)) < self._least_rate():
            findings[Event.LOOP_LATE] = f"{rate:.0f} Hz"
        if self.machine.state is State.STAND:
            findings |= self._standing()
        self.machine.update(findings | self._ending)

    def _least_rate(self) -> float:
        """A late loop must recover with a margin, or its next slow beat would stop the robot again."""
        least = self._safety.control.least_rate
        return min(RECOVERY * least, (least + 1 / BEAT) / 2) if Event.LOOP_LATE in self.machine.findings else least

    def _standing(self) -> Findings:
        if not (self._target and self._target.state is State.STAND and self._target.finished):
            return {Event.RAMPING: ""}
        return {} if self._dry_run or (self.beat and self._checks.feet_loaded(self.beat)) else {Event.FEET_UNLOADED: ""}

    def _check_target(self, target: Target) -> Findings:
        robot = self._robot
        if not target.q.shape == target.kp.shape == target.kd.shape == robot.lower.shape:
            return {Event.BAD_ACTION: "wrong number of joints"}
        joints = zip(
            robot.joint_names, self._ranges, target.q.tolist(), target.kp.tolist(), target.kd.tolist(), strict=True
        )
        for name, (lowest, highest), q, kp, kd in joints:
            if not (lowest <= q <= highest and kp >= 0.0 and kd >= 0.0 and kp + kd < math.inf):
                return {Event.BAD_ACTION: f"{name} at {q:.3g} rad"}
        return {}
