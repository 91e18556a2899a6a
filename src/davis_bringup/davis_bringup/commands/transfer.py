"""Compare MuJoCo with Gazebo: the same seeds, and simple experiments that explain a gap.

With no protocol it runs only the experiments: one scene's depth, joint steps, and the ball's bounce, roll and strike.
After Ctrl-C, the seeds that both engines have finished are scored.
"""

import argparse

import msgspec

from davis_bringup.options import output_file
from davis_bringup.trial_arguments import add_batch_arguments, add_trial_arguments, checked_setups
from davis_core.errors import DavisError
from davis_eval import transfer
from davis_sim import gazebo_process


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser, several=True, sim=False)
    add_batch_arguments(parser)
    parser.add_argument("--html", type=output_file, metavar="FILE", help="write the report as a page, with plots")


def run(args: argparse.Namespace) -> int:
    """Measure in both engines and print the figures side by side."""
    gazebo_process.require()
    runs = checked_setups(args)
    report = transfer.measure(runs, args.workers)
    print(transfer.describe(report))
    if args.json:
        args.json.write_bytes(msgspec.json.encode(report) + b"\n")
    if args.html:
        transfer.write_page(report, args.html)
    asked = sum({setup.protocol: trials for setup, trials in runs}.values())
    if (done := sum(pair[0].trials for pair in report.evaluations.values())) < asked:
        raise DavisError(f"it was stopped after {done} of its {asked} pairs of trials; the figures are of those")
    return 0
