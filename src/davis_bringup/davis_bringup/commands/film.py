"""Animate simulated trials: the robot beside the depth image that its policy sees.

The trials are those that `davis eval` runs with the same options. Pictures are drawn with OSMesa, or with
whatever MUJOCO_GL names.
"""

import argparse
import os
from pathlib import Path

from davis_bringup.arguments import require_writable
from davis_bringup.trial_arguments import add_trial_arguments, count, setup_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser)
    parser.add_argument("--trials", type=count, default=1, metavar="N", help="one after another; default: 1")
    parser.add_argument("--out", type=Path, metavar="FILE", help=".webp or .gif; default: PROTOCOL-SEED.webp")


def run(args: argparse.Namespace) -> int:
    """Film the trials and say how each ended."""
    setup, trials = setup_from(args, args.protocol)
    path = args.out or Path(f"{setup.protocol}-{setup.seed}.webp")
    require_writable(path)
    os.environ.setdefault("MUJOCO_GL", "osmesa")  # MuJoCo reads it on import
    from davis_eval.film import film

    for trial in film(setup, trials, path):
        print(f"seed {trial.seed} ({trial.stratum}): {trial.outcome}")
    print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")
    return 0
