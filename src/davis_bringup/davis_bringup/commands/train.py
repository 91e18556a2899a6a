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
    parser.add_argument("--fine-tune", metavar="M", type=float, help="adapt the trained skill for M million steps")
    parser.add_argument("--million-steps", metavar="M", type=float, help="in place of the recipe's")
    parser.add_argument("--worlds", type=int, metavar="N", help="in place of the recipe's")
    parser.add_argument("--motions", metavar="DIR", type=Path, help="clips and recordings to move like (AMP)")
    parser.add_argument("--ablation", dest="ablations", metavar="NAME", action="append", help="see docs/training.md")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop early; the same command resumes")
    parser.add_argument("--seed", type=int, default=0)
    hosts = parser.add_argument_group("training on several hosts")
    hosts.add_argument("--coordinator", metavar="HOST:PORT", help="an address of the first host")
    hosts.add_argument("--hosts", type=int, metavar="N", help="how many there are")
    hosts.add_argument("--host", type=int, metavar="I", help="which one this is, from 0")


def run(args: argparse.Namespace) -> int:
    """Train, and say how to export."""
    if not importlib.util.find_spec("jax"):
        raise DavisError("training needs Python 3.11 or later and the `train` extra: pip install '.[train]'")
    if args.seed < 0 or not args.minutes > 0:
        raise DavisError("--seed cannot be negative, and --minutes must be above zero")
    if len({value is None for value in (args.coordinator, args.hosts, args.host)}) > 1:
        raise DavisError("--coordinator, --hosts and --host go together")
    import jax
    from jax.experimental.multihost_utils import sync_global_devices

    if args.coordinator:
        jax.distributed.initialize(args.coordinator, args.hosts, args.host, coordinator_bind_address=args.coordinator)
        sync_global_devices("start")  # connect now: hosts that drift apart while compiling would time out

    from davis_bringup.motions import read_motions
    from davis_train.monitor import train
    from davis_train.recipe import load_recipe
    from davis_train.skills import load_skill
    from davis_train.trainer import Trainer

    robot, recipe = load_skill(args.skill).robot, load_recipe(args.skill, args.recipe)
    if args.fine_tune is not None:
        recipe = recipe.fine_tuning(args.skill, args.fine_tune)
    options = {name: getattr(args, name) for name in ("million_steps", "worlds", "ablations")}
    recipe = recipe.changed(**{name: value for name, value in options.items() if value is not None})
    clips, folder = read_motions(args.motions, robot) if args.motions else [], args.out or Path("runs") / args.skill
    for clip in clips:
        print(f"{clip.name}: {len(clip.joints) / clip.rate:.1f} s of {'kick' if clip.is_kick else 'gait'}")
    folder.mkdir(parents=True, exist_ok=True)
    print(f"Compiling {args.skill} for {recipe.worlds} worlds on {jax.devices()[0].device_kind}", flush=True)
    train(Trainer(args.skill, recipe, folder, args.parent, args.seed, clips), folder, 60 * args.minutes)
    print(f"Saved. To make a model of it: davis export {folder}")
    return 0
