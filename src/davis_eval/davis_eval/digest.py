"""Boils a bag down to a `Session` in one pass."""

from array import array
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from davis_core import messages
from davis_core.arrays import heading, unturn
from davis_core.errors import DavisError
from davis_core.events import Event, Reaction, State
from davis_core.pad import Request
from davis_core.pitch import load_pitch
from davis_core.progress import SEEN
from davis_core.robot import Robot
from davis_eval.bag_reader import BagReader
from davis_eval.results import SUCCESS, Trial
from davis_eval.session import SETUP_TOPIC, Attempt, Incident, JointFigures, RunSetup, Second, Session
from davis_nodes import topics
from davis_nodes.packing import SECOND
from davis_nodes.topics import Topic

MARKS = {Request.MARK_SUCCESS: SUCCESS, Request.MARK_FAILURE: "marked as a failure"}
MAX_LATENCY = 10.0  # s; anything longer, or negative, is a step of the wall clock
NEEDED: dict[Topic[Any], str] = {
    topics.STATE: "joints, torque and temperature",
    topics.COMMAND: "joint tracking and latency",
    topics.STATUS: "states, stops and attempts",
    topics.MODELS: "which models ran",
}


def read_session(path: Path, robot: Robot) -> Session:
    """Summarise a bag in memory that grows by a few bytes a beat."""
    reader = BagReader(path)
    digest = _Digest(Session(str(reader.path)), robot)
    seen = set()
    try:
        for entry in reader.entries(digest.handlers):
            topic, handle = digest.handlers[entry.topic]
            digest.arrival = entry.time_ns
            handle(entry.decode(topic.unpack))
            seen.add(topic)
    except msgspec.DecodeError as error:
        raise DavisError(f"{path} was not recorded by this release: {error}") from error
    if not seen:
        raise DavisError(f"{path} has no message on any of {', '.join(topic.name for topic in NEEDED)}")
    session = digest.finish()
    session.warnings += reader.damage
    session.warnings += [f"{t.name} is missing, and with it {use}" for t, use in NEEDED.items() if t not in seen]
    return session


def _joints_that_turn_the_camera(robot: Robot) -> list[int]:
    """Return the places of the upright joints between the pelvis and the camera."""
    joints, name, found = {link.name: link.joint for link in robot.links}, robot.camera.link, []
    while joint := joints[name]:
        if joint.axis == (0, 0, 1):
            found.append(robot.joints.index(joint))
        name = joint.parent
    return found


