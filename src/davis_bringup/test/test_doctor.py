"""`davis doctor` against the simulated robot, sound and with one thing wrong at a time."""

from ipaddress import IPv4Address

import cv2
import numpy as np
import pytest
from hanging_robot import Build, hanging

from davis_bringup.cli import main
from davis_bringup.doctor import examine
from davis_core import calibration, extras, remote
from davis_hardware import preflight
from davis_hardware.preflight import Verdict
from davis_nodes.isolation import free_domains


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(preflight, "TIMED_RUNS", 1)
    monkeypatch.setattr(preflight, "INFERENCE_BUDGET", np.inf)


def examined(robot, spots=(), picture=None):
    rows = list(examine(robot.host, dict(spots), picture))
    return {verdict: {row.name: row.text for row in rows if row.verdict is verdict} for verdict in Verdict}


def test_a_sound_robot_passes_and_is_left_untouched():
    with hanging() as robot:
        rows = examined(robot)
        assert (robot.end.command(), robot.end.rejected, robot.end.faults.controller) == (None, 0, "ai")
    assert not rows[Verdict.FAILED]
    assert "davis calibrate" in rows[Verdict.WARNING].pop("calibration")
    assert not rows[Verdict.WARNING]
    checks = "interface state machine motors battery controller head remote camera model inference"
    assert set(checks.split()) <= rows[Verdict.OK].keys()
    assert rows[Verdict.OK]["state"].startswith("200 Hz")


def test_each_fault_fails_its_own_check_with_a_remedy(tmp_path):
    (tmp_path / "actor.onnx").write_bytes(b"\x08\x08\x12")
    (tmp_path / "mine.yaml").write_text("format: 2")
    files = {"model": str(tmp_path), "calibration": "mine.yaml", "record": "mine.yaml/runs"}
    with hanging(camera="/no/such/image", **files) as robot:
        faults, robot.end.remote, robot.world.camera_on = robot.end.faults, remote.SILENT, False
        faults.machine, faults.battery, faults.head_silent, faults.switcher_silent = 10, 0.05, True, True
        faults.temperatures["left_knee_joint"] = (80, 80)
        failed = examined(robot)[Verdict.FAILED]
    remedies = {
        "machine": "is 10, not one of [4]",
        "motors": "left_knee_joint casing at 80 C): let it cool",
        "battery": "(5%): charge it",
        "controller": "finished booting",
        "head": "start g1_comp_servo_service",
        "remote": "switch it on",
        "camera": "start its driver",
        "calibration": "run davis calibrate again",
        "model": "not a whole ONNX file",
        "disk": "name another with record:=",
    }
    assert failed.keys() == remedies.keys()
    assert [name for name, remedy in remedies.items() if remedy not in failed[name]] == []


@pytest.mark.parametrize(("fault", "reason"), [("silent", "nothing on rt/lowstate"), ("frozen", "frozen")])
def test_f07_f15_a_silent_or_frozen_robot_fails_in_bounded_time_and_the_camera_is_still_checked(fault, reason):
    with hanging() as robot:
        setattr(robot.end.faults, fault, True)
        rows = examined(robot)
        assert robot.now() < 10
    assert reason in rows[Verdict.FAILED]["state"]
    assert "camera" in rows[Verdict.OK]


def test_f10_a_covered_lens_fails():
    with hanging() as robot:
        robot.world.draw = robot.world.draw._replace(blind_beyond=0.0)
        assert "uncover the lens" in examined(robot)[Verdict.FAILED]["camera"]


def test_f17_a_busy_camera_fails_naming_the_service(monkeypatch):
    from davis_hardware import realsense

    def busy(_):
        raise RuntimeError("xioctl(VIDIOC_S_FMT) failed, errno=16 Last Error: Device or resource busy")

    monkeypatch.setattr(realsense, "Stream", busy)
    with hanging(camera="realsense") as robot:
        robot.world.camera_on = False
        assert "videohub_pc4" in examined(robot)[Verdict.FAILED]["camera"]


def test_a_missing_sdk_and_camera_library_are_named_and_the_rest_is_still_checked(monkeypatch):
    for extra in ("unitree", "realsense"):
        monkeypatch.setitem(extras.MODULES, extra, ("no_such_module",))
    with hanging(camera="realsense") as robot:
        rows = examined(robot)
    assert "its unitree extra" in rows[Verdict.FAILED]["link"]
    assert "its realsense extra" in rows[Verdict.FAILED]["camera"]
    assert "model" in rows[Verdict.OK]


def test_f18_usb_2_fails():
    assert [row.verdict for usb in ("2.1", "3.2", "") for row in preflight.lens_rows(None, usb)] == [
        Verdict.FAILED,
        Verdict.OK,
    ]


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("eth0", Verdict.OK), ("wlan0", Verdict.WARNING), ("eth1", Verdict.FAILED), ("", Verdict.FAILED)],
)
def test_the_interface_on_the_robots_network_is_suggested(name, verdict):
    row = preflight.interface_row(
        name, {"wlan0": IPv4Address("10.0.0.2"), "eth0": IPv4Address("192.168.123.164"), "eth1": None}
    )
    assert row.verdict is verdict
    assert verdict is Verdict.OK or row.text.endswith("use interface:=eth0")


def test_a_calibration_that_no_longer_fits_is_noticed(tmp_path):
    calibration.save(calibration.AS_DESCRIBED, tmp_path / "mine.yaml")
    with hanging(Build(pitch=-8), calibration="mine.yaml") as robot:
        assert "tilted by 8 degrees" in examined(robot)[Verdict.WARNING]["floor"]


def test_the_encoder_finds_a_ball_and_goal_at_their_spots_and_misses_a_wrong_one(tmp_path):
    with hanging() as robot:
        robot.raise_head(np.radians(25))
        rows = examined(robot, {"ball": robot.spot, "goal": np.array([3.5, 0])}, tmp_path / "seen.png")
        assert not rows[Verdict.FAILED]
        assert "error 0." in rows[Verdict.OK]["ball"]
        assert examined(robot, {"ball": robot.spot + 0.5}, tmp_path / "seen.png")[Verdict.FAILED].keys() == {"ball"}
    assert cv2.imread(str(tmp_path / "seen.png")).shape[1] > 1000


def test_the_command_ends_by_itself_with_no_robot_and_no_camera(capfd):
    with free_domains():
        assert main(["doctor", "camera:=realsense:000000000000", "--vision"]) == 1
    lines = capfd.readouterr().out.splitlines()
    assert lines[-1].startswith("Not ready: put right interface, camera, vision")
    assert any(line.startswith("ok    model") for line in lines)
