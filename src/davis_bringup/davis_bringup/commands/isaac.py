"""Write the robot's URDF, its drive and camera figures, and the script that builds them into an Isaac Sim scene."""

import argparse
from pathlib import Path

from davis_core.robot import load_robot
from davis_sim import isaac_scene, urdf


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the three files go")


def run(args: argparse.Namespace) -> int:
    """Write the files, and say how to use them."""
    robot, script = load_robot(), Path(isaac_scene.__file__)
    files = {
        f"{robot.name}.urdf": urdf.write_urdf(robot),
        "figures.json": urdf.write_figures(robot),
        script.name: script.read_text(),
    }
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (args.folder / name).write_text(text)
    print(f"Run {args.folder / script.name} with Isaac Sim's python.sh, then `davis run penalty robot:=isaac`.")
    return 0
