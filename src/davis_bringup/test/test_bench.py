import json
import subprocess
import sys

import numpy as np
import pytest

from davis_bringup.bench import figures, tags
from davis_bringup.bench.body import Log
from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.model import Memory, load_model
from davis_core.observation import History, Sample
from davis_core.robot import load_robot


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    tags.write_tagged(MODELS / "shoot", folder, load_robot())
    return load_model(folder, load_robot())


def echo(model, state, frame):
    """The two targets that answer a state and a frame, in the wire's precision."""
    q, gyro = model.actions.default, np.array([0, 0, state % tags.CYCLE * tags.GYRO_STEP])
    history = History.starting_from(Sample(0 * gyro, np.array([0, 0, -1.0]), q, 0 * q, q, np.zeros(3)))
    history.push(Sample(gyro, np.array([0, 0, -1.0]), q, 0 * q, q, np.zeros(3)))
    percept = model.encode(np.full((80, 168), (tags.NEAREST + frame % tags.CYCLE) / 1e3, np.float32))
    targets = model.act(history, percept, Memory())
    assert np.array_equal(targets[2:], q[2:])
    return targets[:2].astype(np.float32)


def test_every_tag_passes_through_the_model(tagged):
    counts = np.arange(tags.CYCLE)
    states, frames = tags.read_tags(
        tagged.spec, np.array([echo(tagged, count, counts[-1 - count]) for count in counts])
    )
    assert np.array_equal(states, counts)
    assert np.array_equal(frames, counts[::-1])


def test_planted_delays_and_a_missed_beat_are_recovered(tagged):
    sent, shown = np.arange(3000) / 1e3, np.arange(40) * 0.08
    beats = [state for state in range(100, 2900, 20) if state != 1520]
    arrived = np.array([[sent[state] + 0.003, sent[state] + 0.008] for state in beats]).ravel()
    targets = np.repeat([echo(tagged, state, state // 80 - 1) for state in beats], 2, axis=0)
    timing = figures.timing(Log(sent, arrived, targets), shown, tagged.spec, 0, 3)
    assert (timing.beats, timing.missed_beats) == (len(beats) - 1, 1)
    assert (timing.state_age_ms.p50, timing.state_age_ms.worst) == pytest.approx((3, 3))
    assert (timing.depth_delay_ms.p50, timing.jitter_ms.p50, timing.jitter_ms.worst) == pytest.approx(
        (83, 0, 20), abs=1e-6
    )
    with pytest.raises(DavisError, match="stopped answering"):
        figures.timing(Log(sent, arrived, 0 * targets), shown, tagged.spec, 0, 3)


@pytest.mark.slow
def test_both_stacks_are_measured(tmp_path):
    command = [
        sys.executable,
        "-m",
        "davis_bringup",
        "bench",
        "--seconds=2",
        "--record",
        f"--json={tmp_path / 'b.json'}",
    ]
    subprocess.run(command, check=True, timeout=300)
    result = json.loads((tmp_path / "b.json").read_text())
    ours, theirs = result["davis"], result["baseline"]
    assert {"bridge", "policy", "watchdog", "depth", "recorder"} <= ours["cpu_percent_by_process"].keys()
    assert result["cpu_ratio"] == pytest.approx(ours["cpu_percent"] / theirs["cpu_percent"])
    assert result["latency_p99_ratio"] > 0
    assert min(turn["timing"]["beats"] for turn in (ours, theirs)) > 0
