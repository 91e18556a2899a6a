"""The watchdog node: the state machine between the policy and the bridge, and the operator's services."""

import logging
import math
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import Trigger

from davis_core.briefing import Announcer, vitals
from davis_core.calibration import AS_DESCRIBED
from davis_core.guard import Guard
from davis_core.messages import BEAT, Beat, Command, Report, Status, Target
from davis_core.pad import Request
from davis_core.robot import load_robot
from davis_core.safety import HEARTBEAT, load_safety
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_nodes.links import calibration_of, open_damper
from davis_nodes.tasks import WALK

LONGEST_LOOK = 1.5 * BEAT  # s between looks at a silent bridge, and between the watchdog's own damping commands
PAST = 0.001  # s after the bridge's timeout at which a look falls
DIAGNOSTICS_PERIOD = 0.5  # s

log = logging.getLogger(__name__)


class Watchdog(Node):
    """Passes checked targets to the bridge. Its own writer to the robot is silent until the bridge is gone."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "watchdog")
        settings, self._robot = self.settings, load_robot()
        nodes = ["joystick", "depth", *["recorder"] * bool(settings.record), *["viewer"] * settings.view]
        safety = load_safety(settings.safety)
        self.guard = Guard(self._robot, safety, nodes, calibration_of(settings) or AS_DESCRIBED, settings.dry_run)
        self._damper = open_damper(self)
        self._commands, self._granted = self.output(topics.COMMAND), self.output(topics.REQUEST)
        self._statuses, self._diagnostics = self.output(topics.STATUS), self.output(topics.DIAGNOSTICS)
        self._status = Status()
        self._announcer = Announcer(settings.operator != "script", self.now())
        self.listen(topics.STATE, self._hear_beat)
        self.listen(topics.TARGET, self._hear_target)
        self.listen(topics.REPORT, self._hear_report)
        self.listen(topics.PRESSED, self.ask)
        self.listen(topics.MODELS, self._meet)
        for request in Request:
            self.create_service(Trigger, request.name.lower(), partial(self._serve, request))
        timeout = safety.timeouts.state + PAST
        self._postpone = self.every(timeout / math.ceil(timeout / LONGEST_LOOK), self._miss_beat)
        self.every(HEARTBEAT, self._tell)
        self.every(DIAGNOSTICS_PERIOD, self._diagnose)

    def ask(self, request: Request) -> str:
        """Grant a request, or return why not."""
        refusal = self.guard.on_request(request, self.now())
        self._act(self.guard.resting_command())
        if refusal:
            log.warning("%s is refused: %s", request.name.lower(), refusal)
        else:
            self._granted(request)
        return refusal

    def close(self) -> None:
        """Leave the robot's network."""
        if self._damper:
            self._damper.close()

    def _hear_beat(self, beat: Beat) -> None:
        self._act(self.guard.on_beat(beat, self.now()))
        self._postpone()

    def _hear_target(self, target: Target) -> None:
        self._act(self.guard.on_target(target, self.now()))

    def _hear_report(self, report: Report) -> None:
        self.guard.on_report(report, self.now())
        self._act(None)

    def _meet(self, models: dict[str, Any]) -> None:
        self.guard.machine.offer([name for name in models if name != WALK])

    def _serve(self, request: Request, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        refusal = self.ask(request)
        response.success, response.message = not refusal, refusal or self._status.state.name.lower()
        return response

    def _miss_beat(self) -> None:
        self.guard.tick(self.now())
        if self._damper and self.guard.beat and self.guard.must_damp():
            self._damper.damp(self.guard.beat)
        self._act(None)

    def _act(self, command: Command | None) -> None:
        """Send the command, or the one that a new state calls for at once, and then say what has changed."""
        if self.host.ending and self.settings.drives_hardware:
            self.guard.end(at_once=self.host.interrupts > 1)
        if command is None and self.guard.machine.state is not self._status.state:
            command = self.guard.resting_command()
        if command:
            self._commands(command)
        if self.guard.machine.differs_from(self._status, self.now()):
            self._tell()

    def _tell(self) -> None:
        now = self.now()
        self._status = self.guard.machine.status(now)
        self._statuses(self._status)
        for line in self._announcer.news(self._status, now):
            log.info(line)

    def _diagnose(self) -> None:
        if self._diagnostics.heard:
            rows = [packing.pack_status(self._status), packing.pack_vitals(vitals(self._robot, self.guard, self.now()))]
            self._diagnostics(DiagnosticArray(header=packing.header(self.stamp()), status=rows))
