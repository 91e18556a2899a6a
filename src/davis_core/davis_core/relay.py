"""What the bridge sends to the motors, and when it stops trusting the rest of the graph."""

import math

from davis_core.body_checks import first_not_finite
from davis_core.events import Event, Findings
from davis_core.limiter import Limited, damping, well_formed
from davis_core.link import Glance, Setpoint
from davis_core.messages import BEAT, Command, Drive
from davis_core.robot import Robot
from davis_core.safety import Timeouts

_NOT_OURS_TO_DRIVE = (Event.BUILT_IN_ACTIVE, Event.WRONG_MACHINE)


class Relay:
    """Passes the watchdog's commands on while they are fresh, and otherwise damps by itself.

    A stop made here holds until its cause has gone and the watchdog has itself stopped driving, so that a target
    is never obeyed after a gap.
    """

    def __init__(self, robot: Robot, timeouts: Timeouts) -> None:
        """Start with the motors left alone."""
        self._robot, self._timeouts = robot, timeouts
        self._damping = damping(robot)
        self._limited_damping = Limited(robot, self._damping)
        self.state: Glance | None = None
        self.link_findings: Findings = {}
        self._causes: Findings = {}  # what is wrong with the newest state
        self._stops: Findings = {}
        self._drive, self._setpoint = Drive.OFF, self._limited_damping
        self._engaged = False
        self._read_at = self._beat_at = self._asked_at = self._ran_at = -math.inf

    def sense(self, state: Glance, now: float) -> None:
        """Take the robot's newest state."""
        self.state, self._read_at, self._causes = state, now, {}
        names = self._robot.joint_names
        if state.remote and state.remote.stop:
            self._causes[Event.EMERGENCY_STOP] = "on the remote"
        if not math.isfinite(sum(state.q) + sum(state.dq)):
            self._causes[Event.STATE_CORRUPT] = names[first_not_finite(state.q, state.dq)]
        if self._drive is Drive.POSITION and not all(state.enabled):
            self._causes[Event.MOTOR_FAULT] = f"{names[state.enabled.index(False)]} left servo mode"

    def beat(self, now: float) -> None:
        """Note that a beat is going out. After too long without one, the watchdog has given this process up."""
        self._judge(now)
        self._beat_at = now

    def obey(self, command: Command, asked_at: float) -> None:
        """Take the watchdog's answer to the beat that this process sent out at `asked_at`."""
        self._drive = command.drive
        if command.drive is not Drive.POSITION:
            self._stops.clear()
            return
        setpoint, self._asked_at = Setpoint(command.q, command.kp, command.kd), asked_at
        if well_formed(self._robot, setpoint):
            self._setpoint = Limited(self._robot, setpoint)
        else:
            self._stops[Event.BAD_ACTION] = "at the bridge"

    def abandon(self) -> None:
        """Never drive again, because the bridge is closing."""
        self._stops[Event.BRIDGE_GONE] = "it is closing"

    def output(self, now: float) -> Setpoint | None:
        """Return what to send now, or None to send nothing."""
        self._judge(now)
        if self._drive is Drive.OFF or self.state is None:
            engaged, self._engaged = self._engaged, False
            return self._damping if engaged else None  # the robot keeps its last command, so that must be this one
        self._engaged = self._engaged or not any(event in self.link_findings for event in _NOT_OURS_TO_DRIVE)
        if not self._engaged:
            return None
        if Event.STATE_CORRUPT in self._causes:
            return self._damping
        driving = self._drive is Drive.POSITION and not self._stops
        return (self._setpoint if driving else self._limited_damping).at(self.state.q, self.state.dq)

    def findings(self, now: float) -> Findings:
        """Return every event that holds at the bridge."""
        return self.link_findings | self._state_findings(now) | self._stops

    def _state_findings(self, now: float) -> Findings:
        # Half a beat early, so that the watchdog hears the cause before it blames the silence on the bridge.
        stale = now - self._read_at > self._timeouts.state - BEAT / 2
        return {Event.STATE_STALE: ""} if stale else dict(self._causes)

    def _judge(self, now: float) -> None:
        gap, self._ran_at = now - self._ran_at, now
        if self._drive is Drive.POSITION and not self._stops:
            self._stops = self._reasons_to_stop(gap, now)

    def _reasons_to_stop(self, gap: float, now: float) -> Findings:
        overdue = now - self._beat_at > self._timeouts.state
        if overdue and gap > BEAT:
            return {Event.BRIDGE_GONE: f"it stood still for {gap * 1e3:.0f} ms"}
        if found := self._state_findings(now):
            return found
        if overdue:
            return {Event.STATE_STALE: ""}
        return {} if -BEAT <= now - self._asked_at <= self._timeouts.command else {Event.WATCHDOG_GONE: ""}
