"""Where a robot's figures lie in Unitree's state message, so that a few gathers read them all."""

import itertools
from collections.abc import Callable
from functools import partial
from operator import itemgetter

import numpy as np

from davis_core import remote
from davis_core.link import Glance, Health, Motion, Reading
from davis_core.robot import Robot
from davis_hardware import wire

_SERVO_MODE = 1
_HEAD_SPEEDS = (0.0,) * wire.HEAD_SERVOS
_HEALTHY = np.array([[_SERVO_MODE], [0], [0]], "<u4")  # a head servo's mode, fault bits and temperatures


class StateLayout:
    """Reads the bytes that `wire.LOW_STATE.struct` returns."""

    def __init__(self, robot: Robot) -> None:
        """The head's places are filled from the body's first slot, and then overwritten."""
        places, self._head = wire.LOW_STATE.places(), robot.head
        motors, imu = places["motors"], places["imu_state"]
        slots = np.append(robot.slots, [robot.slots[0]] * wire.HEAD_SERVOS)
        joint_words = motors.view("<u4").reshape(wire.SLOTS, -1)[slots]

        def of_joints(name: str) -> np.ndarray:
            return joint_words[:, _offset(motors, name) // 4]

        floats = [of_joints(name) for name in ("q", "dq", "tau_est")]
        floats += [imu[name].view("<u4") for name in ("quaternion", "gyroscope", "accelerometer")]
        self._floats = np.concatenate(floats).astype(np.intp)
        self._spans = [slice(*span) for span in itertools.pairwise(itertools.accumulate(map(len, floats), initial=0))]
        self._flags = np.array([of_joints(name) for name in ("mode", "motorstate", "temperature")], np.intp)
        self._q, self._dq, self._modes = (
            itemgetter(*of_joints(name)[robot.body].tolist()) for name in ("q", "dq", "mode")
        )
        self._tick, self._machine = int(places["tick"]), _offset(places, "mode_machine")
        self._remote = slice(start := _offset(places, "wireless_remote"), start + len(remote.SILENT))

    def machine(self, state: bytes) -> int:
        """Return the robot's `mode_machine`."""
        return state[self._machine]

    def glance(self, state: bytes, head_angles: np.ndarray, whole: Callable[[bytes], Reading]) -> Glance:
        """Return the part of a state that each command is checked against; `whole` is to read the rest."""
        floats = memoryview(state).cast("f")
        return Glance(
            (*self._q(floats), *head_angles.tolist()),
            self._dq(floats) + _HEAD_SPEEDS,
            [mode == _SERVO_MODE for mode in self._modes(memoryview(state).cast("I"))],
            remote.decode(state[self._remote]),
            partial(whole, state),
        )

    def reading(self, state: bytes, head_angles: np.ndarray, battery: float) -> Reading:
        """Return a state, with what the head service and the battery have said."""
        words = np.frombuffer(state, "<u4")
        floats, flags, head = words.view("<f4")[self._floats].astype(float), words[self._flags], self._head
        q, dq, torque, *imu = [floats[span] for span in self._spans]
        q[head], dq[head], torque[head], flags[:, head] = head_angles, 0.0, 0.0, _HEALTHY
        return Reading(
            Motion(words.item(self._tick) / 1e3, q, dq, torque, *imu),
            Health(flags[2].view("<i2").reshape(-1, 2), flags[1], flags[0] == _SERVO_MODE, battery),
            remote.decode(state[self._remote]),
        )


def _offset(record: np.ndarray, name: str) -> int:
    """Return the byte at which a field begins."""
    return int(record.dtype.fields[name][1])  # type: ignore[index]
