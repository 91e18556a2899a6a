"""Turns the camera that a run's settings name into frames of the policy's geometry and rate."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from rclpy.exceptions import InvalidTopicNameException
from rclpy.validate_topic_name import validate_topic_name
from sensor_msgs.msg import CameraInfo, Image

from davis_core import extras
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.resample import Pinhole, RawFrame, Resampler, unpack_image
from davis_nodes import topics
from davis_nodes.host import Node

REALSENSE = "realsense"
PERIOD = 0.99 / DEPTH_RATE  # s; a little short, so that a camera at just that rate loses no frame


def is_realsense(camera: str) -> bool:
    """Tell whether a `camera:=` setting names a RealSense camera rather than a topic."""
    return camera.partition(":")[0].lower() == REALSENSE


def pinhole_of(info: CameraInfo) -> Pinhole:
    """Read the intrinsics of the rectified image: P where a driver fills it in, and otherwise K."""
    matrix = np.reshape(info.p, (3, 4)) if info.p[0] else np.reshape(info.k, (3, 3))
    return Pinhole(info.width, info.height, *matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist())


class Camera:
    """Calls back with each frame in metres, or with why there is none. A camera's own stamps play no part."""

    def __init__(
        self, node: Node, roll: float, on_frame: Callable[[np.ndarray], None], on_fault: Callable[[str], None]
    ) -> None:
        """Open the camera, which is mounted with `roll` rad."""
        cv2.setNumThreads(1)  # waking a pool takes longer than resampling
        self._now, self._roll, self._on_frame, self._on_fault = node.now, roll, on_frame, on_fault
        self.pinhole: Pinhole | None = None  # of the camera itself, once it is known
        self._resampler: Resampler | None = None
        self._due = -math.inf
        name, self._capture = node.settings.camera, None
        if is_realsense(name):
            extras.require("realsense")
            from davis_hardware.realsense import Capture

            self._capture = capture = Capture(name.partition(":")[2])
            node.every(1 / DEPTH_RATE, lambda: self._forward(capture.take))
            return
        name = "/" + name.removeprefix("/")  # a relative name would be looked for under /davis
        try:
            validate_topic_name(name)
        except InvalidTopicNameException:
            raise DavisError(f"the camera {node.settings.camera!r} is neither {REALSENSE} nor a topic's name") from None
        self._info_topic = name.rpartition("/")[0] + "/camera_info"
        node.listen(replace(topics.CAMERA_INFO, name=self._info_topic), self._hear_info)
        node.listen(replace(topics.CAMERA_IMAGE, name=name), self._hear_image)

    @property
    def usb(self) -> str:
        """The version of the camera's USB link; empty where it is unknown."""
        return self._capture.usb if self._capture else ""

    def close(self) -> None:
        """Release the camera."""
        if self._capture:
            self._capture.close()

    def _hear_info(self, info: CameraInfo) -> None:
        self.pinhole = pinhole_of(info)

    def _hear_image(self, image: Image) -> None:
        if self._now() >= self._due:
            self._forward(lambda: self._unpack(image))

    def _unpack(self, image: Image) -> RawFrame:
        if self.pinhole is None:
            raise DavisError(f"nothing on {self._info_topic}")
        layout = (image.encoding, image.height, image.width, image.step, bool(image.is_bigendian))
        return RawFrame(self.pinhole, *unpack_image(memoryview(image.data), *layout))

    def _forward(self, take: Callable[[], RawFrame | None]) -> None:
        try:
            if (raw := take()) is None:
                return
            self.pinhole = raw.camera
            if self._resampler is None or self._resampler.camera != raw.camera:
                self._resampler = Resampler(raw.camera, DepthGeometry(), self._roll)
            metres = self._resampler(raw.pixels, raw.unit)
        except DavisError as error:
            self._on_fault(str(error))
        else:
            self._due = max(self._due + PERIOD, self._now() + PERIOD / 2)
            self._on_frame(metres)
