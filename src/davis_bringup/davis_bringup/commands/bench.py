"""Measure latency, CPU and memory beside the usual deployment script.

Each runs in turn on loopback, against the same simulated robot with 1 kHz state and 848x480 depth. Use a quiet machine.
"""

import argparse
from pathlib import Path

import msgspec

from davis_bringup.options import count, output_file
from davis_core import extras
from davis_core.errors import DavisError

MAX_SECONDS = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--seconds", type=count, default=15, metavar="N", help="measured for each stack; default: 15")
    parser.add_argument("--model", type=Path, metavar="DIR", help="default: the shipped shoot model")
    parser.add_argument("--record", action="store_true", help="have DAVIS record the run too, as it does on a robot")
    parser.add_argument(
        "--baseline",
        choices=("threads", "loop"),
        default="threads",
        help="the script's policy and writer run in two threads (default) or in one loop",
    )
    parser.add_argument("--json", type=output_file, metavar="FILE", help="write the figures")


def run(args: argparse.Namespace) -> int:
    """Measure both and print the table."""
    if args.seconds > MAX_SECONDS:
        raise DavisError(f"--seconds may be at most {MAX_SECONDS}")
    for extra in ("unitree", "import"):
        extras.require(extra)
    from davis_bringup.bench import figures, turns

    print(f"Measuring each stack for {args.seconds} s", flush=True)
    comparison = turns.compare(args.model, args.seconds, args.baseline, args.record)
    print(figures.describe(comparison))
    if args.json:
        args.json.write_bytes(msgspec.json.encode(comparison) + b"\n")
    return 0
