"""Compare MuJoCo with Gazebo: the same seeds, and simple experiments that explain a gap.

With no protocol it runs only the experiments: one scene's depth, joint steps, and the ball's bounce, roll and strike.
"""

import argparse
from pathlib import Path

import msgspec

from davis_bringup.arguments import require_writable
from davis_bringup.trial_arguments import add_batch_arguments, add_trial_arguments, setup_from
from davis_eval import transfer
from davis_eval.runner import Runner
from davis_sim import gazebo_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser, several=True, sim=False)
    add_batch_arguments(parser)
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the report as a page, with plots")


def run(args: argparse.Namespace) -> int:
    """Measure in both engines and print the figures side by side."""
    require_writable(args.json)
    require_writable(args.html)
    gazebo_process.require()
    runs = [setup_from(args, protocol) for protocol in args.protocol]
    for setup, _ in runs:
        Runner(setup).close()  # so that a missing model is reported before any long run
    report = transfer.measure(runs, args.workers)
    print(transfer.describe(report))
    if args.json:
        args.json.write_bytes(msgspec.json.encode(report) + b"\n")
    if args.html:
        transfer.write_page(report, args.html)
    return 0
