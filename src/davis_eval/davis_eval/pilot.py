"""The graph's chain from state to command, without ROS or the watchdog: `walk`, the skill, and `walk` again."""

import numpy as np

from davis_core.arrays import direction, heading
from davis_core.link import Motion, Setpoint
from davis_core.model import Memory, Model, Percept
from davis_core.observation import History, Sample, projected_gravity
from davis_core.progress import Progress
from davis_eval.referee import STILL, Referee


class Pilot:
    """Drives the robot through one trial from its sensors alone, as the referee's orders ask."""

    def __init__(self, walk: Model, skill: Model, motion: Motion) -> None:
        """Begin in `walk`, as though the robot had been holding its default pose."""
        self._walk, self._skill = walk, skill
        self._targets, self._memory = walk.actions.default, Memory()
        self._history = History.starting_from(self._sample(motion, STILL))
        self._progress: Progress | None = None  # set while the skill runs
        self.percept: Percept | None = None

    @property
    def model(self) -> str:
        """The name of the model in control."""
        return (self._skill if self._progress else self._walk).spec.skill

    def see(self, metres: np.ndarray, now: float) -> None:
        """Encode a depth frame."""
        self.percept = self._skill.encode(metres)
        if self._progress:
            self._progress.see(self.percept, now)

    def act(self, motion: Motion, referee: Referee | None) -> Setpoint:
        """Answer one beat. Until there is a referee the robot stands."""
        if referee:
            self._hand_over(referee, motion.time)
        model = self._skill if self._progress else self._walk
        command: np.ndarray = referee.velocity if referee else STILL
        if referee and model.spec.command == "ball":
            command = np.append(direction(np, referee.course - heading(np, motion.quaternion)), referee.ball_speed)
        self._history.push(self._sample(motion, command), model is not self._memory.owner)
        self._targets = model.act(self._history, self.percept, self._memory)
        return Setpoint(self._targets, model.kp, model.kd)

    def _hand_over(self, referee: Referee, now: float) -> None:
        if self._progress is None:
            spec = self._skill.spec
            if referee.wants_skill and (self.percept or spec.depth is None):
                self._progress = Progress(spec.objects, now, steered=spec.command == "ball")
        elif (ending := self._progress.ending(now)) or not referee.wants_skill:
            referee.skill_ended(ending.value if ending else "stopped")
            self._progress = None

    def _sample(self, motion: Motion, command: np.ndarray) -> Sample:
        gravity = projected_gravity(np, motion.quaternion)
        return Sample(motion.gyro, gravity, motion.q, motion.dq, self._targets, command)
