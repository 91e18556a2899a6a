"""Finds the stretches of a recording in which a policy moved the robot, for use as motion clips."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from davis_core.events import State
from davis_core.messages import BEAT, Beat, Status
from davis_eval.bag_reader import BagReader
from davis_nodes import topics

SHORTEST = 0.5  # s


class Stretch(NamedTuple):
    """Beats under one model, none of them missing."""

    model: str
    beats: list[Beat]


def stretches(bag: Path) -> Iterator[Stretch]:
    """Yield each stretch of balancing that did not end in damping, as a fall does."""
    last: Stretch | None = None
    for (model, _), group in groupby(_beats(bag), key=lambda item: item[0]):
        if last and model and len(last.beats) * BEAT >= SHORTEST:
            yield last
        last = Stretch(model, [beat for _, beat in group]) if model else None
    if last and len(last.beats) * BEAT >= SHORTEST:
        yield last


def _beats(bag: Path) -> Iterator[tuple[tuple[str, int], Beat]]:
    """Label each beat with the model in control, if any, and with the number of gaps before it."""
    status, gaps, stamp = Status(), 0, 0
    for entry in BagReader(bag).entries({topics.STATE.name, topics.STATUS.name}):
        if entry.topic == topics.STATUS.name:
            status = entry.decode(topics.STATUS.unpack)
            continue
        beat = entry.decode(topics.STATE.unpack)
        gaps, stamp = gaps + (beat.stamp - stamp > 1.5e9 * BEAT), beat.stamp
        yield ({State.SKILL: status.skill, State.WALK: "walk"}.get(status.state, ""), gaps), beat
