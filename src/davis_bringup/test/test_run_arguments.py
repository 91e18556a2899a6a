"""A run's arguments, and the processes and domains that follow from them."""

import os
import shlex
from pathlib import Path

import pytest

from davis_bringup import graph
from davis_bringup.arguments import FIELDS, read_arguments, split
from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_nodes import isolation, tasks

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if not k.startswith("ROS_")})


def read(line):
    task, *words = shlex.split(line)
    return read_arguments(task, split(words))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("penalty trails:=3", "unknown argument 'trails'; did you mean trials"),
        ("penalty dryrun:=true", "did you mean dry_run"),
        ("penalty task:=walk", "unknown argument 'task'"),
        ("penalti", "did you mean penalty"),
        ("penalty trials=3", "write name:=value"),
        ("penalty trials:=three", "trials:=three is refused"),
        ("penalty trials:=-1", "trials:=-1 is refused"),
        ("penalty trials:=1 trials:=2", "given twice"),
        ("penalty dry_run:=ture", "choose from true, false"),
        ("penalty robot:=g2", "choose from mujoco"),
        ("penalty robot:=g1", "needs interface"),
        ("penalty robot:=g1 interface:=", "needs interface"),
        ("penalty robot:=g1 interface:=lo operator:=script", "a person must hold a pad"),
        ("penalty robot:=g1 interface:=lo link:=topics", "only link:=unitree"),
        ("penalty robot:=g1 interface:=lo trials:=3", "trials:= is for the referee"),
        ("penalty interface:=eth0", "needs robot:=g1"),
        ("penalty link:=unitree domain:=0", "the real robot's"),
        ("penalty calibration:=mine.yaml", "for the head of link:=unitree"),
        ("penalty protocol:=corner", "no protocol named corner"),
        ("penalty protocol:=slalom", "scores dribble, and the penalty task runs shoot"),
        ("penalty model:=/nowhere", "no model in /nowhere"),
        ("penalty scene:=/nowhere.xml", "not a file"),
        ("penalty safety:=/nowhere.yaml", "nowhere.yaml"),
        ("penalty results:=/nowhere/out.json", "cannot write"),
    ],
)
def test_a_bad_argument_is_refused_by_name(line, cause):
    with pytest.raises(DavisError, match=cause):
        read(line)


def test_arguments_are_read_as_people_type_them():
    assert read("Free-Kick robot:=MuJoCo view:=True record:=false seed:=") == read("free_kick view:=1")
    assert read("penalty protocol:=Free_Kick").protocol == "free-kick"
    assert read("penalty record:=~/bags").record == str(Path.home() / "bags")


def test_hardware_records_and_is_driven_by_a_person():
    settings = read("penalty robot:=g1 interface:=lo")
    assert (settings.link, settings.operator, settings.camera, settings.domain) == ("unitree", "pad", "realsense", 0)
    assert graph.processes(settings) == ["bridge", "policy", "watchdog", "depth", "joystick", "recorder"]


def test_a_skill_that_is_not_shipped_asks_for_a_model(monkeypatch, tmp_path):
    (tmp_path / "walk").symlink_to(MODELS / "walk")
    monkeypatch.setattr(tasks, "MODELS", tmp_path)
    with pytest.raises(DavisError, match=r"dribble needs a dribble model, and none is shipped.* model:=DIR"):
        read("dribble")
    assert list(tasks.model_folders(read(f"dribble model:='{MODELS}/shoot'"))) == ["dribble", "walk"]


def test_each_task_has_its_launch_file_and_each_argument_its_row_in_the_manual():
    files = {path.name.removesuffix(".launch.py"): path.read_text() for path in (ROOT / "launch").glob("*.launch.py")}
    assert files.keys() == tasks.TASKS.keys()
    assert all(f'describe("{task}")' in text for task, text in files.items())
    manual = (ROOT / "docs" / "running.md").read_text()
    assert [name for name in FIELDS if f"`{name}`" not in manual] == []


def test_simulations_never_share_a_domain_or_use_the_robots():
    with graph.prepared("penalty", {}) as first:
        domains = [first.domain, isolation.chosen_domain()]
        assert domains[1] in isolation.running("simulation")
        with graph.prepared("penalty", {}) as second:
            domains += [second.domain, isolation.chosen_domain()]
    assert len({0, *domains}) == 5
    assert os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("loopback.xml")


def test_a_chosen_ros_domain_is_kept_and_one_robot_has_it_to_itself():
    with isolation.claim(range(180, 230), "test", "") as domain:
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        with pytest.raises(DavisError, match=f"another run uses ROS domain {domain}"), isolation.shared_domain():
            pass
    with isolation.free_domains() as (ros, _):
        assert ros == domain
