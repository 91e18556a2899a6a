"""The paper's ablations, as switches. docs/training.md says what each one takes away."""

from collections.abc import Collection
from typing import Literal

Ablation = Literal[
    "no-curriculum",
    "no-annealing",
    "no-geometry",
    "no-supervision",
    "no-gate",
    "no-heads",
    "fixed-head",
    "scripted-head",
    "end-to-end",
    "no-memory",
]


def has_geometry(ablations: Collection[Ablation]) -> bool:
    """Tell whether the actor is given the objects' centres."""
    return not {"no-geometry", "no-heads"} & set(ablations)


def is_supervised(ablations: Collection[Ablation]) -> bool:
    """Tell whether the encoder learns from labels."""
    return not {"no-supervision", "no-heads"} & set(ablations)


def is_end_to_end(ablations: Collection[Ablation]) -> bool:
    """Tell whether the policy's gradient reaches the encoder, as it must when nothing else teaches it."""
    return "end-to-end" in ablations or not is_supervised(ablations)
