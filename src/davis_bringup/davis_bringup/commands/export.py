"""Make a model that the robot can run from a training run."""

import argparse
from pathlib import Path

from davis_core import extras


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("run", metavar="RUN", type=Path, help="a folder that `davis train` wrote")
    parser.add_argument("--out", metavar="DIR", type=Path, help="the model's folder (default: RUN/model)")


def run(args: argparse.Namespace) -> int:
    """Export, and say where the model is."""
    extras.require("train")
    from davis_train.export import export

    folder = args.out or args.run / "model"
    export(args.run, folder)
    print(f"Model: {folder}")
    return 0
