import csv
import json
import tracemalloc

import numpy as np
import pytest
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from scripted_bags import BEAT_NS, KNEE, ROBOT, Script

from davis_core.errors import DavisError
from davis_core.events import Event, State
from davis_core.messages import Estimate
from davis_core.pad import Request
from davis_eval.bag_reader import TYPES, BagReader
from davis_eval.digest import read_session
from davis_eval.recorder_node import recorded_types
from davis_eval.report import write_report
from davis_eval.sheets import SHEETS, marked_attempts, success_rates
from davis_nodes import topics

WON, LOST = Request.MARK_SUCCESS, Request.MARK_FAILURE


def scores(folder, sheet=None, repeats=1):
    marked = marked_attempts([read_session(folder, ROBOT)], SHEETS.get(sheet), repeats)
    return {name: (rate.count, rate.trials) for name, rate in success_rates(marked).items()}


def test_joints_latency_and_lost_beats_are_measured(tmp_path):
    with Script(tmp_path) as run:
        run.beats(100, error=0.1, torque=-30.0, heat=55.0)
        run.time += 3 * BEAT_NS
        run.beats(1, error=0.1, torque=-30.0, heat=70.0, latency_ms=9.0)
    session = read_session(tmp_path, ROBOT)
    knee = session.joints[KNEE]
    assert (knee.rms_error_rad, knee.rms_torque_nm) == pytest.approx((0.1, 30))
    assert (knee.peak_torque_nm, knee.peak_temperature_c) == (30, 70)
    assert session.joints[0].rms_error_rad == 0
    assert session.latency_ms == pytest.approx({"p50": 2, "p99": 2, "worst": 9})
    assert (session.beats, session.missed_beats, session.warnings) == (101, 3, [])


def test_each_stop_is_listed_once_with_its_cause(tmp_path):
    with Script(tmp_path) as run:
        run.beats(51)
        for _ in range(3):
            run.enter(State.DAMPED, stops={Event.MOTOR_FAULT: "left_knee_joint"})
    (stop,) = read_session(tmp_path, ROBOT).incidents
    assert (stop.time_s, stop.reaction, stop.state) == (pytest.approx(1), "hard stop", "walk")
    assert stop.cause == Event.MOTOR_FAULT.describe("left_knee_joint")


def test_marks_follow_the_sheet_and_the_last_one_stands(tmp_path):
    with Script(tmp_path) as run:
        for marks in [[WON]] * 4 + [[]] + [[LOST, WON], [WON, LOST], [LOST], [LOST]] + [[WON]] * 5:
            run.attempt(*marks)
        for mark in (WON, WON, WON, LOST, LOST, LOST):
            run.attempt(mark, skill="dribble")
    assert scores(tmp_path, "penalty-12") == {"all": (10, 13), "easy": (5, 5), "medium": (1, 4), "hard": (4, 4)}
    assert scores(tmp_path, "dribble-3", 2) == {"all": (3, 6), "easy": (2, 2), "medium": (1, 2), "hard": (0, 2)}
    assert scores(tmp_path) == {"all": (13, 19), "shoot": (10, 13), "dribble": (3, 6)}


@pytest.mark.parametrize("marks", [[WON], []])
def test_a_fall_is_a_failure_however_it_was_marked(tmp_path, marks):
    with Script(tmp_path) as run:
        run.attempt(WON)
        run.attempt(*marks)
        run.enter(State.DAMPED, stops={Event.FALL: ""})
    assert scores(tmp_path) == {"all": (1, 2)}


def test_an_approach_turns_the_estimates_by_the_imu_the_waist_and_the_head(tmp_path):
    q = ROBOT.default.copy()
    q[[ROBOT.joint_names.index("waist_yaw_joint"), ROBOT.head.start]] = 0.2, np.pi / 2 - 0.6
    with Script(tmp_path) as run:
        run.beats(1)
        run.enter(State.SKILL)
        run.beats(1, q=q, quaternion=(np.cos(0.2), 0, 0, np.sin(0.2)))
        for visibility in (0.9, 0.1):
            run.send(topics.ESTIMATE, Estimate(1, np.array([2.0, 0, -1, 9, 9, 9]), np.array([visibility, 1])))
    assert read_session(tmp_path, ROBOT).attempts[0].approach == [(0, -2)]


