"""Argument types that several commands share. Each reads a value as people type it, or refuses it."""

import argparse
import math
import os
from pathlib import Path

from davis_core.errors import DavisError


def count(text: str) -> int:
    """Read a whole number of at least one."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def metres(text: str) -> float:
    """Read a length, with a decimal point or comma."""
    if not math.isfinite(value := float(text.replace(",", "."))):
        raise ValueError(text)
    return value


def dashed(text: str) -> str:
    """Read a name such as `free-kick`, in any letter case and with underscores too."""
    return text.lower().replace("_", "-")


def output_file(text: str) -> Path:
    """Read a file's name; refuse, before a long run, one that its result could not be written to."""
    path = Path(os.path.expanduser(text))  # noqa: PTH111, since Path raises on an unknown user
    if path.is_dir():
        raise DavisError(f"cannot write {path}: it is a folder, so name a file")
    if not (path.parent.is_dir() and os.access(path if path.exists() else path.parent, os.W_OK)):
        raise DavisError(f"cannot write {path}: name a file that you may write, in a folder that exists")
    return path
