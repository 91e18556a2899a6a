"""Network inputs that know their own mirror image, so that every sample can also be learnt left for right."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array
from davis_core.robot import Robot


class Mirror(NamedTuple):
    """Reflects a vector left for right: `vector[order] * sign`."""

    order: tuple[int, ...]
    sign: tuple[float, ...]

    def __call__(self, vector: Array) -> Array:
        """Reflect along the last axis."""
        return vector[..., np.array(self.order)] * np.array(self.sign, np.float32)


def signs(*sign: float) -> Mirror:
    """Return a mirror under which each value stays in its place."""
    return Mirror(tuple(range(len(sign))), sign)


def join(*mirrors: Mirror) -> Mirror:
    """Return the mirror of a concatenation."""
    order: list[int] = []
    for mirror in mirrors:
        order += [len(order) + index for index in mirror.order]
    return Mirror(tuple(order), tuple(sign for mirror in mirrors for sign in mirror.sign))


def sides(mirror: Mirror) -> Mirror:
    """Return the mirror of a left value followed by its right twin."""
    both, size = join(mirror, mirror), len(mirror.order)
    return both._replace(order=both.order[size:] + both.order[:size])


def joint_mirror(robot: Robot) -> Mirror:
    """Swap left and right joints; rolls and yaws also change sign."""
    swap = {"left": "right", "right": "left"}
    twins = ["_".join(swap.get(word, word) for word in name.split("_")) for name in robot.joint_names]
    sign = [1.0 if joint.axis[1] else -1.0 for joint in robot.joints]
    return Mirror(tuple(map(robot.joint_names.index, twins)), tuple(sign))


EVEN, POLAR, AXIAL, LEVEL = signs(1), signs(1, -1, 1), signs(-1, 1, -1), signs(1, -1)
ODD = signs(-1, -1)  # a clock on which the two sides are half a turn apart


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Feature:
    """One world's values, of any shape, and the mirror of their flattened form."""

    value: Array
    mirror: Mirror = field(metadata={"static": True})


def scalars(*values: Array) -> Feature:
    """Gather values that a reflection leaves alone."""
    return Feature(jnp.array(values, jnp.float32), join(*[EVEN] * len(values)))


def flatten(features: Mapping[str, Feature]) -> Array:
    """Concatenate features in the order of their names."""
    return jnp.concatenate([features[name].value.ravel() for name in sorted(features)])


class Layout(NamedTuple):
    """What each value of a flattened input is. The names let one skill start from another's weights."""

    names: tuple[str, ...]
    mirror: Mirror

    @classmethod
    def of(cls, features: Mapping[str, Feature]) -> "Layout":
        """Describe what `flatten` makes of these features."""
        mirrors = {name: features[name].mirror for name in sorted(features)}
        names = tuple(f"{name}.{index}" for name, mirror in mirrors.items() for index in range(len(mirror.order)))
        return cls(names, join(*mirrors.values()))

    def followed_by(self, other: "Layout") -> "Layout":
        """Describe a concatenation."""
        return Layout(self.names + other.names, join(self.mirror, other.mirror))
