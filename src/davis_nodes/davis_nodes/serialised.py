"""Sends and receives frequent messages as bytes, since building a ROS message in Python costs more than sending it.

Each class has ROS serialise a message once, and then reuses what does not change.
"""

import struct
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image

from davis_core.link import Motion
from davis_core.messages import DepthFrame
from davis_nodes.packing import SECOND, pack_depth, unpack_depth

T = TypeVar("T")

BODY = 4  # bytes before a message's first field, from which its fields are aligned
_STAMP = struct.Struct("<iI")  # the first field of a message that has a header
UNSTAMPED = BODY + _STAMP.size  # bytes before the rest of such a message
SENDERS = 16  # whose last message a `Repeated` topic remembers


class Codec(Protocol[T]):
    """Turns a topic's values into serialised messages and back."""

    def dump(self, value: T, /) -> bytes:
        """Return the message, serialised."""

    def load(self, data: bytes, /) -> T:
        """Invert `dump`. The value may be shared, and must not be changed."""


class Repeated(Generic[T]):
    """The `Codec` of a heartbeat, most of whose messages are the one before over again."""

    def __init__(self, kind: Any, pack: Callable[[T], Any], unpack: Callable[[Any], T]) -> None:
        self._pack = pack
        self._load = lru_cache(SENDERS)(lambda data: unpack(deserialize_message(data, kind)))
        self._sent: tuple[T, bytes] | None = None

    def dump(self, value: T) -> bytes:
        """Return the message, serialised."""
        if self._sent is None or value != self._sent[0]:
            self._sent = value, serialize_message(self._pack(value))
        return self._sent[1]

    def load(self, data: bytes) -> T:
        """Invert `dump`."""
        return self._load(data)


class Frames:
    """The `Codec` of depth frames, which differ only in their stamps and pixels."""

    def __init__(self) -> None:
        self._prefixes: dict[tuple[int, ...], bytes] = {}  # what comes before the pixels, by shape

    def dump(self, frame: DepthFrame) -> bytes:
        """Return the image, serialised."""
        pixels, shape = frame.metres.astype("<f4", copy=False).tobytes(), frame.metres.shape
        if shape not in self._prefixes:
            self._prefixes[shape] = serialize_message(pack_depth(frame)).removesuffix(pixels)
        prefix = self._prefixes[shape]
        return b"".join((prefix[:BODY], _STAMP.pack(*divmod(frame.stamp, SECOND)), prefix[UNSTAMPED:], pixels))

    def load(self, data: bytes) -> DepthFrame:
        """Invert `dump`."""
        for shape, prefix in self._prefixes.items():
            if data.startswith(prefix[UNSTAMPED:], UNSTAMPED):
                seconds, nanoseconds = _STAMP.unpack_from(data, BODY)
                return DepthFrame(seconds * SECOND + nanoseconds, np.ndarray(shape, "<f4", data, len(prefix)))
        frame = unpack_depth(deserialize_message(data, Image))
        self._prefixes[frame.metres.shape] = data.removesuffix(frame.metres.tobytes())
        return frame


class MotionTemplate:
    """A message with a header, whose float64 fields are filled from a `Motion`."""

    def __init__(self, pack: Callable[[Motion, int], Any], joints: int) -> None:
        """Find where `pack` puts each number, by having it pack a motion in which no two are alike."""
        sizes = (joints, joints, joints, 4, 3, 3)
        marks = np.pi + np.arange(sum(sizes))
        self._data = bytearray(serialize_message(pack(Motion(0.0, *np.split(marks, np.cumsum(sizes)[:-1])), 0)))
        self._words = np.frombuffer(self._data, float, (len(self._data) - BODY) // marks.itemsize, BODY)
        self._places, self._sources = np.nonzero(self._words[:, None] == marks)

    def dump(self, motion: Motion, stamp: int) -> bytes:
        """Return what `pack` would, serialised."""
        numbers = (motion.q, motion.dq, motion.torque, motion.quaternion, motion.gyro, motion.acceleration)
        self._words[self._places] = np.concatenate(numbers)[self._sources]
        _STAMP.pack_into(self._data, BODY, *divmod(stamp, SECOND))
        return bytes(self._data)
