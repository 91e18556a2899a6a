"""Every fault that the drill injects, with the reaction and the time that it must get."""

import itertools
import math
import signal
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sensor_msgs.msg import Joy

from davis_bringup.drill.rig import Rig
from davis_core.events import Event, Reaction, State
from davis_core.pad import CHORDS, Pad, Request, Sticks
from davis_nodes import packing

KNEE = "left_knee_joint"
REMOTE, VALUE, SILENCE = 20, 40, 100  # ms from a fault of each kind to damping on the wire
Injection = Callable[[Rig], object]
Expected = dict[State, Reaction]

HARD: Expected = dict.fromkeys((State.WALK, State.SKILL), Reaction.HARD_STOP)
SOFT: Expected = dict.fromkeys(HARD, Reaction.SOFT_STOP)
BLOCK: Expected = dict.fromkeys(HARD, Reaction.BLOCK)
WARNING: Expected = dict.fromkeys(HARD, Reaction.WARNING)
BLINDING: Expected = {State.WALK: Reaction.BLOCK, State.SKILL: Reaction.SOFT_STOP}  # `walk` needs no sight


class Blow(NamedTuple):
    """Signals for one process of the graph, one each beat; the last stands unless they `repeat`."""

    process: str
    signals: tuple[int, ...]
    repeat: bool = False


class Fault(NamedTuple):
    """One row of the drill."""

    expected: Expected  # in each state in which it is injected
    limit: float  # ms
    events: tuple[Event, ...]  # any of which names it
    cause: Injection | Blow


def _robot(**disturbances: Any) -> Injection:
    return lambda rig: vars(rig.end.faults).update(disturbances)


def _reading(name: str, value: float) -> Injection:
    return _robot(readings={(name, KNEE): value})


def _sabotage(**parts: Any) -> Injection:
    return lambda rig: vars(rig.sabotage).update(parts)


def _imu(**values: tuple[float, ...]) -> Injection:
    false: dict[str, Any] = {name: np.array(value) for name, value in values.items()}
    return _sabotage(sensors=lambda motion: replace(motion, **false))


def _remote(pad: Pad | None) -> Injection:
    return lambda rig: rig.hold_remote(pad)


def _joy(joy: Joy) -> Injection:
    def inject(rig: Rig) -> None:
        rig.sabotage.joy = joy
        rig.send_joy(joy)

    return inject


def _action(angle: float) -> Injection:
    """Answer the present beat again, as a policy gone wrong would."""

    def inject(rig: Rig) -> None:
        def answer() -> None:
            if rig.target:
                rig.send_target(replace(rig.target, stamp=rig.target.stamp + 1, q=np.full_like(rig.target.q, angle)))

        rig.sabotage.each_beat = answer
        answer()

    return inject


def _repeat_frame(rig: Rig) -> None:
    first: dict[int, np.ndarray] = {}
    rig.sabotage.lens = lambda metres: first.setdefault(0, metres)


def _mostly_empty(metres: np.ndarray) -> np.ndarray:
    return metres * (np.arange(metres.size) % 50 == 0).reshape(metres.shape)


def _jam_head(rig: Rig) -> None:
    """Report the yaw servo at its stop for ever, as the head service does after a failed read."""
    yaw = np.arange(len(rig.robot.joints)) == rig.robot.head.start
    stop = (rig.robot.lower if rig.world.truth.q[yaw] > 0 else rig.robot.upper)[yaw]
    rig.sabotage.sensors = lambda motion: replace(motion, q=np.where(yaw, stop, motion.q))


def _rival(rig: Rig) -> None:
    beats = itertools.count()
    rig.sabotage.each_beat = lambda: None if next(beats) % 5 else rig.send_rival_command()


def _shove(rig: Rig) -> None:
    rig.engine.push(np.array([0, 4.0, 0, -4.0, 0, 0]))


def _take_ball(rig: Rig) -> None:
    rig.engine.move_ball(np.array([-30.0, 20.0]))


def _ends(process: str, expected: Expected, limit: float, *events: Event) -> dict[str, Fault]:
    return {
        f"{process}-{how}": Fault(expected, limit, events, Blow(process, (number,)))
        for how, number in (("killed", signal.SIGKILL), ("frozen", signal.SIGSTOP))
    }


E = Event
_STOP, _HALT = Pad(CHORDS[Request.STOP]), Pad(CHORDS[Request.HALT])
_PLAYSTATION_STOP = Joy(axes=[0.0] * 8, buttons=[int(index in (1, 6)) for index in range(13)])  # circle and L2
_STUTTER = Blow("policy", (signal.SIGSTOP, signal.SIGSTOP, signal.SIGCONT), repeat=True)

