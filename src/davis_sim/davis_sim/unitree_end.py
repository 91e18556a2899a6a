"""A simulated robot's end of the Unitree link: the body, the head service, the battery and the motion switcher."""

import json
import math
from dataclasses import dataclass, field

import numpy as np
from unitree_sdk2py.idl.default import unitree_hg_msg_dds__BmsState_ as blank_battery
from unitree_sdk2py.idl.unitree_api.msg import dds_ as api

from davis_core import remote
from davis_core.link import Motion, Setpoint
from davis_core.pad import Pad
from davis_core.robot import Robot
from davis_hardware import switcher, wire
from davis_hardware.dds import Bus

SERVO_STEP = 360 / 4096  # degrees
BATTERY_PERIOD = 0.5  # s
ROOM_TEMPERATURE = 30  # deg C of a motor at rest
NOT_IMPLEMENTED = 3203  # the SDK's RPC_ERR_SERVER_API_NOT_IMPL


@dataclass
class Disturbances:
    """What a drill or a test may change about the robot while it runs. Joints are named."""

    machine: int  # mode_machine
    controller: str = "ai"  # the built-in one, active from boot; it keeps the motors limp and deaf until released
    battery: float = 0.9  # charge from 0 to 1
    temperatures: dict[str, tuple[int, int]] = field(default_factory=dict)  # deg C: casing, winding
    fault_bits: dict[str, int] = field(default_factory=dict)
    disabled: set[str] = field(default_factory=set)  # motors that have left servo mode
    readings: dict[tuple[str, str], float] = field(default_factory=dict)  # false values, as {("q", joint): nan}
    tick_offset: int = 0  # ms
    frozen: bool = False  # the last state is sent over and over
    silent: bool = False
    bad_crc: bool = False
    head_silent: bool = False
    head_frozen: bool = False  # the servos are dead, and the service goes on publishing their last angles
    head_signs: tuple[int, int] = (1, 1)  # how the head was built, as in `Calibration`
    head_zeros: tuple[float, float] = (0.0, 0.0)  # rad
    switcher_silent: bool = False
    switcher_error: int = 0  # the code of every answer
    switcher_stuck: bool = False  # it accepts a release and ignores it