def test_a_folder_of_runs_gives_one_page_with_json_and_csv(tmp_path):
    for name, outcome in (("first", "success"), ("second", "=wide")):
        with Script(tmp_path / name, task="penalty", robot="mujoco", scene="<script>.xml") as run:
            run.attempt()
            run.verdict(len(name), outcome)
    page = write_report([tmp_path, tmp_path / "first", *(tmp_path / "first").iterdir()], tmp_path / "out/r.html")
    (evaluation,) = json.loads(page.with_suffix(".json").read_text())["evaluations"]
    assert (evaluation["trials"], evaluation["success_rate"]) == (2, 0.5)
    with page.with_suffix(".csv").open() as file:
        assert [(row["seed"], row["outcome"]) for row in csv.DictReader(file)] == [("5", "success"), ("6", "'=wide")]
    assert "1/2 = 0.500 [0.095, 0.905]" in page.read_text()
    assert "<script>" not in page.read_text()


def test_a_run_is_reported_under_the_protocol_that_its_task_plays(tmp_path):
    for seed in (3, 8):
        with Script(tmp_path / str(seed), task="dribble", robot="mujoco", conditions="nominal", seed=seed) as run:
            run.verdict(seed, "too slow", "slalom")
    page = write_report([tmp_path])
    (evaluation,) = json.loads(page.with_suffix(".json").read_text())["evaluations"]
    assert (evaluation["setup"]["protocol"], evaluation["setup"]["seed"], evaluation["trials"]) == ("slalom", 3, 2)
    assert "davis film slalom --seed=8<" in page.read_text()


def rerecord(source, folder, names, storage, compressed=False):
    """Copy some topics with another implementation of rosbag2, as `ros2 bag record` would have kept them."""
    writer = Writer(folder, version=9, storage_plugin=storage)
    if compressed:
        writer.set_compression(CompressionMode.FILE, CompressionFormat.ZSTD)
    with writer:
        connections = {name: writer.add_connection(name, recorded_types()[name], typestore=TYPES) for name in names}
        for entry in BagReader(source).entries(names):
            writer.write(connections[entry.topic], entry.time_ns, entry.data)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_a_bag_of_ros2_bag_record_is_read_and_a_missing_topic_named(tmp_path, storage, compressed):
    with Script(tmp_path / "ours") as run:
        run.beats(20, error=0.1, torque=5.0)
    names = [topics.STATE.name, topics.COMMAND.name, topics.MODELS.name]
    rerecord(tmp_path / "ours", tmp_path / "theirs", names, storage, compressed)
    if not compressed:
        (tmp_path / "theirs/metadata.yaml").unlink()  # as after a kill
    ours, theirs = (read_session(tmp_path / name, ROBOT) for name in ("ours", "theirs"))
    assert (theirs.joints, theirs.latency_ms) == (ours.joints, ours.latency_ms)
    (warning,) = theirs.warnings
    assert warning.startswith("/davis/status is missing")


def test_what_cannot_be_reported_is_refused(tmp_path):
    with Script(tmp_path / "ours") as run:
        run.attempt(WON)
    rerecord(tmp_path / "ours", tmp_path / "other", ["/joy"], StoragePlugin.MCAP)
    with pytest.raises(DavisError, match="no message on any of /davis/state"):
        write_report([tmp_path / "other"])
    with pytest.raises(DavisError, match="marked attempts of the dribble skill"):
        write_report([tmp_path / "ours"], sheet="dribble-3")
    with pytest.raises(DavisError, match=r"must end in \.html"):
        write_report([tmp_path / "ours"], out=next((tmp_path / "ours").glob("*.mcap")))


def test_a_longer_bag_costs_only_a_few_bytes_a_beat(tmp_path):
    peaks = []
    for beats in (200, 2200):
        with Script(tmp_path / str(beats)) as run:
            for _ in range(beats // 20):
                run.beats(20)
                run.bag.sync()
        tracemalloc.start()
        read_session(run.bag.folder, ROBOT)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2000 * 100
