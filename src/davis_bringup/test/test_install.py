"""The product as users install it, run outside the checkout."""

import ast
import configparser
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from davis_bringup import __version__

ROOT = Path(__file__).resolve().parents[3]
PACKAGES = sorted(path.parent for path in ROOT.glob("src/*/package.xml"))
ROSDEP_NAMES = {"cv2": "opencv", "PIL": "pil", "unitree_sdk2py": "unitree-sdk2py", "cyclonedds": "cyclonedds-unitree"}
ELSEWHERE = {"gz", "sdformat", "isaacsim", "omni", "pxr", "usdrt"}  # imported only in a simulator's own Python
TRAINER = {"davis_train", "jax"}  # which a robot never installs


def shell(*command, cwd):
    """Run with nothing of the workspace, or of this environment's ROS, on any path."""
    inherited = ("PYTHON", "AMENT_", "COLCON_", "LD_LIBRARY_PATH", "_ROS_WHEELS", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(inherited)}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, cwd):
    return shell(Path(sys.executable).with_name("uv"), *arguments, cwd=cwd)


def imported(folder):
    nodes = [node for file in folder.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def needed(package):
    optional = TRAINER if package.name == "davis_bringup" else set()
    return imported(package / package.name) - {package.name} - ELSEWHERE - optional


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_package_xml_declares_every_import(package):
    declared = {element.text for element in ElementTree.parse(package / "package.xml").iter("exec_depend")}
    for module in needed(package):
        name = ROSDEP_NAMES.get(module, module)
        assert declared & {name, f"python3-{name}", f"python3-{name}-pip"}, f"declare {module} in package.xml"


def test_every_rosdep_rule_of_ours_is_used():
    manifests = "".join((package / "package.xml").read_text() for package in PACKAGES)
    assert [key for key in yaml.safe_load((ROOT / "rosdep.yaml").read_bytes()) if f">{key}<" not in manifests] == []


def test_every_file_states_the_same_version():
    assert f'\nversion = "{__version__}"\n' in (ROOT / "pyproject.toml").read_text()
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text()
    for package in PACKAGES:
        setup = configparser.ConfigParser()
        setup.read(package / "setup.cfg")
        assert setup["metadata"]["version"] == ElementTree.parse(package / "package.xml").findtext("version")
        assert setup["metadata"]["version"] == __version__


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.10", "3.12"])
def test_every_pin_has_a_wheel_for_the_robots_computer(python, tmp_path):
    pins = uv(
        *("pip", "compile", ROOT / "pyproject.toml", "--extra=unitree", "--extra=realsense", "--extra=view"),
        "--extra=import",
        *(f"--python-version={python}", "--python-platform=aarch64-manylinux_2_35"),
        *("--only-binary=:all:", "--no-binary=cyclonedds"),
        cwd=tmp_path,
    )
    assert "cyclonedds==0.10.2" in pins
    assert "pyrealsense2==" in pins
    assert "ros-jazzy" not in pins


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_plays_and_records_a_penalty(source, tmp_path):
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":  # by way of the source archive, which must keep config/ and models/
        uv("build", ROOT, "--python", sys.executable, "--out-dir", "dist", cwd=tmp_path)
        (requirement,) = tmp_path.glob("dist/*.whl")
    uv("venv", "--python", sys.executable, "venv", cwd=tmp_path)
    uv("pip", "install", "--python", "venv", requirement, cwd=tmp_path)
    output = shell("venv/bin/davis", "run", "penalty", "trials:=1", "results:=out.json", "record:=runs", cwd=tmp_path)
    assert json.loads((tmp_path / "out.json").read_text())["trials"] == 1
    (report,) = tmp_path.glob("runs/*/report.html")
    assert str(report) in output
