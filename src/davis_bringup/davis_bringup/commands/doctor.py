"""Check the robot, the camera and this computer before a run, without moving anything.

    davis doctor interface:=eth0
    davis doctor interface:=eth0 --vision --ball 1.5 0 --goal 3 0

Give it the arguments that the run will have. A spot is metres ahead and to the left of the point below the pelvis.
It exits with 1 if a check fails.
"""

import argparse
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from davis_bringup import tools
from davis_bringup.arguments import read_arguments
from davis_bringup.doctor import examine
from davis_bringup.options import metres
from davis_core.errors import DavisError
from davis_hardware.preflight import Verdict
from davis_hardware.vision import TOLERANCES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    tools.add_run_arguments(parser, ("interface", "domain", "camera", "calibration", "model", "provider"))
    parser.add_argument("--task", default="penalty", help="whose models to check [%(default)s]")
    parser.add_argument("--vision", action="store_true", help="show what the encoder makes of the scene")
    for name in TOLERANCES:
        spot = f"the {name}'s measured spot; implies --vision"
        parser.add_argument(f"--{name}", nargs=2, type=metres, metavar=("AHEAD", "LEFT"), help=spot)
    parser.add_argument("--picture", type=Path, metavar="FILE.png", help="implies --vision [vision.png]")


def run(args: argparse.Namespace) -> int:
    """Print each check as it ends."""
    given = tools.given_arguments(args)
    interface = given.get("interface", "").strip()  # a missing one is a failed check, and the others go on
    settings = replace(read_arguments(args.task, given | {"interface": interface or "lo"}), interface=interface)
    spots = {name: np.array(spot) for name in TOLERANCES if (spot := getattr(args, name))}
    picture = args.picture or (Path("vision.png") if args.vision or spots else None)
    if picture and picture.suffix.lower() != ".png":
        raise DavisError(f"--picture {picture} must end in .png")
    failed = []
    with tools.joined(settings) as host:
        for row in examine(host, spots, picture):
            print(row, flush=True)
            failed += [row.name] * (row.verdict is Verdict.FAILED)
    print(f"Not ready: put right {', '.join(dict.fromkeys(failed))}." if failed else "Ready.")
    return int(bool(failed))
