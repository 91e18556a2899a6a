"""The pre-flight checks of the robot, which only listen to it and ask its motion switcher what is active."""

import math
from collections.abc import Iterator

import numpy as np

from davis_core.body_checks import BodyChecks
from davis_core.calibration import AS_DESCRIBED
from davis_core.events import Event, Findings, Reaction
from davis_core.link import Reading
from davis_core.messages import BEAT
from davis_core.robot import Robot
from davis_core.safety import Safety
from davis_hardware import wire
from davis_hardware.preflight import LISTEN, Row, Verdict
from davis_hardware.station import PATIENCE, Station
from davis_hardware.unitree import UnitreeLink

_KEPT = 1 << 13  # states, for counting them; the robot sends about 1,040 a second
_COOL = "let it cool with the robot hanging and damped"
_MOTORS = {
    Event.STATE_CORRUPT: "restart the robot",
    Event.MOTOR_FAULT: "look the bits up in the Unitree app, and restart the robot",
    Event.MOTOR_HOT: _COOL,
    Event.MOTOR_WARM: _COOL,
    Event.JOINT_POSITION: "repeat the joint calibration in the Unitree app",
    Event.JOINT_SPEED: "let the robot come to rest",
    Event.JOINT_TORQUE: "free the joint",
    Event.FALL: "hang it upright",
    Event.MOTOR_WARMING: _COOL,
}
_BATTERY = {Event.BATTERY_EMPTY: "charge it", Event.BATTERY_LOW: "charge it"}


def robot_rows(robot: Robot, link: UnitreeLink, station: Station, safety: Safety) -> Iterator[Row]:
    """Check the state's rate and, if there is a state, all that it tells."""
    station.wait(PATIENCE, lambda: station.reading)
    if station.reading is None:
        corrupt = Event.STATE_CORRUPT in station.findings
        text = f"{'only wrong checksums' if corrupt else 'nothing'} on {link.address}"
        yield Row.of("state", False, text, "check the cable and the interface, and that a G1 has finished booting")
        return
    yield _rate_row(link, station)
    station.wait(PATIENCE - LISTEN, lambda: link.switcher.controller(station.now()) is not None)
    reading, findings = station.reading, station.findings
    wrong = findings.get(Event.WRONG_MACHINE)
    yield Row("machine", Verdict.FAILED, wrong) if wrong else Row("machine", Verdict.OK, f"type {link.machine}")
    yield from _body_rows(robot, reading, safety)
    yield _controller_row(link, station)
    yaw, pitch = np.degrees(reading.motion.q[robot.head])
    dead = findings.get(Event.HEAD_DEAD)
    yield (
        Row("head", Verdict.FAILED, dead)
        if dead
        else Row("head", Verdict.OK, f"yaw {yaw:.0f}, pitch {pitch:.0f} degrees")
    )
    if reading.remote is None:
        yield Row.of("remote", False, "the robot hears none", "switch it on, and pair it in the Unitree app")
    else:
        held = reading.remote.stop
        yield Row.of("remote", not held, "its emergency stop is held" if held else "heard", "let go of it")


def _rate_row(link: UnitreeLink, station: Station) -> Row:
    states, began, first = wire.LOW_STATE.reader(link.bus, _KEPT), station.now(), station.motion().time
    station.wait(LISTEN)
    seconds, count = station.now() - began, 0
    while count < _KEPT and states.take():
        count += 1
    states.close()
    if station.motion().time == first or Event.STATE_CORRUPT in station.findings:
        return Row.of("state", False, f"it is frozen or corrupt on {link.address}", "restart the robot")
    text = f"{count / seconds:.0f} Hz on {link.address}"
    return Row.of(
        "state", count / seconds >= 1 / BEAT, text, f"{1 / BEAT:.0f} Hz are needed, so use a cable, not Wi-Fi"
    )


def _body_rows(robot: Robot, reading: Reading, safety: Safety) -> Iterator[Row]:
    beat = reading.beat(0)
    findings = BodyChecks(robot, safety, AS_DESCRIBED).check(beat, None, 0.0)
    hottest = f"{robot.joint_names[beat.winding.argmax()]} at {beat.winding.max():.0f} C"
    yield _worst("motors", findings, _MOTORS, f"{len(robot.slots)} are sound; the hottest is {hottest}")
    if math.isnan(beat.battery):
        yield Row.of("battery", False, f"nothing on {wire.BATTERY[0]}", "watch its lamps yourself", Verdict.WARNING)
    else:
        yield _worst("battery", findings, _BATTERY, f"{beat.battery:.0%}")


def _worst(name: str, findings: Findings, remedies: dict[Event, str], sound: str) -> Row:
    for event, remedy in remedies.items():
        if event in findings:
            verdict = Verdict.WARNING if event.reaction is Reaction.WARNING else Verdict.FAILED
            return Row.of(name, False, event.describe(findings[event]), remedy, verdict)
    return Row(name, Verdict.OK, sound)


def _controller_row(link: UnitreeLink, station: Station) -> Row:
    controller = link.switcher.controller(station.now())
    if controller is None:
        return Row("controller", Verdict.FAILED, link.switcher.obstacle(station.now()))
    if rival := station.findings.get(Event.SECOND_WRITER):
        return Row("controller", Verdict.FAILED, f"{Event.SECOND_WRITER.text} {rival}")
    text = (
        f"the built-in {controller!r} is active; a run releases it once you confirm" if controller else "none is active"
    )
    return Row("controller", Verdict.OK, text)
