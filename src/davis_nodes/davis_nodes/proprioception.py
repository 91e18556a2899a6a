"""The proprioception node: turns each beat, the last target and the sticks into the history that an actor reads."""

from typing import Any

import numpy as np

from davis_core.messages import Beat, Proprioception, Status, Target
from davis_core.observation import History, Sample, projected_gravity
from davis_core.pad import Request, Sticks
from davis_core.safety import load_safety
from davis_core.steering import Steering
from davis_nodes import topics
from davis_nodes.host import Host, Node


class Proprioceiver(Node):
    """Keeps one history for every model, so that any of them can take over in mid-stride."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "proprioception")
        self._steering = Steering(load_safety(self.settings.safety), self.settings.directions)
        self._history: History | None = None
        self._target: np.ndarray | None = None
        self._status, self._switched = Status(), False
        self._steered: set[str] = set()
        self._publish = self.output(topics.PROPRIOCEPTION)
        self.listen(topics.STATE, self._sample)
        self.listen(topics.TARGET, self._remember)
        self.listen(topics.STATUS, self._follow)
        self.listen(topics.MODELS, self._meet)
        self.listen(topics.STICKS, self._steer)
        self.listen(topics.REQUEST, self._grant)

    def _sample(self, beat: Beat) -> None:
        command = self._steering.command(beat.quaternion, self._status.skill in self._steered, self.now())
        target = beat.q if self._target is None else self._target
        gravity = projected_gravity(np, beat.quaternion.tolist())
        sample = Sample(beat.gyro, gravity, beat.q, beat.dq, target, command)
        if self._history is None:
            self._history = History.starting_from(sample)
        self._history.push(sample, self._switched)
        self._switched = False
        self._publish(Proprioception(beat.stamp, self._history.rows.flatten()))

    def _remember(self, target: Target) -> None:
        self._target = target.q

    def _follow(self, status: Status) -> None:
        self._switched |= status.state is not self._status.state
        self._status = status
        self._steering.follow(status)

    def _meet(self, models: dict[str, Any]) -> None:
        self._steered = {name for name, model in models.items() if model["command"] == "ball"}

    def _steer(self, sticks: Sticks) -> None:
        self._steering.move(sticks, self.now())

    def _grant(self, request: Request) -> None:
        if request is Request.REZERO:
            self._steering.rezero()