class _Digest:
    """Running totals. Beats are added up a second at a time, since numpy is slow on single rows."""

    def __init__(self, session: Session, robot: Robot) -> None:
        self.arrival = 0  # ns, of the message being handled
        self._session, self._robot = session, robot
        self._status = messages.Status()
        self._target: np.ndarray | None = None
        self._beat: messages.Beat | None = None
        self._objects: dict[str, list[str]] = {}  # of each model
        self._first_heading = 0.0  # of the attempt in hand
        self._turning = _joints_that_turn_the_camera(robot)
        self._rows: list[tuple[messages.Beat, np.ndarray | None]] = []
        self._top_state, self._top_latency = State.PASSIVE, np.nan
        self._latencies = array("f")
        self._driven = 0
        self._error_squares, self._torque_squares, self._peak_torque, self._peak_heat = np.zeros((4, len(robot.joints)))
        handlers: dict[Topic[Any], Callable[[Any], None]] = {
            topics.STATE: self._on_state,
            topics.COMMAND: self._on_command,
            topics.STATUS: self._on_status,
            topics.ESTIMATE: self._on_estimate,
            topics.REQUEST: self._on_request,
            topics.MODELS: self._on_models,
            topics.TRIAL: lambda trial: session.trials.append(msgspec.convert(trial, Trial)),
            Topic(SETUP_TOPIC, topics.MODELS.type, topics.LATCHED): self._on_setup,
        }
        self.handlers = {topic.name: (topic, handle) for topic, handle in handlers.items()}

    def finish(self) -> Session:
        self._close_second()
        session = self._session
        if self._status.state is State.SKILL:
            self._end_attempt()
        if self._latencies:
            figures = np.percentile(self._latencies, [50, 99, 100]).tolist()
            session.latency_ms = dict(zip(("p50", "p99", "worst"), figures, strict=True))
        if session.beats:
            rms = np.sqrt(np.stack([self._error_squares, self._torque_squares]) / (self._driven or np.nan))
            columns = np.stack([*rms, self._peak_torque, self._peak_heat], 1).tolist()
            session.joints = [JointFigures(n, *row) for n, row in zip(self._robot.joint_names, columns, strict=True)]
        return session

    def _on_setup(self, message: Any) -> None:
        self._session.settings = msgspec.json.decode(message.data, type=RunSetup).settings

    def _on_models(self, models: dict[str, Any]) -> None:
        self._session.models = {name: model["sha256"] for name, model in models.items()}
        self._objects = {name: model["objects"] for name, model in models.items()}

    def _on_state(self, state: messages.Beat) -> None:
        if len(state.q) != len(self._robot.joints):
            raise DavisError(
                f"{self._session.bag} has {len(state.q)} joints, and {self._robot.name} has {len(self._robot.joints)}"
            )
        session = self._session
        # A bag that `ros2 bag record` kept over several runs has stamps that may run backwards between them.
        gap = max(state.stamp - self._beat.stamp, 0) / SECOND if self._beat else 0.0
        if int(session.seconds + gap) > int(session.seconds):
            self._close_second()
        self._beat = state
        session.seconds += gap
        session.beats += 1
        session.missed_beats += max(int(gap / messages.BEAT + 0.25) - 1, 0)
        self._rows.append((state, self._target))

    def _on_command(self, command: messages.Command) -> None:
        self._target = command.q if command.drive is messages.Drive.POSITION else None
        if self._target is not None and 0 <= (latency := (self.arrival - command.stamp) / SECOND) < MAX_LATENCY:
            self._latencies.append(1e3 * latency)
            self._top_latency = np.fmax(self._top_latency, 1e3 * latency)

    def _on_estimate(self, estimate: messages.Estimate) -> None:
        objects = self._objects.get(self._status.skill, [])
        if self._status.state is not State.SKILL or self._beat is None or "ball" not in objects:
            return
        ball = objects.index("ball")
        if estimate.visibility[ball] > SEEN:
            gaze = heading(np, self._beat.quaternion) + self._beat.q[self._turning].sum()
            x, y, _ = -unturn(np, self._first_heading - gaze, estimate.centres.reshape(-1, 3)[ball]).round(3)
            self._session.attempts[-1].approach.append((float(x), float(y)))

    def _on_status(self, status: messages.Status) -> None:
        session, before = self._session, self._status
        warnings = {event: detail for event, detail in status.findings.items() if event.reaction is Reaction.WARNING}
        onsets = {event: detail for event, detail in status.stops.items() if event not in before.stops}
        onsets |= {event: detail for event, detail in warnings.items() if event not in before.findings}
        if status.state is State.PASSIVE:  # these two may still be starting
            onsets = {e: text for e, text in onsets.items() if e not in (Event.RECORDER_GONE, Event.VIEWER_GONE)}
        for event, detail in onsets.items():
            session.incidents.append(
                Incident(session.seconds, event.reaction.label, before.state.name.lower(), event.describe(detail))
            )
        if status.state is State.SKILL and before.state is not State.SKILL:
            session.attempts.append(Attempt(session.seconds, status.skill))
            self._first_heading = heading(np, self._beat.quaternion) if self._beat else 0.0
        elif before.state is State.SKILL and status.state is not State.SKILL:
            self._end_attempt()
        if Event.FALL in onsets and session.attempts and before.state.balancing:
            attempt = session.attempts[-1]
            attempt.fell |= session.seconds <= attempt.time_s + attempt.seconds + load_pitch().rules.stay_upright
        self._status, self._top_state = status, max(self._top_state, status.state)

    def _end_attempt(self) -> None:
        attempt = self._session.attempts[-1]
        attempt.seconds = self._session.seconds - attempt.time_s

    def _on_request(self, request: Request) -> None:
        if request in MARKS and self._session.attempts:
            self._session.attempts[-1].outcome = MARKS[request]
        elif request in MARKS:
            self._session.warnings.append(f"the mark at {self._session.seconds:.1f} s came before any attempt")

    def _close_second(self) -> None:
        if not self._rows:
            return
        torque = np.abs([state.torque for state, _ in self._rows])
        heat = np.fmax.reduce([row for state, _ in self._rows for row in (state.casing, state.winding)])
        self._peak_torque = np.fmax(self._peak_torque, np.fmax.reduce(torque))
        self._peak_heat = np.fmax(self._peak_heat, heat)
        pairs = np.array([(target - state.q, state.torque) for state, target in self._rows if target is not None])
        error = np.nan
        if len(pairs := pairs[np.isfinite(pairs).all(axis=(1, 2))] if len(pairs) else pairs):
            squares = np.square(pairs).sum(0)
            self._driven += len(pairs)
            self._error_squares += squares[0]
            self._torque_squares += squares[1]
            error = np.sqrt(squares[0].mean() / len(pairs))
        figures = (self._top_latency, error, np.fmax.reduce(torque, None), np.fmax.reduce(heat))
        self._session.timeline.append(
            Second(round(self._session.seconds, 2), int(self._top_state), *map(float, figures))
        )
        self._rows, self._top_state, self._top_latency = [], self._status.state, np.nan
