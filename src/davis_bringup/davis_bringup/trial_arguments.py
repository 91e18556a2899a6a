"""The options that choose simulated trials, for every command that runs them."""

import argparse
from typing import Any

from davis_core.errors import DavisError
from davis_eval.protocols import PROTOCOLS
from davis_eval.results import Setup


def count(text: str) -> int:
    """Read a whole number of at least one."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_trial_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("protocol", metavar="PROTOCOL", help=", ".join(PROTOCOLS))
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="of the first trial; default: 0")
    parser.add_argument("--sim", choices=("mujoco", "gazebo"), default="mujoco", help="default: mujoco")
    parser.add_argument("--conditions", choices=("nominal", "field"), default="nominal", help="default: nominal")
    parser.add_argument("--scene", metavar="FILE.xml", help="add the worldbody of an MJCF file, visible and solid")
    parser.add_argument("--model", metavar="DIR", help="the model under test; default: the shipped one")
    parser.add_argument("--walk-model", metavar="DIR", help="the model that a skill starts from and ends in")


def setup_from(args: argparse.Namespace, **more: Any) -> Setup:
    """Return the set-up that the options describe."""
    if args.seed < 0:
        raise DavisError("--seed must not be negative")
    chosen = {name: getattr(args, name) for name in ("seed", "sim", "conditions", "scene", "model", "walk_model")}
    return Setup(args.protocol.lower().replace("_", "-"), **chosen, **more)