FAULTS = {
    "remote-stop": Fault(HARD, REMOTE, (E.EMERGENCY_STOP,), _remote(_STOP)),
    "xbox-stop": Fault(HARD, VALUE, (E.EMERGENCY_STOP,), _joy(packing.pack_pad(_STOP))),
    "playstation-stop": Fault(HARD, VALUE, (E.EMERGENCY_STOP,), _joy(_PLAYSTATION_STOP)),
    "service-stop": Fault(HARD, VALUE, (E.EMERGENCY_STOP,), lambda rig: rig.ask(Request.STOP)),
    "fall": Fault(HARD, VALUE, (E.FALL,), _imu(quaternion=(0.8, 0, 0.6, 0))),
    "knocked-over": Fault(HARD, 1000, (E.FALL, E.JOINT_POSITION, E.JOINT_SPEED, E.BAD_ACTION), _shove),
    "state-silent": Fault(HARD, SILENCE, (E.STATE_STALE,), _robot(silent=True)),
    "state-frozen": Fault(HARD, SILENCE + 20, (E.STATE_FROZEN,), _robot(frozen=True)),
    "state-bad-crc": Fault(HARD, SILENCE, (E.STATE_CORRUPT, E.STATE_STALE), _robot(bad_crc=True)),
    "joint-nan": Fault(HARD, VALUE, (E.STATE_CORRUPT,), _reading("q", math.nan)),
    "gyro-nan": Fault(HARD, VALUE, (E.STATE_CORRUPT,), _imu(gyro=(math.nan, 0, 0))),
    "attitude-zero": Fault(HARD, VALUE, (E.STATE_CORRUPT,), _imu(quaternion=(0, 0, 0, 0))),
    "joint-position": Fault(HARD, VALUE, (E.JOINT_POSITION,), _reading("q", -1.0)),
    "joint-speed": Fault(HARD, VALUE, (E.JOINT_SPEED,), _reading("dq", 60.0)),
    "joint-torque": Fault(HARD, VALUE, (E.JOINT_TORQUE,), _reading("tau_est", 250.0)),
    "action-nan": Fault(HARD, VALUE, (E.BAD_ACTION,), _action(math.nan)),
    "action-huge": Fault(HARD, VALUE, (E.BAD_ACTION,), _action(1e6)),
    "motor-fault-bit": Fault(HARD, VALUE, (E.MOTOR_FAULT,), _robot(fault_bits={KNEE: 1})),
    "motor-dropped-out": Fault(HARD, VALUE, (E.MOTOR_FAULT,), _robot(disabled={KNEE})),
    "motor-hot": Fault(HARD, VALUE, (E.MOTOR_HOT,), _robot(temperatures={KNEE: (60, 125)})),
    **_ends("policy", HARD, SILENCE, E.POLICY_GONE),
    **_ends("bridge", HARD, SILENCE, E.BRIDGE_GONE),
    **_ends("watchdog", HARD, SILENCE, E.WATCHDOG_GONE),
    "remote-halt": Fault(SOFT, 100, (E.HALT,), _remote(_HALT)),
    "remote-lost": Fault(SOFT, 500, (E.PAD_LOST,), _remote(None)),
    "stick-stuck": Fault(
        {State.WALK: Reaction.SOFT_STOP}, 15_500, (E.PAD_STUCK,), _remote(Pad(sticks=Sticks(turn=0.4)))
    ),
    "motor-warm": Fault(SOFT, 100, (E.MOTOR_WARM,), _robot(temperatures={KNEE: (78, 60)})),
    "battery-empty": Fault(SOFT, 1700, (E.BATTERY_EMPTY,), _robot(battery=0.05)),
    "loop-late": Fault(SOFT, 2000, (E.LOOP_LATE,), _STUTTER),
    **_ends("joystick", SOFT, 800, E.JOYSTICK_GONE),
    **_ends("depth", BLINDING, 500, E.DEPTH_STALE, E.DEPTH_GONE),
    "depth-silent": Fault(BLINDING, 500, (E.DEPTH_STALE,), _sabotage(lens=lambda _: None)),
    "depth-repeats": Fault(BLINDING, 600, (E.DEPTH_FROZEN,), _repeat_frame),
    "lens-covered": Fault(BLINDING, 500, (E.DEPTH_EMPTY,), _sabotage(lens=np.zeros_like)),
    "depth-mostly-empty": Fault(BLINDING, 500, (E.DEPTH_EMPTY,), _sabotage(lens=_mostly_empty)),
    "head-silent": Fault(BLINDING, 400, (E.HEAD_DEAD,), _robot(head_silent=True)),
    "head-jammed": Fault(BLINDING, 1500, (E.HEAD_DEAD,), _jam_head),
    "ball-lost": Fault({State.SKILL: Reaction.SOFT_STOP}, 10_000, (E.BALL_LOST,), _take_ball),
    "second-writer": Fault(BLOCK, 200, (E.SECOND_WRITER,), _rival),
    "battery-low": Fault(BLOCK, 1700, (E.BATTERY_LOW,), _robot(battery=0.15)),
    "motor-warming": Fault(WARNING, 100, (E.MOTOR_WARMING,), _robot(temperatures={KNEE: (68, 60)})),
    "pad-unknown": Fault(WARNING, 200, (E.PAD_UNKNOWN,), _joy(Joy(axes=[0.0] * 3, buttons=[1] * 4))),
    "recorder-frozen": Fault(WARNING, 800, (E.RECORDER_GONE,), Blow("recorder", (signal.SIGSTOP,))),
}
