"""The bridge's end of the Unitree link: the body's motors, the head service, the remote and the battery."""

import math

import numpy as np

from davis_core.calibration import AS_DESCRIBED, Calibration
from davis_core.events import Event, Findings
from davis_core.limiter import damping
from davis_core.link import Glance, Reading, Setpoint
from davis_core.messages import Beat
from davis_core.robot import Robot
from davis_hardware import wire
from davis_hardware.dds import Bus
from davis_hardware.state_layout import StateLayout
from davis_hardware.switcher import MotionSwitcher

HEAD_TIMEOUT = 0.25  # s of silence from the head service
WRITER_TIMEOUT = 0.5  # s for which another program's command is held against the link
CORRUPT_RUN = 3  # states in a row with a wrong checksum; fewer are only dropped
HEAD_REPEAT = 4  # unchanged commands, of which the head service is sent one; it keeps its last
BATTERY_PERIOD = 1.0  # s between decodings of the battery's state


class HeadService:
    """The head's two servos, in rad and the URDF's signs. Their service speaks degrees and reports no speed."""

    def __init__(self, robot: Robot, bus: Bus, calibration: Calibration, writable: bool) -> None:
        self._per_degree = np.radians(robot.head_signs * calibration.head_signs)
        self._zeros = np.array(calibration.head_zeros)
        self._states = wire.HEAD_STATE.reader(bus)
        self._commands = wire.HEAD_COMMAND.writer(bus) if writable else None
        self._record = wire.HEAD_COMMAND.blank()
        self._targets: tuple[list[float], bool] | None = None
        self._data, self._repeats = b"", 0
        self.angles = robot.default[robot.head]  # the newest heard

    def read(self) -> bool:
        """Update `angles`, and tell whether the service has been heard since the last call."""
        data = self._states.take()
        servos = wire.HEAD_STATE.decode(data) if data else None
        if servos is not None:
            self.angles = servos["q"] * self._per_degree + self._zeros
        return servos is not None

    def write(self, angles: np.ndarray, powered: bool) -> None:
        """Send both targets. The service keeps the last command for ever, and clamps it to the servos' ranges."""
        targets = angles.tolist(), powered
        if targets != self._targets:
            self._record["mode"], self._record["q"] = powered, (angles - self._zeros) / self._per_degree
            self._targets, self._data, self._repeats = targets, wire.HEAD_COMMAND.encode(self._record), 0
        self.repeat()

    def repeat(self) -> None:
        """Do as `write` would with the last targets."""
        if self._commands and self._repeats % HEAD_REPEAT == 0:
            self._commands.write(self._data)
        self._repeats += 1


class BodyWriter:
    """Sends commands to the body's motors. The slots that the robot does not use stay switched off."""

    def __init__(self, robot: Robot, bus: Bus) -> None:
        self._robot, self._commands = robot, wire.LOW_COMMAND.writer(bus)
        self._record = wire.LOW_COMMAND.blank()
        motors = self._record["motors"]
        motors["mode"][robot.slots] = 1
        self._sent: tuple[Setpoint, int, bytes] | None = None
        self._machine, self._q, self._kp, self._kd = (
            self._record["mode_machine"],
            motors["q"],
            motors["kp"],
            motors["kd"],
        )

    def write(self, command: Setpoint, machine: int) -> None:
        """Send a command to a robot of this `mode_machine`, without which it would be ignored."""
        if self._sent is None or command is not self._sent[0] or machine != self._sent[1]:
            slots, body = self._robot.slots, self._robot.body
            self._machine[()] = machine
            self._q[slots], self._kp[slots], self._kd[slots] = command.q[body], command.kp[body], command.kd[body]
            self._sent = command, machine, wire.LOW_COMMAND.encode(self._record)
        self._commands.write(self._sent[2])


class UnitreeDamper:
    """A `Damper` that listens to the robot only until it knows the robot's type."""

    def __init__(self, robot: Robot, bus: Bus) -> None:
        """Advertise the writers now, since discovery would take too long later. The damper owns the bus."""
        self._bus, self._damping = bus, damping(robot)
        self._body, self._head = BodyWriter(robot, bus), wire.HEAD_COMMAND.writer(bus)
        self._states = wire.LOW_STATE.reader(bus)
        self._machine: int | None = None

    def identify(self) -> None:
        """Learn the robot's type, if that is still to do."""
        data = self._states.take() if self._machine is None else None
        if data and (state := wire.LOW_STATE.decode(data)) is not None:
            self._machine = int(state["mode_machine"])
            self._states.close()

    def damp(self, beat: Beat) -> None:
        """Damp the body and free the head."""
        self.identify()
        if self._machine is not None:
            self._body.write(self._damping, self._machine)
            self._head.write(wire.HEAD_COMMAND.encode(wire.HEAD_COMMAND.blank()))

    def close(self) -> None:
        """Leave the network."""
        self._bus.close()


