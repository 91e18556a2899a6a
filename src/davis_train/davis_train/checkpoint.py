"""A run on disk: `weights.npz` is small and enough to export or resume from; `optimiser.npz` adds Adam's momentum."""

import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import jax
import msgspec
import numpy as np

from davis_core.config import Section
from davis_core.errors import DavisError
from davis_core.model_spec import Stage
from davis_train.ablations import Ablation
from davis_train.world import Bank

WEIGHTS_FILE, OPTIMISER_FILE = "weights.npz", "optimiser.npz"
_ABOUT = "about"
_BY_INPUT = re.compile(r"(actor|estimator|critic|belief)/(0/weight|mean|variance)$")  # arrays with a row for each input
T = TypeVar("T")


class About(Section, frozen=True):
    """What the arrays are, and how they came to be."""

    format: Literal[1]
    stages: tuple[Stage, ...]  # the last one is this run
    beta: float
    input_names: dict[str, tuple[str, ...]]  # of the rows of each network's first layer
    ablations: tuple[Ablation, ...] = ()


class Checkpoint(NamedTuple):
    """A weights file. Arrays are named by their place in `policy.Weights`; `bank` holds moments of its own play."""

    about: About
    arrays: dict[str, np.ndarray]

    @property
    def bank(self) -> Bank:
        """The moments of play from which another skill can learn to take over."""
        return Bank(*(self.arrays[f"bank/{name}"] for name in Bank._fields))

    def restore(self, template: T, input_names: Mapping[str, tuple[str, ...]]) -> T:
        """Fill in weights or their momentum, perhaps another skill's. Inputs match by name; a new one is unheard."""

        def fill(name: str, fresh: np.ndarray) -> np.ndarray:
            if name not in self.arrays or not (by_input := _BY_INPUT.search(name)):
                return self.arrays.get(name, fresh)
            known = dict(zip(self.about.input_names[by_input[1]], self.arrays[name], strict=False))
            blank = fresh if fresh.ndim == 1 else np.zeros_like(fresh)
            return np.array([known.get(row, own) for row, own in zip(input_names[by_input[1]], blank, strict=False)])

        return unflatten({name: fill(name, fresh) for name, fresh in flatten(template).items()}, template)


def flatten(tree: Any) -> dict[str, np.ndarray]:
    """Name each array of a tree by its path."""
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="/"): np.asarray(leaf) for path, leaf in leaves}


def unflatten(arrays: Mapping[str, np.ndarray], template: T) -> T:
    """Undo `flatten`."""
    return jax.tree.unflatten(jax.tree.structure(template), [arrays[name] for name in flatten(template)])


def save(folder: Path, about: About, weights: Any, bank: Bank, optimiser: Any) -> None:
    """Write both files. A crash at any point leaves each one whole."""
    description = np.frombuffer(msgspec.json.encode(about), np.uint8)
    write(folder / OPTIMISER_FILE, flatten(optimiser))
    write(folder / WEIGHTS_FILE, flatten(weights) | flatten({"bank": bank}) | {_ABOUT: description})


def load(folder: Path) -> Checkpoint:
    """Read a run's or a model's weights."""
    path = folder / WEIGHTS_FILE
    arrays = read(path)
    try:
        return Checkpoint(msgspec.json.decode(arrays.pop(_ABOUT).tobytes(), type=About), arrays)
    except (KeyError, msgspec.DecodeError) as error:
        raise DavisError(f"{path} is not a checkpoint that this release reads ({error})") from error


def read(path: Path) -> dict[str, np.ndarray]:
    """Read a file of arrays."""
    try:
        with np.load(path) as file:
            return dict(file)
    except FileNotFoundError as error:
        raise DavisError(f"{path.parent} holds no {path.name}: name a folder that `davis train` wrote") from error
    except (zipfile.BadZipFile, ValueError, EOFError) as error:
        raise DavisError(f"{path} is damaged ({error})") from error


def write(path: Path, arrays: Mapping[str, Any]) -> None:
    """Replace a file of arrays in one step."""
    draft = path.with_suffix(".part")
    with draft.open("wb") as file:
        np.savez(file, **arrays)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
