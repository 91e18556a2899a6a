"""Find where a skill breaks, by varying one factor of the robot or the pitch at a time.

Everything else stays as --conditions has it. A factor "holds" while success is at least 0.9 of its rate at the
nominal value.
"""

import argparse
from pathlib import Path

from davis_bringup.options import dashed, output_file
from davis_bringup.trial_arguments import add_batch_arguments, add_trial_arguments, checked_setups
from davis_core.errors import DavisError
from davis_eval import sweep
from davis_eval.factors import FACTORS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser, several=True)
    add_batch_arguments(parser)
    parser.add_argument("--factor", action="append", type=dashed, choices=FACTORS, help="may be repeated; default: all")
    parser.add_argument(
        "--load", action="append", type=Path, metavar="FILE", help="add the curves of an earlier --json"
    )
    parser.add_argument("--plot", type=output_file, metavar="FILE.png", help="draw success against each factor")


def run(args: argparse.Namespace) -> int:
    """Print each curve as it is measured, keeping the JSON up to date."""
    if args.plot and args.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise DavisError("--plot names a .png, .svg or .pdf file")
    curves = [curve for path in args.load or () for curve in sweep.load(path)]
    runs = checked_setups(args)
    if not (curves or runs):
        raise DavisError("name a protocol to sweep, or a file to --load")
    for curve in curves:
        print(curve)
    for setup, trials in runs:
        for factor in dict.fromkeys(args.factor or FACTORS):
            curves.append(sweep.measure(setup, factor, trials, args.workers))
            print(curves[-1], flush=True)
            if args.json:
                sweep.save(curves, args.json)
    if args.json and not runs:
        sweep.save(curves, args.json)
    if args.plot:
        sweep.plot(curves, args.plot)
    return 0
