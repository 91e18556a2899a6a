"""Carries a dataclass of numbers and arrays as a Float64MultiArray, whose layout names each field.

The layout hardly ever changes, so the chain sends and receives bytes: a remembered prefix, and then the numbers.
"""

import dataclasses
import itertools
import struct
from collections.abc import Callable
from operator import itemgetter
from typing import Any, Generic, TypeVar

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, MultiArrayLayout

from davis_nodes.packing import SECOND

T = TypeVar("T")
Sizes = tuple[int, ...]
Reader = Callable[[np.ndarray], Any]  # takes one field out of a message's numbers
WORD = 8  # bytes of a float64


class Record(Generic[T]):
    """The conversions of one dataclass. Its fields lie end to end; a stamp takes seconds and nanoseconds."""

    def __init__(self, kind: Any) -> None:
        self._kind: Callable[..., T] = kind
        self._types: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(kind)}
        self._writers = [_writer(*field) for field in self._types.items()]
        self._prefixes: dict[Sizes, bytes] = {}
        self._prefix, self._length = b"", -1  # of the last message received
        self._readers: list[Reader] = []

    def pack(self, record: T) -> Float64MultiArray:
        """Return the message."""
        return self._message(*self._flatten(record))

    def unpack(self, message: Any) -> T:
        """Invert `pack`."""
        numbers = np.asarray(message.data)
        return self._kind(*[read(numbers) for read in self._plan(self._checked(message))])

    def dump(self, record: T) -> bytes:
        """Return the message, serialised."""
        sizes, numbers = self._flatten(record)
        if sizes not in self._prefixes:
            self._prefixes[sizes] = serialize_message(self._message(sizes, numbers))[: -len(numbers)]
        return self._prefixes[sizes] + numbers

    def load(self, data: bytes) -> T:
        """Invert `dump`. The arrays are read-only."""
        if len(data) != self._length or not data.startswith(self._prefix):
            sizes = self._checked(deserialize_message(data, Float64MultiArray))
            self._prefix, self._readers, self._length = data[: -WORD * sum(sizes)], self._plan(sizes), len(data)
        numbers = np.frombuffer(data[len(self._prefix) :])
        return self._kind(*[read(numbers) for read in self._readers])

    def _flatten(self, record: T) -> tuple[Sizes, bytes]:
        parts, sizes = [], []
        for write, value in zip(self._writers, vars(record).values(), strict=True):
            parts.append(part := write(value))
            sizes.append(len(part) // WORD)
        return tuple(sizes), b"".join(parts)

    def _message(self, sizes: Sizes, numbers: bytes) -> Float64MultiArray:
        parts = [MultiArrayDimension(label=name, size=size) for name, size in zip(self._types, sizes, strict=True)]
        return Float64MultiArray(layout=MultiArrayLayout(dim=parts), data=np.frombuffer(numbers).tolist())

    def _checked(self, message: Any) -> Sizes:
        names, sizes = [part.label for part in message.layout.dim], [part.size for part in message.layout.dim]
        if names != list(self._types) or sum(sizes) != len(message.data):
            raise ValueError(f"{names} in {len(message.data)} numbers is not the layout of {self._kind.__name__}")
        return tuple(sizes)

    def _plan(self, sizes: Sizes) -> list[Reader]:
        spans = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        return [_reader(*field, *span) for field, span in zip(self._types.items(), spans, strict=True)]


def _writer(name: str, kind: Any) -> Callable[[Any], bytes]:
    if kind is np.ndarray:
        return lambda values: values.astype(float, copy=False).tobytes()
    if name.endswith("stamp"):
        return lambda stamp: struct.pack("2d", *divmod(stamp, SECOND))
    return struct.Struct("d").pack


def _reader(name: str, kind: Any, start: int, end: int) -> Reader:
    if kind is np.ndarray:
        return itemgetter(slice(start, end))
    if name.endswith("stamp"):
        return lambda numbers: int(numbers.item(start)) * SECOND + int(numbers.item(start + 1))
    return lambda numbers: kind(numbers.item(start))
