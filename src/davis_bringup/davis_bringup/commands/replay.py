"""Run a recording's inputs through the policy again and compare the commands.

The exit status is 0 if every joint target equals the recorded one to 1e-4 rad, and 1 otherwise.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("bag", metavar="BAG", type=Path, help="a bag's folder, or an .mcap or .db3 file")
    parser.add_argument("--model", metavar="DIR", type=Path, help="replaces the recorded model of the same skill")


def run(args: argparse.Namespace) -> int:
    """Replay the bag and print one line for each model."""
    from davis_core.robot import load_robot
    from davis_eval.bag_reader import BagReader
    from davis_eval.replay import replay

    reader = BagReader(args.bag)
    comparisons = replay(reader, load_robot(), args.model)
    print(*reader.damage, *comparisons, sep="\n")
    return 0 if all(comparison.equal for comparison in comparisons) else 1
