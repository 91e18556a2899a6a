"""The depth node: one camera in, the policy's image out, at the rate that the policy was trained on."""

import math
from dataclasses import replace

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from davis_core.calibration import AS_DESCRIBED
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.messages import DepthFrame
from davis_core.resample import Pinhole, Resampler, unpack_image
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.links import calibration_of

PERIOD = 0.99 / DEPTH_RATE  # s; a little short, so that a camera at just that rate loses no frame


def pinhole_of(info: CameraInfo) -> Pinhole:
    """Read the intrinsics of the rectified image: P where a driver fills it in, and otherwise K."""
    matrix = np.reshape(info.p, (3, 4)) if info.p[0] else np.reshape(info.k, (3, 3))
    return Pinhole(info.width, info.height, *matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist())


class Depth(Node):
    """Frames are stamped on arrival, since a camera's own clock can be hours off."""

    def __init__(self, host: Host) -> None:
        super().__init__(host, "depth")
        cv2.setNumThreads(1)  # waking a pool takes longer than resampling
        self._roll = (calibration_of(self.settings) or AS_DESCRIBED).camera_roll
        self._publish = self.output(topics.DEPTH)
        self._camera: Pinhole | None = None
        self._resampler: Resampler | None = None
        self._due = -math.inf
        self._info_topic = self.settings.camera.rpartition("/")[0] + "/camera_info"
        self.listen(replace(topics.CAMERA_INFO, name=self._info_topic), self._hear_info)
        self.listen(replace(topics.CAMERA_IMAGE, name=self.settings.camera), self._hear_image)
        self.report({})

    def _hear_info(self, info: CameraInfo) -> None:
        self._camera = pinhole_of(info)

    def _hear_image(self, image: Image) -> None:
        if self.now() < self._due:
            return
        try:
            if self._camera is None:
                raise DavisError(f"nothing on {self._info_topic}")
            layout = (image.encoding, image.height, image.width, image.step, bool(image.is_bigendian))
            self._forward(self._camera, *unpack_image(memoryview(image.data), *layout))
        except DavisError as error:
            self.report({Event.CAMERA_FAULT: str(error)})

    def _forward(self, camera: Pinhole, pixels: np.ndarray, unit: float) -> None:
        if self._resampler is None or self._resampler.camera != camera:
            self._resampler = Resampler(camera, DepthGeometry(), self._roll)
        self._due = max(self._due + PERIOD, self.now() + PERIOD / 2)
        self._publish(DepthFrame(self.stamp(), self._resampler(pixels, unit)))
        self.report({})
