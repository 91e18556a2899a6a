"""Run simulated trials through the graph for a long time, watching for false stops and growth in memory."""

import argparse
import math

import msgspec

from davis_bringup import arguments
from davis_bringup.options import output_file
from davis_core.errors import DavisError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("task", metavar="TASK", help="as for davis run")
    parser.add_argument("arguments", metavar="name:=value", nargs="*", default=[], help="as for davis run")
    parser.add_argument("--minutes", type=float, default=30.0, metavar="M", help="default: 30")
    parser.add_argument("--json", type=output_file, metavar="FILE", help="write the result")


def run(args: argparse.Namespace) -> int:
    """Print the result, and fail on a false hard stop or on growth."""
    from davis_bringup.soak import soak

    if not 0 < args.minutes < math.inf:
        raise DavisError("--minutes must be above zero")
    result = soak(args.task, arguments.split(args.arguments), args.minutes)
    print(result)
    if args.json:
        args.json.write_bytes(msgspec.json.format(msgspec.json.encode(result)))
    return int(not result.passed)
