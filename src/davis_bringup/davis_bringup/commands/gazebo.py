"""Say where Gazebo is, or install it.

Gazebo Sim 10 comes from conda-forge (3.2 GB) and needs micromamba, mamba or conda on the PATH. It goes in
~/.local/share/davis/gazebo, or in the folder that DAVIS_GAZEBO names.
"""

import argparse

from davis_sim import gazebo_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--install", action="store_true", help="install it, unless it is there already")


def run(args: argparse.Namespace) -> int:
    """Install Gazebo if asked to, and print its folder."""
    if args.install and not gazebo_process.installed():
        print(f"Installing Gazebo in {gazebo_process.prefix()}", flush=True)
        gazebo_process.install()
    print(f"Gazebo is in {gazebo_process.require()}")
    return 0
