"""The one description of the running graph, from which `ros2 launch` and `davis run` start the same processes."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from davis_bringup.arguments import read_arguments
from davis_nodes import isolation
from davis_nodes.settings import Settings

CONTROL, BACKGROUND = -10, 10  # niceness; the first needs the right to raise a priority
DDS_PRIORITY = 1  # under SCHED_FIFO, at which a process that has no `priority` receives and sends
SINGLE_THREADED = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # idle pools spin on the loop's cores
# Bytes. With less, the C library maps and unmaps every depth frame, which costs a page fault for each 4 kB.
KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}


class Process(NamedTuple):
    """Nodes that live and die together."""

    nodes: tuple[str, ...]  # as module:class
    niceness: int = CONTROL
    priority: int = 0  # under SCHED_FIFO once started, where that is allowed; whatever can stop the robot comes first


# The bridge and the watchdog damp the robot for each other, so they never share a process.
# The depth and joystick nodes stand alone so that losing one is only a soft stop.
PROCESSES = {
    "simulator": Process(("davis_eval.referee_node:Referee",)),
    "bridge": Process(("davis_nodes.bridge:Bridge",), priority=2),
    "policy": Process(("davis_nodes.proprioception:Proprioceiver", "davis_nodes.policy:Policy"), priority=1),
    "watchdog": Process(("davis_nodes.watchdog:Watchdog",), priority=2),
    "depth": Process(("davis_nodes.depth:Depth",)),
    "joystick": Process(("davis_nodes.joystick:Joystick",), priority=2),
    "keyboard": Process(("davis_nodes.keyboard:Keyboard",)),
    "operator": Process(("davis_bringup.operator_node:Operator",)),
    "recorder": Process(("davis_eval.recorder_node:Recorder",), BACKGROUND),
    "viewer": Process(("davis_eval.view_node:Viewer",), BACKGROUND),
}


def processes(settings: Settings) -> list[str]:
    """Return the names of the processes that a run needs."""
    optional = {
        "simulator": settings.robot in ("mujoco", "gazebo"),
        "keyboard": settings.operator == "keyboard",
        "operator": settings.robot == "isaac" and settings.operator == "script",  # our simulators bring their own
        "recorder": bool(settings.record),
        "viewer": settings.view,
    }
    return [name for name in PROCESSES if optional.get(name, True)]


def command_line(name: str, settings: Settings) -> list[str]:
    """Return the command that runs one process as a child of this one."""
    return [
        sys.executable,
        "-m",
        "davis_bringup.process",
        name,
        str(os.getpid()),
        msgspec.json.encode(settings).decode(),
    ]


def ends_the_run(name: str, exit_code: int) -> bool:
    """Tell whether this exit ends the run. After a crash the others stay, to keep the robot safe and to say why."""
    return exit_code in (0, 1) or name == "simulator"


@contextmanager
def prepared(task: str, arguments: Mapping[str, str]) -> Iterator[Settings]:
    """Check the arguments, claim the run's domains and its bag, and set the environment that its processes inherit."""
    settings = read_arguments(task, arguments)
    with ExitStack() as claims:
        if "simulator" in processes(settings):
            _, link_domain = claims.enter_context(isolation.free_domains(settings.domain))
            settings = replace(settings, domain=link_domain)
        else:
            claims.enter_context(isolation.shared_domain())
        if settings.record:
            from davis_eval.bag_path import new_bag_path

            settings = replace(settings, record=str(new_bag_path(settings.record, settings.task)))
        os.environ.update(SINGLE_THREADED | KEPT_MEMORY)
        yield settings


def introduction(settings: Settings) -> str:
    """Return the line that tells the user what runs, and where ROS tools will find it."""
    mode = ", as a dry run" if settings.dry_run else ""
    place = f"ROS_DOMAIN_ID={isolation.chosen_domain()}"
    return f"{settings.task} on {settings.robot} over the {settings.link} link{mode}; {place}; see `davis status`"