class UnitreeLink:
    """A `Link` over the SDK's DDS protocol. Unless it is writable, it creates no body or head writer."""

    def __init__(
        self, robot: Robot, bus: Bus, *, writable: bool = True, calibration: Calibration = AS_DESCRIBED
    ) -> None:
        """Subscribe to the robot. The link owns the bus from here on."""
        self._robot, self.bus = robot, bus
        self.address = f"{wire.LOW_STATE.topic} on {bus.address}"
        self.machine: int | None = None  # the robot's `mode_machine`
        self.head = HeadService(robot, bus, calibration, writable)
        self._states, self._batteries = wire.LOW_STATE.reader(bus), bus.reader(*wire.BATTERY)
        self._other_commands, self.switcher = wire.LOW_COMMAND.reader(bus), MotionSwitcher(bus)
        self._body = BodyWriter(robot, bus) if writable else None
        self._layout = StateLayout(robot)
        self._written: Setpoint | None = None
        self._battery, self._corrupt, self._head_heard = math.nan, 0, False
        self._battery_at = self._head_at = self._other_writer_at = -math.inf

    def read(self) -> Reading | None:
        """Return the whole of the newest state, or None if no sound one has come since the last call."""
        state = self.glance()
        return state.whole() if state else None

    def glance(self, wait: float = 0.0) -> Glance | None:
        """Return the newest state, or None if no sound one has come since the last call."""
        data = self._states.take()
        if wait and self._states.wait(wait):
            data = self._states.take() or data
        if data is None:
            return None
        state = wire.LOW_STATE.struct(data)
        if state is None:
            self._corrupt += 1
            return None
        self._corrupt, self.machine = 0, self._layout.machine(state)
        return self._layout.glance(state, self.head.angles, self._whole)

    def write(self, command: Setpoint) -> None:
        """Send a command to the body and the head, once the robot has said what type it is."""
        if self._body and self.machine is not None:
            self._body.write(command, self.machine)
            if command is self._written:
                self.head.repeat()
            else:
                head, self._written = self._robot.head, command
                self.head.write(command.q[head], powered=command.kp.item(head.start) > 0)

    def check(self, now: float) -> Findings:
        """Return what is wrong with the link, and keep up with its slow topics."""
        if now - self._battery_at >= BATTERY_PERIOD and (data := self._batteries.take()):
            self._battery, self._battery_at = wire.BATTERY[1].deserialize(data).soc / 100, now
        if self._head_heard or self.head.read():
            self._head_heard, self._head_at = False, now
        findings = self._rivals(now)
        if now - self._head_at > HEAD_TIMEOUT:
            findings[Event.HEAD_DEAD] = f"nothing on {wire.HEAD_STATE.topic}: start g1_comp_servo_service"
        if self._corrupt >= CORRUPT_RUN:
            findings[Event.STATE_CORRUPT] = "wrong checksums"
        known = self._robot.description.machine_types
        if self.machine is not None and self.machine not in known:
            findings[Event.WRONG_MACHINE] = (
                f"mode_machine is {self.machine}, not one of {list(known)}: if its motors are those of "
                f"config/robots/{self._robot.name}.yaml, add it to machine_types there"
            )
        return findings

    def take_over(self, now: float) -> None:
        """Start releasing the built-in controller, unless this link could not drive the robot afterwards."""
        if self._body and self.machine in self._robot.description.machine_types:
            self.switcher.release(now)

    def close(self) -> None:
        """Leave the network."""
        self.bus.close()

    def _whole(self, state: bytes) -> Reading:
        self._head_heard |= self.head.read()
        return self._layout.reading(state, self.head.angles, self._battery)

    def _rivals(self, now: float) -> Findings:
        """Find whoever else drives the motors. A writer counts only while it sends: a silent one does no harm."""
        self.switcher.poll(now)
        if self._other_commands.take():
            self._other_writer_at = now
        if obstacle := self.switcher.obstacle(now):
            return {Event.BUILT_IN_ACTIVE: obstacle}
        if now - self._other_writer_at < WRITER_TIMEOUT:
            return {Event.SECOND_WRITER: f"on {wire.LOW_COMMAND.topic}: stop it"}
        return {}
