"""The options that choose simulated trials, for every command that runs them."""

import argparse
from pathlib import Path
from typing import Any

from davis_core.errors import DavisError
from davis_eval.protocols import PROTOCOLS, find_protocol
from davis_eval.results import Setup

MAX_SEED = 2**53  # JSON readers round anything larger


def count(text: str) -> int:
    """Read a whole number of at least one."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_trial_arguments(parser: argparse.ArgumentParser, *, several: bool = False, sim: bool = True) -> None:
    """Declare the options, with one protocol or any number of them."""
    parser.add_argument("protocol", metavar="PROTOCOL", nargs="*" if several else None, help=", ".join(PROTOCOLS))
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="of the first trial; default: 0")
    parser.set_defaults(sim="mujoco")
    if sim:
        parser.add_argument("--sim", type=str.lower, choices=("mujoco", "gazebo"), help="default: mujoco")
    parser.add_argument(
        "--conditions", type=str.lower, choices=("nominal", "field"), default="nominal", help="default: nominal"
    )
    parser.add_argument("--scene", metavar="FILE.xml", help="add the worldbody of an MJCF file, visible and solid")
    parser.add_argument("--model", metavar="DIR", help="the model under test; default: the shipped one")
    parser.add_argument("--walk-model", metavar="DIR", help="the model that a skill starts from and ends in")


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options of a command that runs many trials."""
    parser.add_argument("--trials", type=count, metavar="N", help="default: 45 to 60, a whole number for each cell")
    parser.add_argument("--workers", type=count, metavar="N", help="processes; default: one for each core")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results")


def setup_from(args: argparse.Namespace, protocol: str, **more: Any) -> tuple[Setup, int]:
    """Return the set-up that the options describe, and its number of trials."""
    if not 0 <= args.seed <= MAX_SEED:
        raise DavisError(f"--seed must be from 0 to {MAX_SEED}")
    name = protocol.lower().replace("_", "-")
    chosen = {key: getattr(args, key) for key in ("seed", "sim", "conditions", "scene", "model", "walk_model")}
    return Setup(name, **chosen, **more), args.trials or find_protocol(name).trials