class UnitreeEnd:
    """A `RobotEnd` that silently drops a command with a wrong checksum or machine type, as the real robot does.

    Set `remote` to what the hand-held remote shows, and `faults` to what is wrong with the robot.
    """

    def __init__(self, robot: Robot, bus: Bus) -> None:
        """Join the network. The end owns the bus from here on."""
        self._robot, self._bus = robot, bus
        self._slots = dict(zip(robot.joint_names, robot.slots.tolist(), strict=False))
        self.remote = remote.encode(Pad())
        self.faults = Disturbances(robot.description.machine_types[0])
        self.accepted = self.rejected = 0  # counts of the body's commands
        self._states, self._commands = wire.LOW_STATE.writer(bus), wire.LOW_COMMAND.reader(bus)
        self._head_states, self._head_commands = wire.HEAD_STATE.writer(bus), wire.HEAD_COMMAND.reader(bus)
        self._batteries = bus.writer(*wire.BATTERY)
        self._requests = bus.reader(switcher.REQUESTS, api.Request_, keep=16)
        self._responses = bus.writer(switcher.RESPONSES, api.Response_)
        self._state, self._servos = wire.LOW_STATE.blank(), wire.HEAD_STATE.blank()
        self._reach = np.sort(np.degrees([robot.lower, robot.upper])[:, robot.head] * robot.head_signs, axis=0)
        self._battery_at = -math.inf
        self._setpoint: Setpoint | None = None

    def publish(self, motion: Motion) -> None:
        """Report the newest measurements, and answer the motion switcher's clients."""
        faults = self.faults
        if not faults.frozen:
            self._measure(motion)
        if not faults.head_frozen:
            degrees = (motion.q[self._robot.head] - faults.head_zeros) / self._per_degree()
            self._servos["q"] = np.rint(degrees / SERVO_STEP) * SERVO_STEP
        if not (faults.silent or faults.head_silent):
            self._head_states.write(wire.HEAD_STATE.encode(self._servos))
        if not faults.silent:
            data = wire.LOW_STATE.encode(self._state)
            self._states.write(data[:-1] + bytes([data[-1] ^ 1]) if faults.bad_crc else data)
        if abs(motion.time - self._battery_at) >= BATTERY_PERIOD:
            self._battery_at, battery = motion.time, blank_battery()
            battery.soc = round(100 * faults.battery)
            self._batteries.write(battery.serialize())
        while request := self._requests.take():
            self._answer(api.Request_.deserialize(request))

    def command(self) -> Setpoint | None:
        """Return the command in force: neither the body nor the head service has a timeout."""
        body, head = self._commands.take(), self._head_commands.take()
        if body or head:
            old = self._setpoint
            q, kp, kd = np.array([old.q, old.kp, old.kd]) if old else np.zeros((3, len(self._robot.joints)))
            setpoint = Setpoint(q, kp, kd)
            if any([body and self._drive_body(body, setpoint), head and self._drive_head(head, setpoint)]):
                self._setpoint = setpoint
        return self._setpoint

    def close(self) -> None:
        """Leave the network."""
        self._bus.close()

    def _measure(self, motion: Motion) -> None:
        robot, faults, state = self._robot, self.faults, self._state
        motors, imu = state["motors"], state["imu_state"]
        state["mode_machine"], state["tick"] = faults.machine, (round(motion.time * 1e3) + faults.tick_offset) % 2**32
        state["wireless_remote"] = np.frombuffer(self.remote, np.uint8)
        imu["quaternion"], imu["gyroscope"], imu["accelerometer"] = motion.quaternion, motion.gyro, motion.acceleration
        for name, values in (("q", motion.q), ("dq", motion.dq), ("tau_est", motion.torque)):
            motors[name][robot.slots] = values[robot.body]
        motors["mode"][robot.slots], motors["temperature"], motors["motorstate"] = 1, ROOM_TEMPERATURE, 0
        for joint, temperatures in faults.temperatures.items():
            motors["temperature"][self._slots[joint]] = temperatures
        for joint, bits in faults.fault_bits.items():
            motors["motorstate"][self._slots[joint]] = bits
        for joint in faults.disabled:
            motors["mode"][self._slots[joint]] = 0
        for (name, joint), value in faults.readings.items():
            motors[name][self._slots[joint]] = value

    def _drive_body(self, data: bytes, setpoint: Setpoint) -> bool:
        command, robot = wire.LOW_COMMAND.decode(data), self._robot
        if command is None or command["mode_machine"] != self.faults.machine or self.faults.controller:
            self.rejected += 1
            return False
        self.accepted += 1
        motors = command["motors"].take(robot.slots)
        on = motors["mode"] == 1
        for joint in self.faults.disabled:
            on[robot.joint_names.index(joint)] = False
        setpoint.q[robot.body] = motors["q"]
        setpoint.kp[robot.body], setpoint.kd[robot.body] = motors["kp"] * on, motors["kd"] * on
        return True

    def _drive_head(self, data: bytes, setpoint: Setpoint) -> bool:
        servos, robot, faults = wire.HEAD_COMMAND.decode(data), self._robot, self.faults
        if servos is None or faults.head_frozen or faults.head_silent:
            return False
        degrees = np.minimum(np.fmax(servos["q"], self._reach[0]), self._reach[1])  # NaN becomes the lower limit
        setpoint.q[robot.head] = degrees * self._per_degree() + faults.head_zeros
        setpoint.kp[robot.head] = robot.kp[robot.head] * (servos["mode"][0] == 1)
        setpoint.kd[robot.head] = robot.kd[robot.head]  # a freed servo still has its gears' drag
        return True

    def _per_degree(self) -> np.ndarray:
        return np.radians(self._robot.head_signs * self.faults.head_signs)

    def _answer(self, request: api.Request_) -> None:
        faults, identity = self.faults, request.header.identity
        if faults.switcher_silent:
            return
        code, data = faults.switcher_error, ""
        if identity.api_id == switcher.CHECK_MODE:
            data = json.dumps({"form": "0", "name": faults.controller})
        elif identity.api_id != switcher.RELEASE_MODE:
            code = NOT_IMPLEMENTED
        elif not (code or faults.switcher_stuck):
            faults.controller = ""
        header = api.ResponseHeader_(identity, api.ResponseStatus_(code))
        self._responses.write(api.Response_(header, data, []).serialize())
