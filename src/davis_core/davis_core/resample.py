"""Turns any camera's depth image into the one that the policy was trained on."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError

# The share of the policy's image that a camera must fill. A D455 at the narrow end of its tolerance, 84 degrees,
# fills 95 %; its 4:3 modes fill under 90 %.
MIN_COVERAGE = 0.92
MAX_SIDE = 8192  # px
MILLIMETRE = 1e-3  # m
_ENCODINGS = {"16UC1": ("u2", MILLIMETRE), "mono16": ("u2", MILLIMETRE), "32FC1": ("f4", 1.0)}  # REP 118


@dataclass(frozen=True)
class Pinhole:
    """The size and intrinsics of a rectified image, in pixels whose centres are whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def of(cls, geometry: DepthGeometry) -> "Pinhole":
        """Return the camera that sees exactly the policy's image."""
        width, height = geometry.width, geometry.height
        return cls(width, height, geometry.focal, geometry.focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def degrees_across(self) -> float:
        """The horizontal field of view."""
        return float(np.degrees(2 * np.arctan2(self.width / 2, self.fx)))


class RawFrame(NamedTuple):
    """A depth image as a camera gives it."""

    camera: Pinhole
    pixels: np.ndarray
    unit: float  # m


def _pixels(camera: Pinhole, geometry: DepthGeometry, roll: float) -> np.ndarray:
    """Return the camera's (column, row) on each ray. A turn about the optical axis leaves depth unchanged."""
    _, left, up = np.moveaxis(geometry.rays(), -1, 0)
    left, up = np.cos(roll) * left + np.sin(roll) * up, np.cos(roll) * up - np.sin(roll) * left
    return np.rint(np.stack([camera.cx - camera.fx * left, camera.cy - camera.fy * up], -1))


def coverage(camera: Pinhole, geometry: DepthGeometry) -> float:
    """Return the share of the policy's image that a level camera fills."""
    pixels = _pixels(camera, geometry, 0.0)
    return float(np.mean(np.all((pixels >= 0) & (pixels < (camera.width, camera.height)), axis=-1)))


def unpack_image(
    data: bytes | memoryview, encoding: str, height: int, width: int, step: int, big_endian: bool
) -> tuple[np.ndarray, float]:
    """Return a ROS depth image's pixels, and the metres in one of their units."""
    if encoding not in _ENCODINGS:
        raise DavisError(f"the image is encoded as {encoding!r}, not as depth: use 16UC1 (mm) or 32FC1 (m)")
    kind, unit = _ENCODINGS[encoding]
    dtype = np.dtype((">" if big_endian else "<") + kind)
    if step < width * dtype.itemsize or len(data) < height * step:
        raise DavisError(f"{len(data)} bytes in rows of {step} do not hold a {width}x{height} {encoding} image")
    pixels: np.ndarray = np.ndarray((height, width), dtype, data, strides=(step, dtype.itemsize))
    return np.ascontiguousarray(pixels, kind), unit


class Resampler:
    """Picks, for each of the policy's rays, the camera's nearest pixel. Blending would invent depths at edges."""

    def __init__(self, camera: Pinhole, geometry: DepthGeometry, roll: float = 0.0) -> None:
        """Plan the look-up for a camera mounted with `roll` rad, or refuse one that sees too little."""
        sane = 0 < camera.width <= MAX_SIDE and 0 < camera.height <= MAX_SIDE and camera.fx > 0 and camera.fy > 0
        if not sane or not np.isfinite([camera.fx, camera.fy, camera.cx, camera.cy]).all():
            raise DavisError(f"the camera needs intrinsics and at most {MAX_SIDE} pixels a side, but has {camera}")
        self.camera, self._geometry = camera, geometry
        if (filled := coverage(camera, geometry)) < MIN_COVERAGE:
            raise DavisError(
                f"the camera's view is too narrow: {camera.width}x{camera.height} at {camera.degrees_across:.0f} "
                f"degrees across fills {filled:.0%} of the model's {Pinhole.of(geometry).degrees_across:.0f}-degree "
                "image. Use a 16:9 depth mode that is not aligned to colour"
            )
        self._map = _pixels(camera, geometry, roll).clip(-1, MAX_SIDE).astype(np.int16)

    def __call__(self, pixels: np.ndarray, unit: float) -> np.ndarray:
        """Return float32 metres: 0 for no data or too near, and the far limit for anything beyond it."""
        if pixels.shape != (self.camera.height, self.camera.width):
            raise DavisError(
                f"the image is {pixels.shape[1]}x{pixels.shape[0]}, but its intrinsics are for "
                f"{self.camera.width}x{self.camera.height}"
            )
        picked = cv2.remap(pixels, self._map, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_CONSTANT)  # type: ignore[call-overload]
        metres = picked.astype(np.float32) * np.float32(unit)
        return np.where(metres >= self._geometry.near, np.minimum(metres, self._geometry.far), np.float32(0))
