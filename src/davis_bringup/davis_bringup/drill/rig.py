"""The drill's simulated robot, with a tap on its command wire and an operator's hands."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from sensor_msgs.msg import Joy
from std_srvs.srv import Trigger

from davis_core import remote
from davis_core.clock import SteppedClock
from davis_core.errors import DavisError
from davis_core.events import Event, Findings, State
from davis_core.link import Motion
from davis_core.messages import Report, Status, Target
from davis_core.pad import Pad, Request
from davis_eval.protocols import find_protocol
from davis_eval.referee import TICKS_PER_BEAT, has_fallen
from davis_hardware import wire
from davis_hardware.dds import Bus
from davis_nodes import topics
from davis_nodes.host import Host
from davis_sim.engine import TICK
from davis_sim.simulator_node import Simulator
from davis_sim.unitree_end import Disturbances, UnitreeEnd
from davis_sim.world import World

PROTOCOL = "penalty-12"  # its starts are far enough from the ball that no skill is over before its fault is found
PATIENCE = 30.0  # s for the graph to reach a state
POLL = 0.001  # s between looks at the wire
ASK_PERIOD = 0.03  # s between requests


@dataclass
class Sabotage:
    """What is wrong outside the robot's own firmware. The defaults are a healthy run."""

    sensors: Callable[[Motion], Motion] = field(default=lambda motion: motion)
    lens: Callable[[np.ndarray], np.ndarray | None] = field(default=lambda metres: metres)
    joy: Joy | None = None
    each_beat: Callable[[], object] = field(default=lambda: None)


class SabotagedWorld(World):
    """A world whose sensors can lie."""

    sabotage: Sabotage

    def motion(self) -> Motion:
        """Return what the sensors claim."""
        return self.sabotage.sensors(super().motion())

    def frame(self) -> np.ndarray | None:
        """Return what the camera delivers."""
        return None if (metres := super().frame()) is None else self.sabotage.lens(metres)


