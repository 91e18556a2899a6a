"""The bridge: sets the beat from the robot's state, and is the last stop for commands on their way to the motors."""

import math

from davis_core.events import Event, Findings, State
from davis_core.link import Reading
from davis_core.messages import BEAT, Command, Drive, Status
from davis_core.relay import Relay
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_nodes.links import calibration_of, open_link
from davis_nodes.topics_link import TopicsLink, pack_imu, pack_joints

REPEATS = 4  # commands a beat
FIRST_STATE_TIMEOUT = 3.0  # s that hardware has to be heard in; a simulator may take longer to start
_EARLY = 0.1 * BEAT  # s by which a simulator's stamp may fall short of a beat


class Bridge(Node):
    """Polls the link and repeats the command in force at 200 Hz, and sends a new command on at once."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "bridge")
        self._robot = load_robot()
        self._relay = Relay(self._robot, load_safety(self.settings.safety, self.settings.robot == "g1").timeouts)
        self._standing: Findings = {} if calibration_of(self.settings) else {Event.UNCALIBRATED: ""}
        self._link = open_link(self)
        self._state, self._remote = self.output(topics.STATE), self.output(topics.REMOTE)
        self._joints, self._imu = self.output(topics.JOINTS_OUT), self.output(topics.IMU_OUT)
        self._unsent: Reading | None = None
        self._status: Status | None = None
        self._ticks, self._beat_time = 0, -math.inf
        self._check_link()
        self._started = self.now()
        self.report(self._relay.findings(self._started))
        self.listen(topics.COMMAND, self._obey)
        self.listen(topics.STATUS, self._follow)
        self.every(BEAT / REPEATS, self._tick)
        if isinstance(self._link, TopicsLink):
            self._link.on_reading = self._beat_in_simulated_time

    def close(self) -> None:
        """Leave a robot that was being driven in damping."""
        self._relay.abandon()
        self._send()
        self._link.close()

    def _tick(self) -> None:
        self._sense()
        self._ticks += 1
        on_beat = self._ticks % REPEATS == 0
        if on_beat and not isinstance(self._link, TopicsLink):
            self._beat()
        self._send()
        if on_beat:
            self._check_link()
        now = self.now()
        self.report(self._relay.findings(now))
        if self._relay.reading is None and self.settings.robot == "g1" and now - self._started > FIRST_STATE_TIMEOUT:
            self.get_logger().error(f"no robot is heard: nothing on {self._link.address}. Try davis doctor")
            self.host.finish(1)

    def _sense(self) -> None:
        if reading := self._link.read():
            self._unsent = reading
            self._relay.sense(reading, self.now())

    def _beat_in_simulated_time(self) -> None:
        """Follow the simulator's stamps, which may run slower than real time and jump back on a reset."""
        self._sense()
        if self._unsent:
            elapsed = self._unsent.motion.time - self._beat_time
            if not -_EARLY <= elapsed < BEAT - _EARLY:
                self._beat_time = self._beat_time + BEAT if 0 < elapsed < 2 * BEAT else self._unsent.motion.time
                self._beat()

    def _beat(self) -> None:
        reading, self._unsent = self._unsent, None
        if reading is None:
            return
        self._relay.beat(self.now())
        stamp, motion = self.stamp(), reading.motion
        self._state(reading.beat(stamp))
        if reading.remote:
            self._remote(reading.remote)
        if self._joints.heard:
            self._joints(pack_joints(self._robot, motion, stamp))
        if self._imu.heard:
            self._imu(pack_imu(motion, stamp))

    def _obey(self, command: Command) -> None:
        self._relay.obey(command, asked_at=self.now() - (self.stamp() - command.stamp) / packing.SECOND)
        if command.drive is not Drive.OFF:
            self._send()

    def _send(self) -> None:
        if setpoint := self._relay.output(self.now()):
            self._link.write(setpoint)

    def _follow(self, status: Status) -> None:
        """Release the built-in controller on the step out of passive, which needs the operator's confirmation.

        Confirming again while damped repeats a release that failed.
        """
        before, self._status = self._status, status
        if (
            before
            and status.state is State.DAMPED
            and (before.state is State.PASSIVE or status.supported > before.supported)
        ):
            self._link.take_over(self.now())

    def _check_link(self) -> None:
        findings = self._link.check(self.now()) | self._standing
        if self.settings.dry_run:  # nothing is sent, so whoever drives the robot may go on
            findings.pop(Event.BUILT_IN_ACTIVE, None)
            findings.pop(Event.SECOND_WRITER, None)
        self._relay.link_findings = findings
