"""Remakes the recording that test_replay.py replays: `make recording`, after the shipped models change."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rclpy.serialization import serialize_message

from davis_core.events import State
from davis_eval.bag_reader import BagReader
from davis_eval.bag_writer import Bag
from davis_eval.recorder_node import recorded_types
from davis_nodes import topics

STORED = Path(__file__).with_name("penalty.mcap")
BEFORE, AFTER = 150_000_000, 400_000_000  # ns kept before `walk` or the skill begins, and after the skill does
KEPT = (topics.STATE, topics.PROPRIOCEPTION, topics.TARGET, topics.COMMAND, topics.DEPTH, topics.ESTIMATE)


def cut(source, folder):
    """Copy the first skill's start, and `walk` from the start of its clock, without this machine's paths."""
    reader, types = BagReader(source), recorded_types()
    statuses = [(e, e.decode(topics.STATUS.unpack)) for e in reader.entries([topics.STATUS.name])]
    states = [status.state for _, status in statuses]
    first, hand_over = states.index(State.WALK), statuses[states.index(State.SKILL)][0].time_ns
    start, end = statuses[first][0].time_ns - BEFORE, hand_over + AFTER
    models = next(reader.entries([topics.MODELS.name])).decode(topics.MODELS.unpack)
    models = {name: models[name] | {"folder": f"models/{name}"} for name in ("shoot", "walk")}
    names = [topic.name for topic in (*KEPT, topics.STATUS)]
    bag = Bag(folder, {name: types[name] for name in (*names, topics.MODELS.name)})
    bag.write(topics.MODELS.name, start, serialize_message(topics.MODELS.pack(models)))
    bag.write(topics.STATUS.name, start, statuses[first - 1][0].data)
    for entry in reader.entries(names):
        if (hand_over - BEFORE if entry.topic == topics.DEPTH.name else start) <= entry.time_ns < end:
            bag.write(entry.topic, entry.time_ns, entry.data)
    bag.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        runs, short = Path(scratch, "runs"), Path(scratch, "short")
        arguments = ["penalty", "link:=unitree", "trials:=1", f"record:={runs}"]
        subprocess.run([sys.executable, "-m", "davis_bringup", "run", *arguments], check=True)
        cut(next(runs.iterdir()), short)
        shutil.copy(next(short.glob("*.mcap")), STORED)
    print(f"Wrote {STORED}")
