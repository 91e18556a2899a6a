"""The policy node: runs the encoder on each depth frame, and the actor on each beat."""

import numpy as np

from davis_core.controller import Controller
from davis_core.messages import BEAT, DepthFrame, Proprioception
from davis_core.model import load_model
from davis_core.observation import HISTORY_STEPS, History
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_core.timing import RightOfWay
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.tasks import WALK, model_folders


class Policy(Node):
    """Answers every beat in every state, so that the watchdog knows that it lives before the robot moves."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "policy")
        folders = model_folders(self.settings)
        models = {name: load_model(folder, load_robot(), self.settings.provider) for name, folder in folders.items()}
        skills = {name: model for name, model in models.items() if name != WALK}
        self._controller = Controller(models[WALK], skills, load_safety(self.settings.safety))
        self._history: History | None = None
        self._beats = RightOfWay(BEAT)
        self._held: DepthFrame | None = None  # until the beat that it would have delayed has been answered
        self._targets, self._estimates = self.output(topics.TARGET), self.output(topics.ESTIMATE)
        self.output(topics.MODELS)(
            {
                name: {
                    "folder": str(folders[name]),
                    "sha256": model.sha256,
                    "objects": model.spec.objects,
                    "command": model.spec.command,
                }
                for name, model in models.items()
            }
        )
        self.report(self._controller.findings(self.now()))
        self.listen(topics.STATUS, lambda status: self._controller.follow(status, self.now()))
        self.listen(topics.DEPTH, self._see)
        self.listen(topics.PROPRIOCEPTION, self._answer)

    def _see(self, frame: DepthFrame) -> None:
        self._held = frame
        if not self._beats.must_wait(self.now()):
            self._encode()

    def _encode(self) -> None:
        frame, self._held, now = self._held, None, self.now()
        if frame and (estimate := self._controller.see(frame, now)):
            self._estimates(estimate)
            self._beats.took(self.now() - now)

    def _answer(self, body: Proprioception) -> None:
        rows, now = body.samples.reshape(HISTORY_STEPS, -1), self.now()
        self._history = self._history or History(np.empty(rows.shape, np.float32))
        self._history.rows[...] = rows
        self._targets(self._controller.answer(body.stamp, self._history, now))
        self._beats.mark(now)
        self._encode()
        self.report(self._controller.findings(self.now()))
