"""Animate simulated trials: the robot beside the depth image that its policy sees.

The trials are those that `davis eval` runs with the same options. Pictures are drawn with OSMesa, or with
whatever MUJOCO_GL names.
"""

import argparse

from davis_bringup.options import count, output_file
from davis_bringup.trial_arguments import add_foreign_depth, add_trial_arguments, setup_from
from davis_eval.drawing import start_drawing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser)
    add_foreign_depth(parser)
    parser.add_argument("--trials", type=count, default=1, metavar="N", help="one after another; default: 1")
    parser.add_argument("--out", type=output_file, metavar="FILE", help=".webp or .gif; default: PROTOCOL-SEED.webp")


def run(args: argparse.Namespace) -> int:
    """Film the trials and say how each ended."""
    setup, trials = setup_from(args, args.protocol, foreign_depth=args.foreign_depth)
    path = args.out or output_file(f"{setup.protocol}-{setup.seed}.webp")
    start_drawing()
    from davis_eval.film import film

    for trial in (records := film(setup, trials, path)):
        print(f"seed {trial.seed} ({trial.stratum}): {trial.outcome}")
    print(
        f"{path}: {path.stat().st_size / 1e6:.1f} MB"
        + f"; it was full after {len(records)} trials" * (len(records) < trials)
    )
    return 0
