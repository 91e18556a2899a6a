"""The options that choose simulated trials, for every command that runs them."""

import argparse
from typing import Any

from davis_bringup.options import count, dashed, output_file
from davis_core.errors import DavisError
from davis_eval.protocols import PROTOCOLS, find_protocol
from davis_eval.results import Setup

MAX_SEED = 2**53  # JSON readers round anything larger


def add_trial_arguments(parser: argparse.ArgumentParser, *, several: bool = False, sim: bool = True) -> None:
    """Declare the options, with one protocol or any number of them."""
    nargs = "*" if several else None
    parser.add_argument("protocol", type=dashed, metavar="PROTOCOL", nargs=nargs, help=", ".join(PROTOCOLS))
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


def add_foreign_depth(parser: argparse.ArgumentParser) -> None:
    """Declare the option that tests whether a policy sees."""
    parser.add_argument("--foreign-depth", action="store_true", help="feed the policy the frames of a different trial")


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options of a command that runs many trials."""
    parser.add_argument("--trials", type=count, metavar="N", help="default: 45 to 60, a whole number for each cell")
    parser.add_argument("--workers", type=count, metavar="N", help="processes; default: one for each core")
    parser.add_argument("--json", type=output_file, metavar="FILE", help="write the results")


def setup_from(args: argparse.Namespace, protocol: str, **more: Any) -> tuple[Setup, int]:
    """Return the set-up that the options describe, and its number of trials."""
    if not 0 <= args.seed <= MAX_SEED:
        raise DavisError(f"--seed must be from 0 to {MAX_SEED}")
    chosen = {key: getattr(args, key) for key in ("seed", "sim", "conditions", "scene", "model", "walk_model")}
    return Setup(protocol, **chosen, **more), args.trials or find_protocol(protocol).trials


def checked_setups(args: argparse.Namespace) -> list[tuple[Setup, int]]:
    """Return the same for each of several protocols, loading each so that a fault is reported before any long run."""
    from davis_eval.runner import Runner

    runs = [setup_from(args, protocol) for protocol in args.protocol]
    for setup, _ in runs:
        Runner(setup).close()
    return runs
