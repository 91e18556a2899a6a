"""Sight during training: teaches the encoder on fresh frames, and eases the actor from the truth onto its answers."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between
from davis_core.model import Percept
from davis_train import landmarks, render
from davis_train.encoder import LATENT, Encoder, Reading, encode, supervise
from davis_train.environment import Environment
from davis_train.layers import quick_precision
from davis_train.learner import descend
from davis_train.world import Knobs, World

_UPDATES_PER_FRAME = 2
_TRUTH_NOISE = 0.02  # m per m of distance, so that the actor never relies on a precision that the encoder lacks


class Perception:
    """Works on a batch of worlds. No image is stored: a world and a key cast the same one again."""

    def __init__(self, environment: Environment, batch: int) -> None:
        """Teach on `batch` worlds at a time, each seen directly and in the mirror."""
        self._objects, self.batch = environment.skill.objects, batch
        self._label = jax.vmap(partial(landmarks.label, environment.robot, environment.pitch, self._objects))
        self._photograph = jax.vmap(partial(render.photograph, environment.physics, environment.pitch))

    def see(self, encoder: Encoder, worlds: World, keys: Array, beta: Array) -> Percept:
        """Return `1 - beta` of the truth plus `beta` of the encoder's reading. An unseen object has no truth."""
        centres, visible = self._label(worlds)
        spread = _TRUTH_NOISE * (0.5 + jnp.linalg.norm(centres[..., :2], axis=-1, keepdims=True))
        centres = (centres + spread * jax.random.normal(jax.random.fold_in(keys[0], 1), centres.shape)) * visible[
            ..., None
        ]

        def blended() -> Percept:
            reading = self.read(encoder, worlds, keys)
            visibility = between((visible, jax.nn.sigmoid(reading.logits)), beta)
            return Percept(beta * reading.latent, between((centres, reading.centres), beta), visibility)

        return jax.lax.cond(beta > 0, blended, lambda: Percept(jnp.zeros((len(centres), LATENT)), centres, visible))

    def teach(
        self, encoder: Encoder, optimiser: Any, worlds: World, key: Array, knobs: Knobs
    ) -> tuple[tuple[Encoder, Any], dict[str, Array]]:
        """Update the encoder on frames of randomly chosen worlds, and report its errors."""
        sides = np.repeat(np.array([1, -1], np.float32), self.batch)

        def loss(encoder: Encoder, key: Array) -> tuple[Array, dict[str, Array]]:
            pick_key, image_key = jax.random.split(key)
            picks = jnp.tile(jax.random.randint(pick_key, (self.batch,), 0, len(worlds.target)), 2)
            twice = jax.tree.map(lambda leaf: leaf[picks], worlds)
            labels = jax.tree.map(lambda leaf: leaf[: self.batch], self._label(twice))
            return supervise(
                self._objects, self.read(encoder, twice, jax.random.split(image_key, len(sides)), sides), labels
            )

        def update(carry: tuple[Encoder, Any], key: Array) -> tuple[tuple[Encoder, Any], dict[str, Array]]:
            gradients, errors = jax.grad(loss, has_aux=True)(carry[0], key)
            return descend(carry[0], gradients, carry[1], knobs["encoder_rate"]), errors

        return jax.lax.scan(update, (encoder, optimiser), jax.random.split(key, _UPDATES_PER_FRAME))

    def read(self, encoder: Encoder, worlds: World, keys: Array, sides: Array = 1.0) -> Reading:
        """Photograph each world with the noise of its key, and encode the images."""
        images = self._photograph(worlds, jnp.broadcast_to(sides, len(keys)), keys)
        return encode(encoder, self._objects, images, quick_precision())
