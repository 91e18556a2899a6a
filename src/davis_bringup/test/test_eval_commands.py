"""`davis eval`, `film`, `sweep` and `transfer` with the shipped models."""

import itertools
import json
import os
import shlex
import signal
import subprocess
import sys

import pytest
from PIL import Image

from davis_bringup import cli
from davis_core.config import MODELS
from davis_eval import results, runner
from davis_sim import gazebo_process

needs_gazebo = pytest.mark.skipif(not gazebo_process.installed(), reason="davis gazebo --install")


@pytest.fixture
def evaluate(tmp_path):
    def run(words):
        assert cli.main(["eval", *shlex.split(words), "--json", str(tmp_path / "out.json")]) == 0
        return results.load(tmp_path / "out.json")

    return run


def davis(*words):
    done = subprocess.run([sys.executable, "-m", "davis_bringup", *words], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_penalties_are_scored_and_the_number_of_workers_changes_nothing(evaluate):
    alone = evaluate("penalty --trials 6 --workers 1")
    assert (alone.trials, alone.falls.count, alone.success.count >= 5) == (6, 0, True)
    assert {"rms_torque_nm", "action_rate_rad_s", "foot_impact_n", "self_collision"} <= alone.metrics.keys()
    assert {"step_rate_hz", "foot_lift_m"} <= alone.metrics.keys() & alone.stratum_metrics["easy"].keys()
    assert evaluate("Penalty --seed 4 --trials 2 --workers 2").records == alone.records[4:]


def test_the_depth_of_another_trial_does_not_score_and_a_failure_is_named_for_filming(evaluate, capsys):
    evaluation = evaluate("free_kick --trials 4 --workers 1 --foreign-depth")
    assert evaluation.success.count <= 1
    failed = next(trial for trial in evaluation.records if trial.outcome != results.SUCCESS)
    output = capsys.readouterr().out
    assert f"{evaluation.failures[failed.outcome]}: seed {failed.seed}" in output
    film = cli.parse(shlex.split(output.partition("To watch a failure: davis ")[2]))
    assert (film.protocol, film.seed, film.foreign_depth) == ("free-kick", failed.seed, True)


def test_a_model_is_judged_by_how_it_is_steered_and_not_by_its_name(evaluate):
    assert evaluate(f"power-shot --model '{MODELS}/shoot' --trials 1").trials == 1


@pytest.fixture
def ctrl_c_after(monkeypatch):
    def arrange(count):
        finished = itertools.count(1)

        def impatient(trials, **_):
            for trial in trials:
                yield trial
                if next(finished) == count:
                    signal.raise_signal(signal.SIGINT)

        monkeypatch.setattr(runner, "tqdm", impatient)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    yield arrange
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_keeps_the_finished_trials(workers, ctrl_c_after, tmp_path, capsys):
    ctrl_c_after(1)
    assert cli.main(["eval", "walk", "--trials", "5000", "--workers", workers, f"--json={tmp_path}/my run"]) == 1
    assert results.load(tmp_path / "my run").trials == 1
    assert "stopped after 1 of its 5000 trials" in capsys.readouterr().err


@pytest.mark.slow
@needs_gazebo
def test_ctrl_c_keeps_the_seeds_that_both_engines_have_finished(ctrl_c_after, tmp_path, capsys):
    ctrl_c_after(3)
    page, saved = tmp_path / "transfer.html", tmp_path / "transfer.json"
    words = ["transfer", "penalty", "free-kick", "--trials=2", "--workers=1", f"--html={page}", f"--json={saved}"]
    assert cli.main(words) == 1
    evaluations = json.loads(saved.read_text())["evaluations"]
    assert {name: [one["trials"] for one in pair] for name, pair in evaluations.items()} == {"penalty": [1, 1]}
    assert "penalty, gazebo" in page.read_text()
    assert "stopped after 1 of its 4 pairs" in capsys.readouterr().err


def test_a_film_that_cannot_be_drawn_names_the_remedy(tmp_path):
    command, environment = [sys.executable, "-m", "davis_bringup", "film", "penalty"], os.environ | {"MUJOCO_GL": "no"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "install libosmesa6" in line) == (1, True)


@pytest.mark.parametrize("protocol", ["soft-stop", "dribble-stop"])
def test_walk_takes_over_upright(evaluate, protocol):
    assert evaluate(f"{protocol} --trials 4 --workers 1").falls.count == 0


@pytest.mark.parametrize(("protocol", "trials"), [("walk", 6), ("power-shot", 2), ("reach", 2), ("obstacle", 2)])
def test_each_shipped_skill_does_its_job(evaluate, protocol, trials):
    assert evaluate(f"{protocol} --trials {trials} --workers 1").success.count == trials


def test_evaluating_needs_no_ros_and_no_report_library():
    barred = ("rclpy", "matplotlib", "jinja2", "mcap", "rosbags", "PIL")
    code = f"import sys; sys.modules.update(dict.fromkeys({barred})); from davis_bringup.cli import main; exit(main())"
    subprocess.run([sys.executable, "-c", code, "eval", "penalty", "--trials", "1"], check=True, timeout=120)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval corner", "no protocol named corner"),
        ("eval penalty --seed -1", "--seed"),
        ("eval penalty --trials 1000000", "from 1 to 100000"),
        ("eval penalty --link unitree", "needs --via ros"),
        ("eval penalty --json missing/out.json", "cannot write"),
        (f"eval penalty --json '{__file__}/out.json'", "cannot write"),
        ("film penalty --out .", "cannot write"),
        ("eval penalty --scene missing.xml", "cannot use the scene"),
        (f"eval penalty --model '{MODELS}/walk'", "a walk model where a shoot model is needed"),
        (f"eval slalom --model '{MODELS}/shoot'", "a shoot model where a dribble model is needed"),
        ("eval walk --foreign-depth", "does not score shots"),
        ("eval soft-stop --via ros", "does not run --via ros"),
        ("sweep", "name a protocol"),
        (f"sweep --load '{__file__}'", "is not what"),
    ],
)
def test_a_mistake_is_named_before_any_trial(words, cause, capsys):
    assert cli.main(shlex.split(words)) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.slow
def test_a_sweep_finds_where_the_skill_breaks(tmp_path):
    saved, picture = tmp_path / "sweep.json", tmp_path / "sweep.png"
    davis("sweep", "penalty", "--factor", "camera-latency", "--trials", "2", "--workers", "1", "--json", saved)
    (curve,) = json.loads(saved.read_text())["curves"]
    assert len(curve["points"]) == 6
    assert "camera latency (ms): holds from" in davis("sweep", "--load", saved, "--plot", picture)
    assert Image.open(picture).width > 300


@pytest.mark.slow
def test_a_film_shows_the_whole_trial(tmp_path):
    assert "success" in davis("film", "penalty", "--out", tmp_path / "goal.webp")
    assert Image.open(tmp_path / "goal.webp").n_frames > 45
    assert (tmp_path / "goal.webp").stat().st_size < 3e6


@pytest.mark.slow
@needs_gazebo
def test_penalties_score_in_gazebo_as_in_mujoco(tmp_path):
    page, saved = tmp_path / "transfer.html", tmp_path / "transfer.json"
    davis("transfer", "penalty", "--trials", "4", "--workers", "1", "--html", page, "--json", saved)
    for evaluation in json.loads(saved.read_text())["evaluations"]["penalty"]:
        assert evaluation["success"]["count"] >= 3
    assert "penalty, gazebo" in page.read_text()
