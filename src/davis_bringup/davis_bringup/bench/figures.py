"""What the benchmark reports, worked out from the robot's log."""

from typing import Literal

import msgspec
import numpy as np

from davis_bringup.bench import tags
from davis_bringup.bench.body import Log
from davis_core.errors import DavisError
from davis_core.messages import BEAT
from davis_core.model_spec import ModelSpec

MISSED = 1.5  # beats between new commands from which one counts as missed


class Spread(msgspec.Struct, frozen=True):
    """Milliseconds."""

    p50: float
    p99: float
    worst: float

    def __str__(self) -> str:
        return f"{self.p50:.2f} / {self.p99:.2f} / {self.worst:.2f}"


class Timing(msgspec.Struct, frozen=True):
    """One stack as the robot saw it."""

    beats: int
    missed_beats: int
    commands_hz: float
    frames_hz: float  # that reached a command
    state_age_ms: Spread  # from a state's sending to the arrival of the first command made from it
    jitter_ms: Spread  # departure of the time between new commands from a beat
    depth_delay_ms: Spread  # from a frame's sending to the arrival of the first command made from it


class Turn(msgspec.Struct, frozen=True):
    """One stack's figures."""

    timing: Timing
    cpu_percent: float  # of one core
    memory_mb: float  # proportional set size
    cpu_percent_by_process: dict[str, float]


class Comparison(msgspec.Struct, frozen=True):
    """What `--json` writes. A ratio is ours over the baseline's."""

    version: Literal[1]
    seconds: float
    baseline_style: str
    recording: bool
    cpu_ratio: float
    latency_p99_ratio: float
    davis: Turn
    baseline: Turn


def spread(seconds: np.ndarray) -> Spread:
    """Summarise some durations."""
    return Spread(*np.percentile(1e3 * seconds, [50, 99, 100]).tolist())


def timing(log: Log, frames: np.ndarray, spec: ModelSpec, start: float, end: float) -> Timing:
    """Measure the commands that arrived between two times."""
    inside = (log.arrived >= start) & (log.arrived < end)
    arrived, (states, images) = log.arrived[inside], tags.read_tags(spec, log.targets[inside])
    sighted = (images >= 0) & (images < tags.CYCLE)  # `walk`, between two runs of the skill, echoes no frame
    new_state = np.flatnonzero(np.diff(states)) + 1
    new_frame = np.flatnonzero(sighted[1:] & sighted[:-1] & (np.diff(images) != 0)) + 1
    if len(new_state) < 2 or not len(new_frame):
        raise DavisError("the stack under test stopped answering states or frames")
    periods = np.diff(arrived[new_state])
    return Timing(
        beats=len(new_state),
        missed_beats=int(np.rint(periods[periods > MISSED * BEAT] / BEAT - 1).sum()),
        commands_hz=len(arrived) / (end - start),
        frames_hz=len(new_frame) / (end - start),
        state_age_ms=spread(tags.ages(log.sent, arrived[new_state], states[new_state])),
        jitter_ms=spread(np.abs(periods - BEAT)),
        depth_delay_ms=spread(tags.ages(frames, arrived[new_frame], images[new_frame])),
    )


def describe(comparison: Comparison) -> str:
    """Return the comparison as a table for the terminal."""
    columns = [
        {
            "ms are p50 / p99 / worst": name,
            "age of the state (ms)": str(turn.timing.state_age_ms),
            "period jitter (ms)": str(turn.timing.jitter_ms),
            "depth to command (ms)": str(turn.timing.depth_delay_ms),
            "beats missed": f"{turn.timing.missed_beats} of {turn.timing.beats + turn.timing.missed_beats}",
            "commands, frames (Hz)": f"{turn.timing.commands_hz:.0f}, {turn.timing.frames_hz:.1f}",
            "CPU (% of a core)": f"{turn.cpu_percent:.1f}",
            "memory (MB)": f"{turn.memory_mb:.0f}",
        }
        for name, turn in (("DAVIS", comparison.davis), (f"baseline, {comparison.baseline_style}", comparison.baseline))
    ]
    shares = ", ".join(f"{name} {share:.1f}" for name, share in comparison.davis.cpu_percent_by_process.items())
    return "\n".join(
        [
            *(f"{label:<26}{ours:<26}{columns[1][label]}" for label, ours in columns[0].items()),
            f"CPU of each DAVIS process: {shares}",
            f"DAVIS over the baseline: CPU {comparison.cpu_ratio:.2f}, p99 age {comparison.latency_p99_ratio:.2f}",
        ]
    )
