"""The bridge: sets the beat from the robot's state, and is the last stop for commands on their way to the motors."""

import math
from functools import partial

from davis_core.calibration import AS_DESCRIBED
from davis_core.events import Event, Findings, State
from davis_core.link import Glance, Reading
from davis_core.messages import BEAT, Command, Drive, Status
from davis_core.pad import Pad
from davis_core.relay import Relay
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_nodes.links import calibration_of, open_link
from davis_nodes.serialised import MotionTemplate
from davis_nodes.topics_link import TopicsLink, pack_imu, pack_joints

REPEATS = 4  # commands a beat
FIRST_STATE_TIMEOUT = 3.0  # s that hardware has to be heard in; a simulator may take longer to start
FRESH = 1.2e-3  # s for which a beat waits for the robot's next state, which comes at 1 kHz
PAD_PERIOD = 0.07  # s between messages of a remote that shows no change
POSE_PERIOD = 0.23  # s between the poses that the floor is checked against
_EARLY = 0.1 * BEAT  # s by which a simulator's stamp may fall short of a beat


class Bridge(Node):
    """Polls the link and repeats the command in force at 200 Hz, and sends a new command on at once."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "bridge")
        self._robot = load_robot()
        self._relay = Relay(self._robot, load_safety(self.settings.safety, self.settings.robot == "g1").timeouts)
        calibration = calibration_of(self.settings)
        self._standing: Findings = {} if calibration else {Event.UNCALIBRATED: ""}
        self._link = open_link(self, calibration or AS_DESCRIBED)
        self._state, self._remote = self.output(topics.STATE), self.output(topics.REMOTE)
        self._standard = [
            (self.output(topic), MotionTemplate(pack, len(self._robot.joints)))
            for topic, pack in ((topics.JOINTS_OUT, partial(pack_joints, self._robot)), (topics.IMU_OUT, pack_imu))
        ]
        self._unsent: Glance | None = None
        self._untold: tuple[Reading, int] | None = None  # the last beat, until the side topics have had it
        self._pose, self._pose_due = self.output(topics.POSE), -math.inf
        self._pad, self._pad_due = Pad(), -math.inf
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
        self._ticks += 1
        on_beat = self._ticks % REPEATS == 0 and not isinstance(self._link, TopicsLink)
        self._sense(FRESH if on_beat else 0.0)
        answer_due = on_beat and self._beat()
        now = self.now()
        if not answer_due or self._relay.findings(now):
            self._send()
        if not on_beat:  # the chain has the cores to itself while it answers a beat
            self._tell_the_rest()
        if self._ticks % REPEATS == 1:
            self._check_link()
        self.report(self._relay.findings(now))
        if self._relay.state is None and self.settings.robot == "g1" and now - self._started > FIRST_STATE_TIMEOUT:
            self.get_logger().error(f"no robot is heard: nothing on {self._link.address}. Try davis doctor")
            self.host.finish(1)

    def _sense(self, wait: float = 0.0) -> None:
        if state := self._link.glance(wait):
            self._unsent = state
            self._relay.sense(state, self.now())

    def _beat_in_simulated_time(self) -> None:
        """Follow the simulator's stamps, which may run slower than real time and jump back on a reset."""
        self._sense()
        if self._unsent:
            time = self._unsent.whole().motion.time
            elapsed = time - self._beat_time
            if not -_EARLY <= elapsed < BEAT - _EARLY:
                self._beat_time = self._beat_time + BEAT if 0 < elapsed < 2 * BEAT else time
                self._beat()

    def _beat(self) -> bool:
        """Send the newest state down the chain, and tell whether there was one."""
        if self._unsent is None:
            return False
        reading, self._unsent = self._unsent.whole(), None
        self._relay.beat(self.now())
        stamp = self.stamp()
        self._state(reading.beat(stamp))
        self._untold = reading, stamp
        return True

    def _tell_the_rest(self) -> None:
        if self._untold is None:
            return
        (reading, stamp), self._untold = self._untold, None
        if self.now() >= self._pose_due:
            self._pose_due = self.now() + POSE_PERIOD
            self._pose(reading.beat(stamp))
        if reading.remote and (reading.remote != self._pad or self.now() >= self._pad_due):
            self._pad, self._pad_due = reading.remote, self.now() + PAD_PERIOD
            self._remote(reading.remote)
        for output, template in self._standard:
            if output.heard:
                output(template.dump(reading.motion, stamp))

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
