"""The depth image as a policy sees it."""

import numpy as np
from numpy.typing import NDArray

from davis_core.arrays import Array, Namespace
from davis_core.config import Positive, Section

DEPTH_RATE = 15.0  # Hz


class DepthGeometry(Section, frozen=True):
    """A centred pinhole image of distances to the image plane. The default is the paper's 168x94 cropped to 168x80."""

    width: int = 168  # px
    height: int = 80  # px
    focal: Positive = 88.5  # px; the D455's 87 degrees across
    near: Positive = 0.3  # m
    far: Positive = 5.0  # m

    def rays(self) -> NDArray[np.float64]:
        """Return each pixel's ray as (1, left, up), so that distance along it is depth; shape (height, width, 3)."""
        left = ((self.width - 1) / 2 - np.arange(self.width)) / self.focal
        up = ((self.height - 1) / 2 - np.arange(self.height)) / self.focal
        return np.stack(np.broadcast_arrays(1.0, left[None], up[:, None]), -1)

    def project(self, xp: Namespace, point: Array) -> Array:
        """Return the (column, row) of camera-frame points (x forward, y left, z up); far outside if behind."""
        centre = np.array([self.width - 1, self.height - 1]) / 2
        return xp.where(point[..., :1] > 1e-3, centre - self.focal * point[..., 1:] / xp.abs(point[..., :1]), -1e4)

    def sees(self, xp: Namespace, point: Array) -> Array:
        """Tell whether camera-frame points lie inside the field of view and the depth range."""
        depth = point[..., 0]
        across = xp.abs(point[..., 1]) * self.focal < depth * self.width / 2
        upright = xp.abs(point[..., 2]) * self.focal < depth * self.height / 2
        return (depth > self.near) & (depth < self.far) & across & upright

    def normalise(self, xp: Namespace, metres: Array) -> Array:
        """Scale depth to [-1, 1]: no data (0, NaN) and too near become -1, too far (infinity too) becomes 1."""
        return xp.where(metres >= self.near, xp.minimum(metres, self.far), 0.0) * (2 / self.far) - 1
