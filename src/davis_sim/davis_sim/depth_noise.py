"""What a stereo camera does to perfect depth, for the trainer and the simulators alike."""

from typing import NamedTuple

import numpy as np

from davis_core.arrays import Array, Namespace, between
from davis_core.config import NonNegative, NonNegativeRange, Section, Share
from davis_core.depth import DepthGeometry

RANDOM_NUMBERS = 13


class DepthNoise(Section, frozen=True):
    """The `depth_noise` block of config/conditions.yaml."""

    relative: NonNegative
    absolute: NonNegative
    salt_and_pepper: Share
    stripe: Share
    edge_drag: Share
    rectangle_chance: Share
    rectangle_size: NonNegativeRange
    ball_occlusion_chance: Share
    ball_occlusion_radius: NonNegativeRange
    ball_occlusion_share: NonNegativeRange
    border_chance: Share
    border_width: NonNegativeRange


class Exposure(NamedTuple):
    """One perfect frame, with what the noise needs to know about it."""

    depth: Array  # m; infinity where nothing is hit
    net: Array  # m to the goal's net, which only some pixels catch; infinity elsewhere
    net_density: Array
    ball_pixel: Array  # (column, row)
    blind_beyond: Array  # m


def corrupt(
    xp: Namespace, noise: DepthNoise, geometry: DepthGeometry, baseline: float, frame: Exposure, uniform: Array
) -> Array:
    """Return the frame as the camera reports it: metres up to `far`, 0 for no data. Takes RANDOM_NUMBERS in [0, 1)."""
    height, width = geometry.height, geometry.width
    row, column = np.arange(height)[:, None], np.arange(width)[None]
    seed = xp.asarray(uniform[0] * 2.0**31).astype(xp.uint32)
    bits = _hash(xp, (row * width + column).astype(np.uint32) + seed)
    more_bits = _hash(xp, bits)
    gauss = ((bits & 255) + (bits >> 8 & 255)).astype(xp.float32) / 104.5 - 2.44  # two dice, unit variance
    fate, speckle, patchy = (
        (part / 65536).astype(xp.float32) for part in (bits >> 16, more_bits >> 16, more_bits & 65535)
    )

    depth = xp.where(speckle < frame.net_density, xp.minimum(frame.depth, frame.net), frame.depth)
    depth = xp.where(fate > 1 - noise.edge_drag, xp.concatenate([depth[:, :1], depth[:, :-1]], axis=1), depth)
    depth = xp.minimum(depth, 1e3)
    dropped = (depth > frame.blind_beyond) | (
        column * depth < geometry.focal * baseline
    )  # the right imager's blind strip
    depth = depth + gauss * (noise.absolute + noise.relative * depth)
    depth = xp.where(fate < noise.salt_and_pepper, geometry.far * (fate < noise.salt_and_pepper / 2), depth)
    dropped |= _hash(xp, row.astype(np.uint32) + ~seed) >> 16 < noise.stripe * 65536

    half = between(noise.rectangle_size, uniform[1:3]) / 2
    inside = (xp.abs(row / height - uniform[3]) < half[0]) & (xp.abs(column / width - uniform[4]) < half[1])
    dropped |= inside & (uniform[5] < noise.rectangle_chance)

    from_ball = (column - frame.ball_pixel[0]) ** 2 + (row - frame.ball_pixel[1]) ** 2
    inside = from_ball < between(noise.ball_occlusion_radius, uniform[6]) ** 2
    hidden = patchy < between(noise.ball_occlusion_share, uniform[7])
    dropped |= inside & hidden & (uniform[8] < noise.ball_occlusion_chance)

    along_x = xp.where(uniform[9] < 0.25, column, width - 1 - column)
    from_edge = xp.where(uniform[9] < 0.5, along_x, xp.where(uniform[9] < 0.75, row, height - 1 - row))
    inside = from_edge < patchy * between(noise.border_width, uniform[10])
    depth = xp.where(inside & (uniform[11] < noise.border_chance), 2 * geometry.near * uniform[12], depth)
    return xp.where(dropped | (depth < geometry.near), 0.0, xp.minimum(depth, geometry.far)).astype(xp.float32)


def _hash(xp: Namespace, value: Array) -> Array:
    """Scramble 32-bit integers; on a GPU this is far cheaper than a generator for each pixel."""
    value = (value ^ value >> 16) * xp.uint32(0x7FEB352D)
    value = (value ^ value >> 15) * xp.uint32(0x846CA68B)
    return value ^ value >> 16
