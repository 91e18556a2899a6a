"""`davis calibrate` against a simulated robot with planted errors, over the Unitree link."""

import numpy as np
import pytest
from hanging_robot import START, Build, hanging

from davis_bringup.cli import main
from davis_bringup.commands.calibrate import measure
from davis_core import calibration, remote
from davis_core.errors import DavisError
from davis_core.pad import CHORDS, Pad, Request
from davis_core.robot import load_robot
from davis_core.starts import Start

ROBOT = load_robot()


def recovery_error(build, start=START, seed=0, scene=""):
    """Return the degrees by which the yaw zero, the pitch zero and the roll are missed."""
    with hanging(build, start, seed, scene) as robot:
        found = measure(robot.host, robot.spot)
        assert not robot.end.command().kp.any()
        assert (robot.end.accepted, robot.end.rejected, robot.end.faults.controller) == (0, 0, "ai")
    assert found.head_signs == build.signs
    np.testing.assert_allclose(found.head_lags, build.lag * (ROBOT.kd / ROBOT.kp)[ROBOT.head], atol=0.025)
    return np.abs(np.degrees([*found.head_zeros, found.camera_roll]) - [build.yaw, build.pitch, build.roll])


def random_build(seed):
    rng = np.random.default_rng(seed)
    build = Build(tuple(rng.choice([-1, 1], 2).tolist()), *rng.uniform([-12, -25, -4, 0.5], [12, 10, 4, 2]))
    yaw, off, distance = rng.uniform([-np.pi, -0.25, 1.2], [np.pi, 0.25, 2.2])
    place = np.array([-5.0, 0.0])
    return build, Start(place, yaw, place + distance * np.array([np.cos(yaw + off), np.sin(yaw + off)])), seed


def test_planted_errors_are_recovered_to_a_degree_without_touching_the_body():
    assert recovery_error(Build((-1, 1), yaw=6, pitch=-9, roll=3, lag=1.5)).max() < 1


@pytest.mark.slow
def test_random_builds_are_recovered_to_a_degree():
    assert max(recovery_error(*random_build(seed)).max() for seed in range(5)) < 1


@pytest.mark.slow
def test_a_head_whose_zero_is_level_is_calibrated_among_walls_and_posts(tmp_path):
    (scene := tmp_path / "lab.xml").write_text(
        '<mujoco><worldbody><geom type="box" pos="1.2 0 1.5" size="0.05 6 1.5"/>'
        '<geom type="box" pos="-2 2.2 1.5" size="6 0.05 1.5"/>'
        '<geom type="cylinder" pos="-2 -0.7 1" size="0.1 1"/></worldbody></mujoco>'
    )
    assert recovery_error(Build(pitch=-40), scene=str(scene)).max() < 1


@pytest.mark.parametrize(
    ("fault", "reason"), [("head_frozen", "yaw servo does not follow"), ("head_silent", "g1_comp_servo_service")]
)
def test_a_dead_head_is_named(fault, reason):
    with hanging() as robot:
        setattr(robot.end.faults, fault, True)
        with pytest.raises(DavisError, match=reason):
            measure(robot.host, robot.spot)


@pytest.mark.slow
def test_a_ball_that_is_not_at_its_spot_gives_no_calibration():
    with hanging() as robot, pytest.raises(DavisError, match=r"no ball is seen 1\.00 m away"):
        measure(robot.host, np.array([1.0, 0.0]))


def test_the_emergency_stop_frees_the_head():
    with hanging() as robot:

        def press_once_the_head_is_powered():
            if robot.world.command and robot.world.command.kp.any():
                robot.end.remote = remote.encode(Pad(CHORDS[Request.STOP]))

        robot.after_tick = press_once_the_head_is_powered
        with pytest.raises(DavisError, match="emergency stop"):
            measure(robot.host, robot.spot)
        assert not robot.end.command().kp.any()


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--ball 1.5 0", "needs interface:="),
        ("interface:=lo --ball 150 0", "is in metres"),
        ("interface:=lo --ball 0 1,5", "straight ahead"),
        ("interface:=lo dry_run:=true --ball 1.5 0", "has no dry run"),
        ("--interface lo calibration:=. --ball 1.5 0", "is a folder"),
    ],
)
def test_bad_arguments_are_refused_before_anything_moves(words, reason, capsys):
    assert main(["calibrate", *words.split()]) == 1
    assert reason in capsys.readouterr().err


def test_saving_keeps_the_earlier_file_and_hardware_finds_the_new_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert calibration.find_calibration("", hardware=True) is None
    path, found = calibration.default_path(), calibration.Calibration(1, (1, -1), (0.1, -0.2), 1e-5, (0.05, 0.06))
    path.parent.mkdir()
    calibration.save(calibration.AS_DESCRIBED, path)
    calibration.save(found, path)
    assert calibration.find_calibration("", hardware=True) == found
    assert calibration.find_calibration(f"{path}.old", hardware=True) == calibration.AS_DESCRIBED
    assert calibration.find_calibration("", hardware=False) is calibration.AS_DESCRIBED
