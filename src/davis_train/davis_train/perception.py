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
from davis_train.learner import descend
from davis_train.world import Knobs, World

_UPDATES_PER_FRAME = 2
_TRUTH_NOISE = 0.02  # m per m of distance, so that the actor never relies on a precision that the encoder lacks


class Perception:
    """Works on a batch of worlds. PPO's gradient never comes here, so no image is stored."""

    def __init__(self, environment: Environment, batch: int) -> None:
        """Teach on `batch` worlds at a time, each seen directly and in the mirror."""
        self._objects, self._batch = environment.skill.objects, batch
        self._label = jax.vmap(partial(landmarks.label, environment.robot, environment.pitch, self._objects))
        self._photograph = jax.vmap(partial(render.photograph, environment.physics, environment.pitch))
        self._precision = jnp.float32 if jax.default_backend() == "cpu" else jnp.bfloat16

    def see(self, encoder: Encoder, worlds: World, key: Array, beta: Array) -> Percept:
        """Return `1 - beta` of the truth plus `beta` of the encoder's reading. An unseen object has no truth."""
        noise_key, image_key = jax.random.split(key)
        centres, visible = self._label(worlds)
        spread = _TRUTH_NOISE * (0.5 + jnp.linalg.norm(centres[..., :2], axis=-1, keepdims=True))
        centres = (centres + spread * jax.random.normal(noise_key, centres.shape)) * visible[..., None]

        def blended() -> Percept:
            reading = self._read(encoder, worlds, np.ones(len(centres), np.float32), image_key)
            visibility = between((visible, jax.nn.sigmoid(reading.logits)), beta)
            return Percept(beta * reading.latent, between((centres, reading.centres), beta), visibility)

        return jax.lax.cond(beta > 0, blended, lambda: Percept(jnp.zeros((len(centres), LATENT)), centres, visible))

    def teach(
        self, encoder: Encoder, optimiser: Any, worlds: World, key: Array, knobs: Knobs
    ) -> tuple[tuple[Encoder, Any], dict[str, Array]]:
        """Update the encoder on frames of randomly chosen worlds, and report its errors."""
        sides = np.repeat(np.float32([1, -1]), self._batch)

        def loss(encoder: Encoder, key: Array) -> tuple[Array, dict[str, Array]]:
            pick_key, image_key = jax.random.split(key)
            picks = jnp.tile(jax.random.randint(pick_key, (self._batch,), 0, len(worlds.target)), 2)
            twice = jax.tree.map(lambda leaf: leaf[picks], worlds)
            labels = jax.tree.map(lambda leaf: leaf[: self._batch], self._label(twice))
            return supervise(self._objects, self._read(encoder, twice, sides, image_key), labels)

        def update(carry: tuple[Encoder, Any], key: Array) -> tuple[tuple[Encoder, Any], dict[str, Array]]:
            gradients, errors = jax.grad(loss, has_aux=True)(carry[0], key)
            return descend(carry[0], gradients, carry[1], knobs["encoder_rate"]), errors

        return jax.lax.scan(update, (encoder, optimiser), jax.random.split(key, _UPDATES_PER_FRAME))

    def _read(self, encoder: Encoder, worlds: World, sides: Array, key: Array) -> Reading:
        images = self._photograph(worlds, sides, jax.random.split(key, len(sides)))
        return encode(encoder, self._objects, images, self._precision)
