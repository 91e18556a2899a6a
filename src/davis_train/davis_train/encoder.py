"""The depth encoder, with a geometry head and a visibility head for each object, and what it is taught."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from davis_core.arrays import Array
from davis_core.depth import DepthGeometry
from davis_train.features import POLAR, signs
from davis_train.landmarks import Labels
from davis_train.layers import Layer

LATENT = 32
LATENT_MIRROR = signs(*[1] * (LATENT // 2), *[-1] * (LATENT // 2))  # taught, so that the actor's input has a mirror
_PATCH, _PATCH_FEATURES = 4, 24  # px, and values made from each patch
_CHANNELS, _STRIDES, _HIDDEN = (32, 64, 64, 32), (2, 1, 2), 256
_RELIEF_GAIN = 15.0  # a distant ball is a small bump on a steep ramp
_TYPICAL_CENTRE, _CENTRE_SCALE, _LOGIT_SCALE = np.array([2.0, 0.0, -1.0], np.float32), 0.5, 2.0  # m, m, 1
_IN_REACH = 1.0  # m ahead; errors in a nearer ball spoil the kick, and weigh more
_WEIGHTS = {"ball": 1.0, "ball_in_reach": 2.0, "other": 0.5, "visibility": 0.5, "mirror": 0.1, "latent": 1e-3}


class Encoder(NamedTuple):
    """The weights."""

    patch: Layer
    convolutions: list[Layer]
    hidden: Layer
    latent: Layer
    heads: dict[str, Layer]  # by object: three values of position and a logit


class Reading(NamedTuple):
    """The encoder's answer for a batch of images."""

    latent: Array
    centres: Array
    logits: Array


def new_encoder(random: np.random.Generator, objects: Sequence[str]) -> Encoder:
    """Draw an untrained encoder."""
    geometry, gain, stride = DepthGeometry(), 1.2, _PATCH * int(np.prod(_STRIDES))
    cells = -(-geometry.height // stride) * -(-geometry.width // stride)
    return Encoder(
        patch=Layer.new(random, (_PATCH_FEATURES, _CHANNELS[0]), gain),
        convolutions=[Layer.new(random, (3, 3, *_CHANNELS[i : i + 2]), gain) for i in range(len(_STRIDES))],
        hidden=Layer.new(random, (cells * _CHANNELS[-1], _HIDDEN), gain),
        latent=Layer.new(random, (_HIDDEN, LATENT), gain),
        heads={name: Layer.new(random, (LATENT, 4), gain) for name in objects},
    )


def encode(encoder: Encoder, objects: Sequence[str], images: Array, precision: Any) -> Reading:
    """Read normalised images, convolving in the given floating-point type."""
    features = jax.nn.elu(encoder.patch(_patches(images).astype(precision)))
    for (kernel, bias), stride in zip(encoder.convolutions, _STRIDES, strict=True):
        features = jax.lax.conv_general_dilated(
            features, kernel.astype(precision), (stride, stride), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        features = jax.nn.elu(features + bias.astype(precision))
    hidden = encoder.hidden(features.reshape(len(images), -1)).astype(jnp.float32)
    latent = encoder.latent(jax.nn.elu(hidden))
    heads = jnp.stack([encoder.heads[name](latent) for name in objects], axis=1)
    return Reading(latent, _TYPICAL_CENTRE + _CENTRE_SCALE * heads[..., :3], _LOGIT_SCALE * heads[..., 3])


def supervise(objects: Sequence[str], reading: Reading, labels: Labels) -> tuple[Array, dict[str, Array]]:
    """Return the loss and its parts, for a batch whose second half shows the first half's scenes mirrored."""
    centres, visible = jnp.concatenate([labels.centres, POLAR(labels.centres)]), jnp.tile(labels.visible, (2, 1))
    errors = jnp.sqrt(((reading.centres - centres) ** 2).sum(-1) + 1e-4)
    groups = {name: (errors[:, index], visible[:, index]) for index, name in enumerate(objects)}
    ball = objects.index("ball")
    groups["ball_in_reach"] = errors[:, ball], visible[:, ball] * (centres[:, ball, 0] < _IN_REACH)
    direct, mirrored = jnp.split(reading.latent, 2)
    parts = {
        "visibility": optax.sigmoid_binary_cross_entropy(reading.logits, visible).mean(),
        "mirror": ((direct - LATENT_MIRROR(mirrored)) ** 2).mean(),
        "latent": (reading.latent**2).mean(),
    }
    parts |= {name: (error * counts).mean() for name, (error, counts) in groups.items()}
    loss = sum(_WEIGHTS.get(name, _WEIGHTS["other"]) * value for name, value in parts.items())
    metres = {name: (error * counts).sum() / (counts.sum() + 1e-6) for name, (error, counts) in groups.items()}
    return loss, parts | metres | {"loss": loss}


def _patches(images: Array) -> Array:
    """Describe each patch by its relief about its own mean, and by where it lies."""
    count, height, width = images.shape
    rows, columns = height // _PATCH, width // _PATCH
    patch = images.reshape(count, rows, _PATCH, columns, _PATCH).transpose(0, 1, 3, 2, 4)
    patch = patch.reshape(count, rows, columns, _PATCH**2)
    valid, far = (patch > -0.99).astype(jnp.float32), (patch > 0.99).astype(jnp.float32)
    known = valid.sum(-1, keepdims=True)
    mean = (patch * valid).sum(-1, keepdims=True) / jnp.maximum(known, 1.0)
    place = np.stack(np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows)), -1).astype(np.float32)
    parts = [
        jnp.tanh(_RELIEF_GAIN * (patch - mean)) * valid,
        2 * mean,
        jnp.tanh(4 * mean + 2),  # the first two metres, stretched
        known / _PATCH**2 - 1,
        far.sum(-1, keepdims=True) / _PATCH**2,
        jnp.broadcast_to(place, (count, *place.shape)),
        place * (mean + 1),
    ]
    return jnp.concatenate(parts, axis=-1)
