"""The plain parts of the networks: dense layers and running normalisation."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array
from davis_train.features import Mirror

_CLIP = 8.0  # standard deviations
_ALIGNMENT = 8  # a GPU's fastest kernels need a multiple of so many inputs
_SLOWEST_RATE = 1e-3  # per update


class Layer(NamedTuple):
    """A dense layer, or a convolution whose kernel is laid out as height, width, in, out."""

    weight: Array
    bias: Array

    @classmethod
    def new(cls, random: np.random.Generator, shape: Sequence[int], gain: float = 1.0) -> "Layer":
        """Draw weights that keep a signal's variance, times `gain`."""
        weight = random.standard_normal(shape) * gain / np.sqrt(np.prod(shape[:-1]))
        return cls(weight.astype(np.float32), np.zeros(shape[-1], np.float32))

    def __call__(self, inputs: Array) -> Array:
        """Apply a dense layer in the precision of its input."""
        return inputs @ self.weight.astype(inputs.dtype) + self.bias.astype(inputs.dtype)


def new_mlp(random: np.random.Generator, sizes: Sequence[int], last_gain: float = 1.0) -> list[Layer]:
    """Draw a perceptron's layers."""
    *hidden, last = pairwise(sizes)
    return [*(Layer.new(random, shape) for shape in hidden), Layer.new(random, last, last_gain)]


def mlp(layers: Sequence[Layer], inputs: Array, precision: Any = jnp.float32) -> Array:
    """Run a perceptron with ELU between its layers, the hidden ones in the given floating-point type."""
    weight, bias = layers[0]
    if spare := -inputs.shape[-1] % _ALIGNMENT:
        inputs = jnp.concatenate([inputs, jnp.zeros((*inputs.shape[:-1], spare), inputs.dtype)], axis=-1)
        weight = jnp.concatenate([weight, np.zeros((spare, len(bias)), np.float32)])
    for layer in (Layer(weight, bias), *layers[1:-1]):
        inputs = jax.nn.elu(layer(inputs.astype(precision)))
    return layers[-1](inputs.astype(jnp.float32))


def quick_precision() -> Any:
    """Return the floating-point type for work that three digits are enough for."""
    return jnp.float32 if jax.default_backend() == "cpu" else jnp.bfloat16


class Moments(NamedTuple):
    """A running mean and variance. They are kept symmetric, so mirroring and normalising commute."""

    mean: Array
    variance: Array
    updates: Array

    @classmethod
    def new(cls, size: int) -> "Moments":
        """Begin by changing nothing."""
        return cls(np.zeros(size, np.float32), np.ones(size, np.float32), np.zeros((), np.float32))

    def part(self, columns: slice) -> "Moments":
        """Return those of some inputs."""
        return self._replace(mean=self.mean[columns], variance=self.variance[columns])

    def normalise(self, inputs: Array) -> Array:
        """Centre, scale and clip."""
        return jnp.clip((inputs - self.mean) / jnp.sqrt(self.variance), -_CLIP, _CLIP)

    def updated(self, mean: Array, mean_square: Array, mirror: Mirror, floor: Array) -> "Moments":
        """Blend in a batch and its mirror image, keeping each standard deviation above `floor`."""
        mean, mean_square = (mean + mirror(mean)) / 2, (mean_square + jnp.abs(mirror(mean_square))) / 2
        rate, shift = jnp.maximum(1 / (self.updates + 1), _SLOWEST_RATE), mean - self.mean
        variance = (1 - rate) * (self.variance + rate * shift**2) + rate * (mean_square - mean**2)
        return Moments(self.mean + rate * shift, jnp.maximum(variance, floor**2), self.updates + 1)
