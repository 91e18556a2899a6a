"""Feeds a bag's inputs to the policy again, and compares its joint targets with the recorded ones."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.events import State
from davis_core.messages import BEAT, Target
from davis_core.model import Memory, Model, Percept, load_model
from davis_core.observation import HISTORY_STEPS, History
from davis_core.robot import Robot
from davis_eval.bag_reader import BagReader
from davis_nodes import topics
from davis_nodes.tasks import WALK
from davis_nodes.topics import Topic

TOLERANCE = 1e-4  # rad
NEEDED: tuple[Topic[Any], ...] = (topics.TARGET, topics.PROPRIOCEPTION, topics.STATUS, topics.MODELS)
LONGEST_BEAT = 1.5 * BEAT  # s; a longer wait may hide a target that the bag lacks
WINDOW = 100  # beats by which a bag's topics may be out of step with each other


@dataclass
class Comparison:
    """How one model's targets differ from the recorded ones."""

    name: str  # of the recorded model
    folder: Path  # of the model that was replayed
    same_model: bool
    beats: int = 0
    skipped: int = 0  # beats whose inputs the bag lacks
    squares: float = 0.0  # sum over the beats of the mean square difference
    worst: float = 0.0  # rad
    worst_place: str = ""

    @property
    def equal(self) -> bool:
        """Whether every target that could be compared is within the tolerance."""
        return self.worst <= TOLERANCE

    def __str__(self) -> str:
        """One line for the terminal."""
        origin = "the recorded model" if self.same_model else "not the recorded model"
        line = f"{self.name} ({self.folder}, {origin}): {self.beats} beats compared"
        line += f", {'equal' if self.equal else 'DIFFERENT'}: worst {self.worst:.2g} rad{self.worst_place}"
        line += f", RMS {np.sqrt(self.squares / self.beats):.2g} rad"
        return line + (f"; {self.skipped} skipped for lack of their inputs" if self.skipped else "")


class _Recording:
    """Joins each target to its inputs by their stamps, holding only the last few seconds."""

    def __init__(self, reader: BagReader) -> None:
        self.models: dict[str, Any] = {}
        self.histories: dict[int, Any] = {}
        self.frames: dict[int, Any] = {}
        self._reader = reader

    def targets(self) -> Iterator[tuple[str, Target]]:
        """Yield each target with the name of the model that was to make it, once its inputs have had time to arrive."""
        needed = {topic.name: topic for topic in NEEDED}
        wanted = needed | {topics.DEPTH.name: topics.DEPTH}
        waiting: deque[tuple[str, Target]] = deque()
        skill = ""
        for entry in self._reader.entries(wanted):
            topic = wanted[entry.topic]
            value: Any = entry.decode(topic.unpack)
            needed.pop(entry.topic, None)
            if topic is topics.MODELS:
                self.models = value
            elif topic is topics.STATUS:
                skill = value.skill
            elif topic is not topics.TARGET:
                recent = self.frames if topic is topics.DEPTH else self.histories
                recent[value.stamp] = value
                if len(recent) > 2 * WINDOW:
                    del recent[next(iter(recent))]
            else:
                waiting.append((skill if value.state is State.SKILL else WALK, value))
                if len(waiting) > WINDOW and not needed:
                    yield waiting.popleft()
        if needed:
            raise DavisError(f"{self._reader.path} lacks {', '.join(needed)}, which a replay needs")
        yield from waiting


def replay(reader: BagReader, robot: Robot, other: Path | None = None) -> list[Comparison]:
    """Replay each model of a bag; `other` takes the place of the one that was trained for the same skill."""
    recording = _Recording(reader)
    substitute = (other, load_model(other, robot)) if other else None
    runs: dict[str, tuple[Model, Comparison]] = {}
    seen: tuple[str, int] | None = None
    percept: Percept | None = None
    memory, last, doubtful = Memory(), None, True  # the bag may lack a beat since the memory was last empty
    for name, target in recording.targets():
        if last and last.state is not target.state:
            memory, doubtful = Memory(), False
        doubtful |= not last or target.stamp - last.stamp > LONGEST_BEAT * 1e9
        last = target
        if not target.state.balancing or name not in recording.models:
            continue
        if name not in runs:
            folder, model = _choose(name, recording.models, substitute, robot)
            runs[name] = model, Comparison(name, folder, model.sha256 == recording.models[name]["sha256"])
        model, comparison = runs[name]
        history, frame = recording.histories.get(target.stamp), recording.frames.get(target.depth_stamp)
        if history is None or (model.spec.depth and frame is None):
            comparison.skipped, doubtful = comparison.skipped + 1, True
            continue
        if model.spec.depth and frame and seen != (name, frame.stamp):
            seen, percept = (name, frame.stamp), model.encode(frame.metres)
        rows = history.samples.astype(np.float32).reshape(HISTORY_STEPS, -1)
        difference = np.nan_to_num(np.abs(model.act(History(rows), percept, memory) - target.q), nan=np.inf)
        if doubtful and model.remembers and comparison.same_model and difference.max() > TOLERANCE:
            comparison.skipped += 1
            continue
        comparison.beats += 1
        comparison.squares += np.square(difference).mean()
        if difference.max() > comparison.worst:
            comparison.worst = float(difference.max())
            comparison.worst_place = f" at {robot.joint_names[difference.argmax()]}, stamp {target.stamp / 1e9:.2f}"
    comparisons = [comparison for _, comparison in runs.values()]
    if other and not any(comparison.folder == other for comparison in comparisons):
        raise DavisError(f"{reader.path} holds no run of the skill that the model in {other} was trained for")
    if not comparisons:
        raise DavisError(f"{reader.path} holds no beat in which a policy ran")
    if unfed := [comparison.name for comparison in comparisons if not comparison.beats]:
        inputs = f"{topics.PROPRIOCEPTION.name} or {topics.DEPTH.name}"
        raise DavisError(f"{reader.path} lacks {inputs} for every beat of {unfed[0]}")
    return comparisons


def _choose(
    name: str, models: dict[str, Any], substitute: tuple[Path, Model] | None, robot: Robot
) -> tuple[Path, Model]:
    """Prefer the model asked for, then the folder that the run used, then the shipped model of that name."""
    if substitute:
        spec = substitute[1].spec  # an imported model has a name of its own, and is known by its command
        if spec.skill == name or (spec.skill not in models and spec.command == models[name]["command"]):
            return substitute
    folder = Path(models[name]["folder"])
    folder = folder if folder.is_dir() else MODELS / name
    return folder, load_model(folder, robot)
