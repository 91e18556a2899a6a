"""Measure how this robot's head and camera were mounted, and save that for its runs.

    davis calibrate interface:=eth0 --ball 1.5 0

The head turns slowly for about 15 s; the body is not driven. Steady the robot over a level floor, with one ball at a
spot measured in metres ahead and to the left of the point below the pelvis. L2+B or Ctrl-C stops it.
"""

import argparse
import math
import signal
from contextlib import closing
from pathlib import Path

import numpy as np

from davis_bringup import tools
from davis_bringup.arguments import read_arguments
from davis_bringup.options import metres, output_file
from davis_core import calibration, extras
from davis_core.errors import DavisError
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_nodes.host import Host
from davis_nodes.links import open_unitree

BALL_DISTANCES = (1.0, 2.5)  # m; nearer, a centimetre of tape is too large an angle, and further, the ball too small
MAX_BEARING = math.radians(20)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    tools.add_run_arguments(parser, ("interface", "domain", "camera", "calibration"))
    parser.add_argument(
        "--ball", nargs=2, type=metres, metavar=("AHEAD", "LEFT"), required=True, help="the ball's measured spot"
    )


def measure(host: Host, spot: np.ndarray) -> calibration.Calibration:
    """Calibrate the robot that the host's settings name. Only the head gets a writer."""
    extras.require("unitree")
    from davis_hardware.calibrate import Calibrator
    from davis_hardware.unitree import HeadService

    robot, assumed = load_robot(), calibration.AS_DESCRIBED
    with closing(open_unitree(host.settings, assumed, writable=False)) as link:
        station, head = tools.open_station(host, link), HeadService(robot, link.bus, assumed, writable=True)
        with closing(tools.open_camera(host, station, assumed.camera_roll)):
            return Calibrator(robot, station, head, lambda step: print(f"{step} ...", flush=True)).run(spot)


def run(args: argparse.Namespace) -> int:
    """Calibrate, save and say what was found."""
    given, spot = tools.given_arguments(args), np.array(args.ball)
    named = given.pop("calibration", "").strip()  # here it is the file to write
    path, settings = Path(named).expanduser() if named else calibration.default_path(), read_arguments("walk", given)
    if settings.dry_run:
        raise DavisError("calibration has to move the head, so it has no dry run: davis doctor moves nothing")
    if not BALL_DISTANCES[0] <= np.hypot(*spot) <= BALL_DISTANCES[1] or abs(math.atan2(*spot[::-1])) > MAX_BEARING:
        raise DavisError(
            f"--ball is in metres, and must be {BALL_DISTANCES[0]} to {BALL_DISTANCES[1]} m away and within "
            f"{math.degrees(MAX_BEARING):.0f} degrees of straight ahead"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    output_file(str(path))
    for number in (signal.SIGTERM, signal.SIGHUP):  # so that the head is freed, as on Ctrl-C
        signal.signal(number, signal.default_int_handler)
    with tools.joined(settings) as host:
        found = measure(host, spot)
    print(found.describe())
    if (lost := found.lost_reach(load_robot())) > load_safety(settings.safety).head.error:
        print(f"The head cannot reach {math.degrees(lost):.0f} degrees of a skill's range: repeat Unitree's zeroing.")
    calibration.save(found, path)
    print(f"Saved: {path}" + (f"; run with calibration:={path}" if named else ""))
    return 0
