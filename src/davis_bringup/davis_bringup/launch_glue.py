"""Turns the graph into `launch_ros` nodes."""

import difflib
import sys
from contextlib import ExitStack
from functools import partial

from launch.action import Action
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from davis_bringup import arguments, graph
from davis_bringup.supervisor import GRACE

FOR_EVER = 1e9  # s; on hardware `launch` must never kill a process that is waiting for the gantry
LIKE_OURS = 0.85  # similarity from which an including file's argument counts as a misspelling of ours

_claims = ExitStack()  # held until `launch` exits


def describe(task: str) -> LaunchDescription:
    """Return the launch description of a task."""
    declared = [
        DeclareLaunchArgument(name, default_value="", description=arguments.describe(name)) for name in arguments.FIELDS
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_start, args=[task])])


def _start(context: LaunchContext, task: str) -> list[Action]:
    included = not any(word.endswith(f"{task}.launch.py") for word in sys.argv)
    given = {
        name: value
        for name, value in (arguments.split(context.argv) | context.launch_configurations).items()
        if difflib.get_close_matches(name, arguments.FIELDS, cutoff=LIKE_OURS)
        or (not included and name in arguments.split(context.argv))
    }
    settings = _claims.enter_context(graph.prepared(task, given))
    nodes = []
    for name in graph.processes(settings):
        executable, *words = graph.command_line(name, settings)
        nodes.append(
            Node(
                executable=executable,
                arguments=words,
                exec_name=name,
                output="screen",
                sigterm_timeout=str(FOR_EVER if settings.drives_hardware else GRACE),
                on_exit=partial(_mourn, name),
            )
        )
    recording = [LogInfo(msg=f"Recording: {settings.record}")] if settings.record else []
    return [LogInfo(msg=graph.introduction(settings)), *recording, *nodes]


def _mourn(name: str, event: ProcessExited, context: LaunchContext) -> list[Action]:
    if graph.ends_the_run(name, event.returncode) and not context.is_shutdown:
        return [Shutdown(reason=f"the {name} process has ended")]
    return []
