"""Checks on what the robot reports about its body. They only name events; the state machine reacts."""

import math
from collections.abc import Sequence

import numpy as np

from davis_core.calibration import AS_DESCRIBED, Calibration
from davis_core.errors import DavisError
from davis_core.events import Event, Findings
from davis_core.messages import BEAT, Beat
from davis_core.robot import Robot
from davis_core.safety import Safety

_HEAT_STEPS = {"warning": Event.MOTOR_WARMING, "soft_stop": Event.MOTOR_WARM, "hard_stop": Event.MOTOR_HOT}


def first_not_finite(*readings: Sequence[float]) -> int:
    """Return the first joint of which a reading is not finite, or 0 if there is none."""
    return int(np.isfinite(readings).all(axis=0).argmin())


class BodyChecks:
    """Looks at every beat, in plain numbers, which just after a sleep are several times faster than numpy."""

    def __init__(self, robot: Robot, safety: Safety, calibration: Calibration = AS_DESCRIBED) -> None:
        """Lay the limits out by joint."""
        self._robot, self._safety, body = robot, safety, safety.body
        if unknown := set(body.knees) - set(robot.joint_names):
            raise DavisError(f"`body.knees` of the safety file names {', '.join(unknown)}, which {robot.name} lacks")
        self._knees = [robot.joint_names.index(name) for name in body.knees]
        ranges = (robot.lower - body.position_margin, robot.upper + body.position_margin)
        torques = (robot.torque_limit * body.torque_share, robot.torque_limit * body.stall_share)
        # A head servo cannot drop the robot, so its motion has no hard limit.
        self._limits = np.transpose([*ranges, robot.speed_limit * body.speed_share, *torques])[robot.body].tolist()
        self._stalled: dict[int, float] = {}  # s, by joint
        self._tick, self._ticked = -1, 0.0
        self._head_reach = calibration.reach(robot).T.tolist()  # the service clamps a target to it
        self._head_rest = [math.inf, math.inf]  # rad; where each servo last moved to
        self._head_waited = [0.0, 0.0]  # s for which it has been asked to move since

    def check(self, beat: Beat, target: np.ndarray | None, now: float) -> Findings:
        """Return the events of one beat. `target` is the joint target in force, if there is one."""
        motion = beat.q.tolist(), beat.dq.tolist(), beat.torque.tolist()
        if corrupt := self._corruption(beat, motion):
            return {Event.STATE_CORRUPT: corrupt}
        findings = self._motion(beat, motion) | self._health(beat) | self._head(motion[0], target)
        if beat.tick != self._tick:
            self._tick, self._ticked = beat.tick, now
        elif now - self._ticked > self._safety.timeouts.state - BEAT / 2:
            findings[Event.STATE_FROZEN] = f"tick {beat.tick}"
        return findings

    def feet_loaded(self, beat: Beat) -> bool:
        """Tell whether the bent knees of the standing pose bear weight."""
        return bool(-beat.torque[self._knees].sum() > self._safety.body.knee_load)

    def _corruption(self, beat: Beat, motion: Sequence[list[float]]) -> str:
        if not math.isfinite(total := sum(map(sum, motion))):
            return f"{self._robot.joint_names[first_not_finite(*motion)]} reads {total}"
        if not abs(math.hypot(*beat.quaternion.tolist()) - 1) < self._safety.body.quaternion_error:
            return "the attitude is not a unit quaternion"
        return "" if math.hypot(*beat.gyro.tolist()) < self._safety.body.gyro else "the gyro is out of range"

    def _motion(self, beat: Beat, motion: Sequence[list[float]]) -> Findings:
        findings, names = {}, self._robot.joint_names
        _, x, y, _ = beat.quaternion.tolist()
        tilt = 2 * math.asin(min(math.hypot(x, y), 1.0))
        if tilt > self._safety.body.tilt:
            findings[Event.FALL] = f"tilted {math.degrees(tilt):.0f} degrees"
        stalled, self._stalled = self._stalled, {}
        for joint, (limits, q, dq, torque) in enumerate(zip(self._limits, *motion, strict=False)):
            lowest, highest, fastest, strongest, stalling = limits
            if not lowest <= q <= highest:
                findings.setdefault(Event.JOINT_POSITION, f"{names[joint]} at {q:.1f} rad")
            if abs(dq) > fastest:
                findings.setdefault(Event.JOINT_SPEED, f"{names[joint]} at {dq:.1f} rad/s")
            if abs(torque) > stalling:
                self._stalled[joint] = stalled.get(joint, 0.0) + BEAT
            if abs(torque) > strongest or self._stalled.get(joint, 0.0) > self._safety.body.stall_time:
                findings.setdefault(Event.JOINT_TORQUE, f"{names[joint]} at {torque:.1f} N m")
        return findings

    def _health(self, beat: Beat) -> Findings:
        findings, names, heat = {}, self._robot.joint_names, self._safety.heat
        if bits := max(faults := beat.faults.tolist()):
            findings[Event.MOTOR_FAULT] = f"{names[faults.index(bits)]}, bits {int(bits):#x}"
        for sensor, steps, reading in (("casing", heat.casing, beat.casing), ("winding", heat.winding, beat.winding)):
            hottest = max(degrees := reading.tolist())
            for step, event in _HEAT_STEPS.items():
                if hottest >= getattr(steps, step):
                    findings[event] = f"{names[degrees.index(hottest)]} {sensor} at {hottest:.0f} C"
        battery = self._safety.battery
        for event, least in ((Event.BATTERY_LOW, battery.low), (Event.BATTERY_EMPTY, battery.empty)):
            if beat.battery < least:
                findings[event] = f"{beat.battery:.0%}"
        return findings

    def _head(self, q: list[float], target: np.ndarray | None) -> Findings:
        """The head service repeats a dead servo's last angle, so only its failure to move gives it away."""
        findings, limits, first = {}, self._safety.head, self._robot.head.start
        for servo, angle in enumerate(q[first:]):
            lowest, highest = self._head_reach[servo]
            if target is None or abs(angle - self._head_rest[servo]) > limits.movement:
                self._head_rest[servo], self._head_waited[servo] = angle, 0.0
            elif abs(min(max(target.item(first + servo), lowest), highest) - angle) > limits.error:
                self._head_waited[servo] += BEAT
                if self._head_waited[servo] > limits.time:
                    findings[Event.HEAD_DEAD] = f"{self._robot.joint_names[first + servo]} does not move"
        return findings
