"""Walks where the sticks point. `--show-args` lists the arguments."""

from davis_bringup.launch_glue import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the graph."""
    return describe("walk")
