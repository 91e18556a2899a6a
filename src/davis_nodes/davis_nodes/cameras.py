"""Turns the camera that a run's settings name into frames of the policy's geometry and rate."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.validate_topic_name import validate_topic_name
from sensor_msgs.msg import CameraInfo, Image

from davis_core import extras
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.resample import Pinhole, RawFrame, Resampler, unpack_image
from davis_nodes import topics
from davis_nodes.host import Node
from davis_nodes.serialised import UNSTAMPED

REALSENSE = "realsense"
PERIOD = 0.99 / DEPTH_RATE  # s; a little short, so that a camera at just that rate loses no frame
MATCH_PERIOD = 0.5  # s between looks at what a topic's driver offers
_RELIABLE = QoSProfile(depth=1)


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
        self._node, self._roll, self._on_frame, self._on_fault = node, roll, on_frame, on_fault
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
        self._info_topic, self._info = name.rpartition("/")[0] + "/camera_info", b""
        info = node.create_subscription(CameraInfo, self._info_topic, self._hear_info, topics.CAMERA_INFO.qos, raw=True)
        self._read_info = node.host.executor.poller(info)
        self._images = node.create_subscription(Image, name, self._hear_image, topics.NEWEST)
        node.every(MATCH_PERIOD, self._match_driver)
        node.every(MATCH_PERIOD, self._read_info)  # even if no image comes

    @property
    def usb(self) -> str:
        """The version of the camera's USB link; empty where it is unknown."""
        return self._capture.usb if self._capture else ""

    def close(self) -> None:
        """Release the camera."""
        if self._capture:
            self._capture.close()

    def _match_driver(self) -> None:
        """Listen reliably to a driver that allows it: at best effort, Fast DDS loses most full-size images."""
        node, name = self._node, self._images.topic_name
        offers = {driver.qos_profile.reliability for driver in node.get_publishers_info_by_topic(name)}
        wanted = _RELIABLE if offers == {ReliabilityPolicy.RELIABLE} else topics.NEWEST
        if offers and wanted.reliability != self._images.qos_profile.reliability:
            node.destroy_subscription(self._images)
            self._images = node.create_subscription(Image, name, self._hear_image, wanted)

    def _hear_info(self, data: bytes) -> None:
        """A driver repeats its intrinsics with every frame, under a new stamp."""
        self._node.host.deliveries += 1
        if data[UNSTAMPED:] != self._info:
            self._info, self.pinhole = data[UNSTAMPED:], pinhole_of(deserialize_message(data, CameraInfo))

    def _hear_image(self, image: Image) -> None:
        self._node.host.deliveries += 1
        if self._node.now() >= self._due:
            self._forward(lambda: self._unpack(image))

    def _unpack(self, image: Image) -> RawFrame:
        self._read_info()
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
            self._due = max(self._due + PERIOD, self._node.now() + PERIOD / 2)
            self._on_frame(metres)
