import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from test_processes import lenient

pytest.importorskip("jax")

from davis_bringup.motions import read_motions
from davis_core.config import CONFIG, MODELS
from davis_core.errors import DavisError
from davis_core.model import load_model
from davis_core.robot import load_robot
from davis_train import checkpoint

ROBOT = load_robot()
ITERATION = 24  # steps of each world


def start(*arguments, **environment):
    command = [sys.executable, "-m", "davis_bringup", *map(str, arguments)]
    return subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def finish(process, code=0):
    try:
        output, _ = process.communicate(timeout=900)
    finally:
        process.kill()
    assert process.returncode == code, output
    return output


def changed(before, after, prefix):
    names = [name for name in before.arrays if name.startswith(prefix) and name.endswith("weight")]
    return names and all(not np.array_equal(before.arrays[name], after.arrays[name]) for name in names)


@pytest.mark.slow
def test_a_tiny_job_trains_from_nothing_resumes_and_exports(tmp_path):
    run, cache = tmp_path / "run", {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "cache")}
    train = "train", "shoot", "--worlds", 4, "--out", run, "--ablation", "no-annealing"
    assert "steps/s" in finish(start(*train, "--minutes", 1e-9, **cache))
    first = checkpoint.load(run)
    finish(start(*train, "--million-steps", 2 * 4 * ITERATION / 1e6 - 1e-6, **cache))
    second = checkpoint.load(run)
    assert [saved.about.stages[-1].steps for saved in (first, second)] == [4 * ITERATION, 8 * ITERATION]
    assert changed(first, second, "networks") and changed(first, second, "encoder")
    assert b"encoder/loss" in max(run.glob("events.out.tfevents*")).read_bytes()  # the second run's log
    finish(start("export", run))
    assert load_model(run / "model", ROBOT).spec.training == second.about.stages
    assert "holds a run of shoot" in finish(start("train", "walk", "--out", run), code=1)


@pytest.mark.slow
def test_a_dribbler_teaches_its_belief(tmp_path):
    assert "belief: ball" in finish(start("train", "dribble", "--fine-tune", 1e-6, "--worlds", 4, "--out", tmp_path))
    parent, saved = checkpoint.load(MODELS / "dribble"), checkpoint.load(tmp_path)
    assert changed(parent, saved, "belief") and changed(parent, saved, "networks")


@pytest.mark.slow
def test_two_hosts_adapt_a_model_to_a_users_pitch_and_recording(tmp_path):
    finish(start("run", "penalty", "trials:=1", f"record:={tmp_path / 'motions'}", lenient(tmp_path, 2)))
    clips = read_motions(tmp_path / "motions", ROBOT)
    kick = next(clip for clip in clips if clip.is_kick)
    assert np.abs(np.diff(kick.joints, axis=0)).max() * kick.rate > 5 and not all(clip.is_kick for clip in clips)

    config = shutil.copytree(CONFIG, tmp_path / "config")
    (config / "pitch.yaml").write_text((CONFIG / "pitch.yaml").read_text().replace("width: 2.4", "width: 2.6"))
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    train = (
        "train",
        "shoot",
        "--fine-tune",
        1e-6,
        "--worlds",
        8,
        "--out",
        tmp_path / "run",
        "--motions",
        tmp_path / "motions",
    )
    together = "--ablation", "no-supervision", "--coordinator", address, "--hosts", 2, "--host"
    hosts = [start(*train, *together, host, DAVIS_CONFIG=str(config)) for host in range(2)]
    try:
        first, _ = map(finish, hosts)
    finally:
        hosts[1].kill()
    assert "prior: gap" in first
    parent, saved = checkpoint.load(MODELS / "shoot"), checkpoint.load(tmp_path / "run")
    assert saved.about.stages[:-1] == parent.about.stages
    assert (saved.about.stages[-1].steps, saved.about.stages[-1].device) == (8 * ITERATION, "2 x cpu")
    assert changed(parent, saved, "encoder/convolutions")  # by the policy's gradient alone


def test_a_folder_without_motion_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("none yet")
    with pytest.raises(DavisError, match="holds no motion"):
        read_motions(tmp_path, ROBOT)
