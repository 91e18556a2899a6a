"""A small recurrent network that works out, from the actor's own inputs, what no single moment shows.

That is where the ball is now, though its picture is old, and how this ball, ground and body behave. Like the encoder,
it is taught the simulator's answers, and the actor is only ever given its guesses.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from davis_core.arrays import Array
from davis_train.features import EVEN, LEVEL, Feature, Layout, Mirror, join, sides
from davis_train.landmarks import ball_features
from davis_train.layers import Layer, mlp
from davis_train.memory import Tracks
from davis_train.world import World


class _Guess(NamedTuple):
    mirror: Mirror
    spread: float
    middle: float = 0.0


_GUESSES = {  # a checkpoint knows them by their order
    "ball": _Guess(LEVEL, 0.04),  # m
    "ball_velocity": _Guess(LEVEL, 0.25),  # m/s
    "velocity": _Guess(LEVEL, 0.25),  # m/s
    "slope": _Guess(LEVEL, 0.015),  # rad
    "torso_com": _Guess(LEVEL, 0.03),  # m
    "ball_from_feet": _Guess(sides(LEVEL), 0.25),
    "rolling_drag": _Guess(EVEN, 0.25, 0.8),  # m/s^2
    "restitution": _Guess(EVEN, 0.1, 0.55),
    "friction": _Guess(EVEN, 0.2, 0.85),
    "torso_mass": _Guess(EVEN, 3),  # kg
    "camera_latency": _Guess(EVEN, 0.025, 0.07),  # s
    "command_latency": _Guess(EVEN, 0.006, 0.01),  # s
}
LAYOUT = Layout.of({"belief": Feature(None, join(*(guess.mirror for guess in _GUESSES.values())))})
SIZE = 128  # values carried from beat to beat
_LARGEST = 5.0  # spreads; a ball that is out of sight may be anywhere
_KEEPING = (0.0, 4.0)  # logits of the share of its value that each cell starts by keeping: 1 to 50 beats


def new_belief(random: np.random.Generator, inputs: int) -> list[Layer]:
    """Draw a dense layer, a gated recurrent unit's two, and a head of two."""
    shapes = (inputs, SIZE), (SIZE, 3 * SIZE), (SIZE, 3 * SIZE), (2 * SIZE, SIZE)
    layers = [*(Layer.new(random, shape) for shape in shapes), Layer.new(random, (SIZE, len(LAYOUT.names)), 0.1)]
    layers[1].bias[:SIZE] = np.linspace(*_KEEPING, SIZE)
    return layers


def infer(layers: Sequence[Layer], cells: Array, inputs: Array) -> tuple[Array, Array]:
    """Take in one beat's normalised inputs, and return the new cells and the guesses."""
    first, from_inputs, from_cells, *head = layers
    summary = jax.nn.elu(first(inputs))
    (keep, use, new), (keep_too, use_too, old) = (
        jnp.split(gates, 3, axis=-1) for gates in (from_inputs(summary), from_cells(cells))
    )
    candidate = jnp.tanh(new + jax.nn.sigmoid(use + use_too) * old)
    cells = candidate + jax.nn.sigmoid(keep + keep_too) * (cells - candidate)
    return cells, mlp(head, jnp.concatenate([cells, summary], axis=-1))


def answers(world: World, tracks: Tracks) -> Array:
    """Return what should be guessed, in units of its spread. The ball is told as its track's error."""
    level = {name: feature.value[..., :2] for name, feature in ball_features(world).items()}
    truths = world.draw._asdict() | {
        "ball": level["ball"] - tracks.place[0],
        "ball_velocity": level["ball_velocity"] - tracks.velocity[0],
        "velocity": world.local(world.velocity)[:2],
        "slope": world.local(world.draw.slope),
        "torso_com": world.draw.torso_com[:2],
        "ball_from_feet": level["ball_from_feet"],
    }
    parts = [(jnp.ravel(truths[name]) - guess.middle) / guess.spread for name, guess in _GUESSES.items()]
    return jnp.nan_to_num(jnp.concatenate(parts)).clip(-_LARGEST, _LARGEST)


def loss(layers: Sequence[Layer], cells: Array, inputs: Array, wanted: Array, done: Array) -> tuple[Array, Any]:
    """Replay a stretch from its first cells. Return the loss, and the mean error of each guess in its unit."""

    def beat(cells: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        cells, guesses = infer(layers, cells, step[0])
        return cells * ~step[1][:, None], guesses

    errors = jax.lax.scan(beat, cells, (inputs, done))[1] - wanted
    ends = np.cumsum([len(guess.mirror.order) for guess in _GUESSES.values()])
    parts = zip(_GUESSES.items(), jnp.split(jnp.abs(errors), ends[:-1], axis=-1), strict=True)
    return optax.huber_loss(errors).mean(), {name: guess.spread * part.mean() for (name, guess), part in parts}