class Rig(Simulator):
    """Runs the robot on the Unitree link. Its methods block, and keep the world running meanwhile."""

    end: UnitreeEnd

    def __init__(self, host: Host) -> None:
        """Hang the robot on the gantry."""
        super().__init__(host)
        self.status = Status()
        self.target: Target | None = None  # the policy's newest
        self.reports: dict[str, Findings] = {}
        self.damped_at = math.inf  # the first damping on the wire since `watch`
        self.driven_at = -math.inf  # the last command with any stiffness
        self.fell = False  # since `watch`
        self.tolerated = {Event.RAMPING, Event.FEET_UNLOADED}  # events that need not pass before a try
        self._seed = self.settings.seed
        self.world = self._new_world(hanging=True)
        self._bus = Bus("lo", self.settings.domain)
        self._tap, self._rival = (
            wire.LOW_COMMAND.reader(self._bus, keep=64),
            wire.LOW_COMMAND.writer(self._bus),
        )
        self._askers = {request: self.create_client(Trigger, request.name.lower()) for request in Request}
        self.listen(topics.STATUS, lambda status: setattr(self, "status", status))
        self.listen(replace(topics.TARGET, direct=False), lambda target: setattr(self, "target", target))
        self.listen(topics.REPORT, self._hear_report)
        self.send_target, self.send_joy = self.output(topics.TARGET), self.output(topics.JOY)
        self.run(lambda: self.world, self._after_tick)

    @property
    def sabotage(self) -> Sabotage:
        """What is wrong now."""
        return self.world.sabotage

    @property
    def events(self) -> set[Event]:
        """Every event that the operator is shown or that a node reports."""
        return {*self.status.stops, *self.status.findings}.union(*self.reports.values())

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Let time pass, and tell whether the condition came true."""
        deadline = self.now() + seconds
        while not (met := bool(until())) and self.now() < deadline:
            if isinstance(self.now, SteppedClock):
                self.host.step(TICK)
            else:
                self.host.executor.spin_once(timeout_sec=POLL)
            self._read_wire()
        return met

    def watch(self) -> None:
        """Forget what has been on the wire so far."""
        self._read_wire()
        self.damped_at, self.fell = math.inf, False

    def ask(self, request: Request) -> str:
        """Call a service, and return why it refused, or nothing."""
        client = self._askers[request]
        answer = client.call_async(Trigger.Request())
        if not self.wait(1.0, answer.done):
            client.remove_pending_request(answer)
            return "the watchdog does not answer"
        return "" if answer.result().success else str(answer.result().message)

    def hold_remote(self, pad: Pad | None) -> None:
        """Show this on the remote from the next state on."""
        self.end.remote = remote.encode(pad) if pad else remote.SILENT

    def send_rival_command(self) -> None:
        """Write as another program would. The robot drops it for its machine type, and so keeps its balance."""
        self._rival.write(wire.LOW_COMMAND.encode(wire.LOW_COMMAND.blank()))

    def heal(self) -> None:
        """Put right everything that a fault has changed in the robot and its pads."""
        self.world.sabotage = Sabotage()
        self.end.faults = Disturbances(self.end.faults.machine, self.end.faults.controller)
        self.hold_remote(Pad())

    def bring_to(self, state: State) -> None:
        """Set the robot out at a new start and step it to `walk` or `skill`, off the gantry."""
        if self.status.state is State.SKILL:
            self._step_to(State.WALK)
        self.world = self._new_world(hanging=not self.status.state.balancing)
        self._step_to(min(state, State.WALK))
        self.wait(PATIENCE, lambda: self.world.gantry.lowered or not self.world.gantry.holding)
        self.world.gantry.let_go()
        self.wait(0.2)
        self._step_to(state)

    def close(self) -> None:
        """Leave the link."""
        self._bus.close()
        super().close()

    def _step_to(self, state: State) -> None:
        """Step until the state is reached and nothing stands in the way of the next."""
        deadline = self.now() + PATIENCE
        while (status := self.status).state is not state or status.stops or self._troubles():
            if self.now() > deadline:
                raise DavisError(f"the drill cannot reach {state.name.lower()}: {status.blocked or 'no watchdog'}")
            if status.state >= State.STAND:
                self.world.gantry.lower()
            elif not self.world.gantry.holding:
                self.world = self._new_world(hanging=True)
            if status.stops:
                self.ask(Request.CLEAR)
            elif status.state > state:
                self.ask(Request.DOWN)
            elif status.state is State.PASSIVE and not status.supported:
                self.ask(Request.SUPPORTED)
            elif status.state < state and not status.blocked:
                self.ask(Request.UP)
            self.wait(ASK_PERIOD, lambda: self.status is not status)

    def _troubles(self) -> bool:
        return bool(self.status.findings.keys() - self.tolerated)

    def _new_world(self, hanging: bool) -> SabotagedWorld:
        self._seed += 1
        protocol = find_protocol(PROTOCOL)
        conditions, start = protocol.conditions(self.settings.conditions), protocol.place(self._seed).start
        world = SabotagedWorld(self.engine, self.robot, conditions, start, self._seed, hanging=hanging)
        world.sabotage = Sabotage()
        return world

    def _hear_report(self, report: Report) -> None:
        self.reports[report.node] = report.findings

    def _after_tick(self) -> None:
        if self.world.ticks % TICKS_PER_BEAT == 0:
            self.fell |= has_fallen(self.world.truth.position, self.world.truth.quaternion)
            self.sabotage.each_beat()
            if self.sabotage.joy:
                self.send_joy(self.sabotage.joy)

    def _read_wire(self) -> None:
        while data := self._tap.take():
            if (command := wire.LOW_COMMAND.decode(data)) is not None:
                motors = command["motors"].take(self.robot.slots)
                if motors["kp"].any():
                    self.driven_at = self.now()
                elif motors["mode"].all() and motors["kd"].all():
                    self.damped_at = min(self.damped_at, self.now())
