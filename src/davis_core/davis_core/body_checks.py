"""Checks on what the robot reports about its body. They only name events; the state machine reacts."""

import math

import numpy as np

from davis_core.calibration import AS_DESCRIBED, Calibration
from davis_core.errors import DavisError
from davis_core.events import Event, Findings
from davis_core.messages import BEAT, Beat
from davis_core.robot import Robot
from davis_core.safety import Safety

_HEAT_STEPS = {"warning": Event.MOTOR_WARMING, "soft_stop": Event.MOTOR_WARM, "hard_stop": Event.MOTOR_HOT}


class BodyChecks:
    """Looks at every beat."""

    def __init__(self, robot: Robot, safety: Safety, calibration: Calibration = AS_DESCRIBED) -> None:
        """Lay the limits out by joint."""
        self._robot, self._safety, body = robot, safety, safety.body
        if unknown := set(body.knees) - set(robot.joint_names):
            raise DavisError(f"`body.knees` of the safety file names {', '.join(unknown)}, which {robot.name} lacks")
        self._knees = [robot.joint_names.index(name) for name in body.knees]
        self._middle = (robot.upper + robot.lower) / 2
        # A head servo cannot drop the robot, so its motion has no hard limit.
        reach = np.where(robot.reports_speed, 1.0, math.inf)
        self._reach = reach * ((robot.upper - robot.lower) / 2 + body.position_margin)
        self._speed = reach * robot.speed_limit * body.speed_share
        self._torque = reach * robot.torque_limit * body.torque_share
        self._stall = reach * robot.torque_limit * body.stall_share
        self._stalled = np.zeros(len(robot.joints))  # s
        self._tick, self._ticked = -1, 0.0
        self._head_reach = calibration.reach(robot).T.tolist()  # the service clamps a target to it
        self._head_rest = [math.inf, math.inf]  # rad; where each servo last moved to
        self._head_waited = [0.0, 0.0]  # s for which it has been asked to move since

    def check(self, beat: Beat, target: np.ndarray | None, now: float) -> Findings:
        """Return the events of one beat. `target` is the joint target in force, if there is one."""
        if corrupt := self._corruption(beat):
            return {Event.STATE_CORRUPT: corrupt}
        findings = self._motion(beat) | self._health(beat) | self._head(beat, target)
        if beat.tick != self._tick:
            self._tick, self._ticked = beat.tick, now
        elif now - self._ticked > self._safety.timeouts.state - BEAT / 2:
            findings[Event.STATE_FROZEN] = f"tick {beat.tick}"
        return findings

    def feet_loaded(self, beat: Beat) -> bool:
        """Tell whether the bent knees of the standing pose bear weight."""
        return bool(-beat.torque[self._knees].sum() > self._safety.body.knee_load)

    def _corruption(self, beat: Beat) -> str:
        if not math.isfinite(total := (values := beat.q + beat.dq + beat.torque).sum()):
            return f"{self._robot.joint_names[int(np.isfinite(values).argmin())]} reads {total}"
        if not abs(math.hypot(*beat.quaternion.tolist()) - 1) < self._safety.body.quaternion_error:
            return "the attitude is not a unit quaternion"
        return "" if math.hypot(*beat.gyro.tolist()) < self._safety.body.gyro else "the gyro is out of range"

    def _motion(self, beat: Beat) -> Findings:
        findings, torque = {}, np.abs(beat.torque)
        _, x, y, _ = beat.quaternion.tolist()
        tilt = 2 * math.asin(min(math.hypot(x, y), 1.0))
        if tilt > self._safety.body.tilt:
            findings[Event.FALL] = f"tilted {math.degrees(tilt):.0f} degrees"
        self._stalled = (self._stalled + BEAT) * (torque > self._stall)
        overloaded = (torque > self._torque) | (self._stalled > self._safety.body.stall_time)
        for event, past, values, unit in (
            (Event.JOINT_POSITION, np.abs(beat.q - self._middle) > self._reach, beat.q, "rad"),
            (Event.JOINT_SPEED, np.abs(beat.dq) > self._speed, beat.dq, "rad/s"),
            (Event.JOINT_TORQUE, overloaded, beat.torque, "N m"),
        ):
            if past[joint := past.argmax()]:
                findings[event] = f"{self._robot.joint_names[joint]} at {values[joint]:.1f} {unit}"
        return findings

    def _health(self, beat: Beat) -> Findings:
        findings, names, heat = {}, self._robot.joint_names, self._safety.heat
        if beat.faults[joint := beat.faults.argmax()]:
            findings[Event.MOTOR_FAULT] = f"{names[joint]}, bits {int(beat.faults[joint]):#x}"
        for sensor, steps, degrees in (("casing", heat.casing, beat.casing), ("winding", heat.winding, beat.winding)):
            hottest = degrees[joint := degrees.argmax()]
            for step, event in _HEAT_STEPS.items():
                if hottest >= getattr(steps, step):
                    findings[event] = f"{names[joint]} {sensor} at {hottest:.0f} C"
        battery = self._safety.battery
        for event, least in ((Event.BATTERY_LOW, battery.low), (Event.BATTERY_EMPTY, battery.empty)):
            if beat.battery < least:
                findings[event] = f"{beat.battery:.0%}"
        return findings

    def _head(self, beat: Beat, target: np.ndarray | None) -> Findings:
        """The head service repeats a dead servo's last angle, so only its failure to move gives it away."""
        findings, limits, first = {}, self._safety.head, self._robot.head.start
        for servo, angle in enumerate(beat.q[first:].tolist()):
            lowest, highest = self._head_reach[servo]
            if target is None or abs(angle - self._head_rest[servo]) > limits.movement:
                self._head_rest[servo], self._head_waited[servo] = angle, 0.0
            elif abs(min(max(target[first + servo], lowest), highest) - angle) > limits.error:
                self._head_waited[servo] += BEAT
                if self._head_waited[servo] > limits.time:
                    findings[Event.HEAD_DEAD] = f"{self._robot.joint_names[first + servo]} does not move"
        return findings
