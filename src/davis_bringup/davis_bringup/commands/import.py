"""Turn a policy that was trained elsewhere into a model's folder.

    davis import policy.yaml --out my_shot
    davis eval penalty --model my_shot

The manifest names one ONNX graph and gives its joint order, gains and scaling: see docs/own-policies.md.
"""

import argparse
from pathlib import Path

from davis_core import extras
from davis_core.errors import DavisError
from davis_core.model_spec import ACTOR_FILE, ENCODER_FILE
from davis_core.robot import load_robot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("manifest", type=Path, metavar="MANIFEST.yaml")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a folder named after the manifest, beside it")


def run(args: argparse.Namespace) -> int:
    """Import, check and say how to use the model."""
    extras.require("import")
    from davis_core.importing import import_policy

    if args.manifest.suffix.lower() == ".onnx":
        raise DavisError(f"name a manifest that describes {args.manifest}, not the graph: see docs/own-policies.md")
    folder = args.out or args.manifest.parent / args.manifest.stem
    if taken := [name for name in (ACTOR_FILE, ENCODER_FILE) if (folder / name).exists()]:
        raise DavisError(f"{folder} holds an {taken[0]} already: remove it, or name another folder with --out")
    spec = import_policy(args.manifest, folder, load_robot())
    if spec.depth and "ball" not in spec.objects:
        print("It names no ball estimate, so its skill ends only on the time limit or by the operator.")
    print(f"Imported: {folder}; try it in simulation with {'model' if spec.depth else 'walk_model'}:={folder}")
    return 0
