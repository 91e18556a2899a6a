"""The scripted operator for a simulator that has no referee of ours: it steps up to the task once."""

from davis_core.events import State
from davis_core.messages import BEAT, Status
from davis_core.pad import Sticks
from davis_core.safety import load_safety
from davis_eval.scripted_operator import ScriptedOperator
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_nodes.tasks import TASKS, WALK


class Operator(Node):
    """Presses nothing more once the task has begun, so that a stop stands."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "operator")
        self._script, self._status = ScriptedOperator(load_safety(self.settings.safety)), Status()
        self._wanted: State | None = State.WALK if TASKS[self.settings.task] == WALK else State.SKILL
        self._publish = self.output(topics.JOY)
        self.listen(topics.STATUS, self._hear)
        self.every(BEAT, self._press)

    def _hear(self, status: Status) -> None:
        self._status = status
        if status.state is self._wanted:
            self._wanted = None

    def _press(self) -> None:
        self._publish(packing.pack_pad(self._script.pad(self._status, self._wanted, Sticks(), self.now())))
