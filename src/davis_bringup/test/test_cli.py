import subprocess
import sys

import pytest

from davis_bringup import cli

HEAVY = {"numpy", "rclpy", "mujoco", "onnxruntime", "cv2", "jax", "matplotlib"}


def test_help_lists_every_command_and_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "davis_bringup", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "run" in cli.descriptions()
    for name, description in cli.descriptions().items():
        assert description
        assert f"\n    {name}" in done.stdout
    assert not HEAVY & {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("name", cli.descriptions())
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([name, "--help"])
    assert f"usage: davis {name}" in capsys.readouterr().out


def test_an_unknown_command_is_refused_by_name(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["evaluate"])
    assert "'evaluate'" in capsys.readouterr().err


def test_a_users_error_is_one_line(tmp_path, capsys):
    assert cli.main(["report", str(tmp_path / "absent")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("davis: ")
    assert "absent" in line
