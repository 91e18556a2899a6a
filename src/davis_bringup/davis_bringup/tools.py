"""What `davis doctor` and `davis calibrate` share: a run's own arguments, and a station on the robot that they name."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from davis_bringup import arguments
from davis_core.clock import SteppedClock
from davis_core.errors import DavisError
from davis_hardware.station import Station
from davis_nodes import isolation
from davis_nodes.cameras import Camera, is_realsense
from davis_nodes.host import Host, Node
from davis_nodes.settings import Settings

if TYPE_CHECKING:
    from davis_hardware.unitree import UnitreeLink


def add_run_arguments(parser: argparse.ArgumentParser, names: Sequence[str]) -> None:
    """Accept any of a run's arguments as name:=value, and these as options too."""
    parser.add_argument("words", metavar="name:=value", nargs="*", help="the arguments that the run will have")
    for name in names:
        text = arguments.describe(name).partition(" [")[0]
        parser.add_argument(
            f"--{name}", action="append", dest="options", type=f"{name}:={{}}".format, metavar=name.upper(), help=text
        )


def given_arguments(args: argparse.Namespace) -> dict[str, str]:
    """Return the arguments of a run on hardware."""
    given = {"robot": "g1"} | arguments.split([*args.words, *(args.options or ())])
    if given["robot"].lower() != "g1":
        raise DavisError(f"this command is for robot:=g1, not robot:={given['robot']}")
    return given


@contextmanager
def joined(settings: Settings) -> Iterator[Host]:
    """Join the ROS domain that a run would find its camera on. A RealSense needs none, so that stays private."""
    simulated = isolation.chosen_domain() in isolation.running("simulation")
    if simulated:
        os.environ.update(isolation.LOOPBACK)
    private = is_realsense(settings.camera)
    claim = isolation.free_domains() if private else nullcontext() if simulated else isolation.shared_domain()
    with claim, Host(settings) as host:
        host.add(lambda host: Node(host, "tool"))  # ROS joins first, so that a clash with the link is explained
        yield host


def open_station(host: Host, link: "UnitreeLink | None") -> Station:
    """Listen on a link, while serving the host."""

    def idle(seconds: float) -> None:
        if isinstance(host.clock, SteppedClock):
            host.step(seconds)
        else:
            host.executor.spin_once(timeout_sec=seconds)

    return Station(link, host.clock, idle)


def open_camera(host: Host, station: Station, roll: float) -> Camera:
    """Feed a station from the host's camera, which is mounted with `roll` rad."""
    return Camera(host.add(lambda host: Node(host, "station")), roll, station.see, station.blame_camera)
