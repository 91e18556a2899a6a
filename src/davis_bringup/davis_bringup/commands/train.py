"""Train a skill, or carry on with a run that was stopped."""

import argparse
import importlib.util
import math
from pathlib import Path

from davis_core.errors import DavisError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("skill", metavar="SKILL", help="shoot, walk, dribble, power_shot or obstacle_dribble")
    parser.add_argument("--out", metavar="RUN", type=Path, help="the run's folder (default: runs/SKILL)")
    parser.add_argument("--recipe", metavar="FILE", type=Path, help="in place of config/training/SKILL.yaml")
    parser.add_argument("--from", dest="parent", metavar="DIR", type=Path, help="a run or model to start from")
    parser.add_argument("--worlds", type=int, metavar="N", help="in place of the recipe's")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop early; the same command resumes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--coordinator", metavar="HOST:PORT", help="the first host, when several train together")
    parser.add_argument("--hosts", type=int, metavar="N", help="how many there are")
    parser.add_argument("--host", type=int, metavar="I", help="which one this is, from 0")


def run(args: argparse.Namespace) -> int:
    """Train, and say how to export."""
    if not importlib.util.find_spec("jax"):
        raise DavisError("training needs Python 3.11 or later and `pip install 'davis[train]'`")
    if args.seed < 0 or not args.minutes > 0:
        raise DavisError("--seed cannot be negative, and --minutes must be above zero")
    import jax
    import msgspec

    if args.coordinator:
        jax.distributed.initialize(args.coordinator, args.hosts, args.host, coordinator_bind_address=args.coordinator)

    from davis_train.monitor import train
    from davis_train.recipe import load_recipe
    from davis_train.skills import load_skill
    from davis_train.trainer import Trainer

    load_skill(args.skill)
    recipe, folder = load_recipe(args.skill, args.recipe), args.out or Path("runs") / args.skill
    if args.worlds is not None:
        recipe = msgspec.structs.replace(recipe, worlds=args.worlds)
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Compiling {args.skill} for {recipe.worlds} worlds on {jax.devices()[0].device_kind}", flush=True)
    train(Trainer(args.skill, recipe, folder, args.parent, args.seed), folder, 60 * args.minutes)
    print(f"Saved. To make a model of it: davis export {folder}")
    return 0
