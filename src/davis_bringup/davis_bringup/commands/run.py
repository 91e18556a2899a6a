"""Start the node graph, as `ros2 launch davis_bringup TASK.launch.py` does.

Examples:
  davis run penalty trials:=3
  davis run walk operator:=keyboard view:=true
  davis run penalty robot:=g1 interface:=eth0 dry_run:=true
"""

import argparse

from davis_bringup import arguments
from davis_bringup.supervisor import run_graph
from davis_nodes.tasks import TASKS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("task", metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("arguments", metavar="name:=value", nargs="*", default=[], help="see below")
    lines = (f"  {name + ':=':14} {arguments.describe(name)}" for name in arguments.FIELDS)
    parser.epilog = "\n".join(("arguments, with [defaults]:", *lines))


def run(args: argparse.Namespace) -> int:
    """Run the graph until it ends."""
    return run_graph(args.task, arguments.split(args.arguments))
