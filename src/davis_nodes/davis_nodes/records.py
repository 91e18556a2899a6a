"""Carries a dataclass of numbers and arrays as a Float64MultiArray, whose layout names each field.

The layout hardly ever changes, so the chain sends and receives bytes: a remembered prefix, and then the numbers.
"""

import dataclasses
from typing import Any, Generic, TypeVar

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, MultiArrayLayout

from davis_nodes.packing import SECOND

T = TypeVar("T")
Sizes = tuple[int, ...]
WORD = 8  # bytes of a float64


class Record(Generic[T]):
    """The conversions of one dataclass. Its fields lie end to end; a stamp takes seconds and nanoseconds."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind
        self._types: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(kind)}
        self._prefixes: dict[Sizes, bytes] = {}
        self._prefix, self._length = b"", -1  # of the last message received
        self._sizes: Sizes = ()

    def pack(self, record: T) -> Float64MultiArray:
        """Return the message."""
        return self._message(*self._flatten(record))

    def unpack(self, message: Any) -> T:
        """Invert `pack`."""
        return self._build(self._checked(message), np.asarray(message.data))

    def dump(self, record: T) -> bytes:
        """Return the message, serialised."""
        sizes, numbers = self._flatten(record)
        if sizes not in self._prefixes:
            self._prefixes[sizes] = serialize_message(self._message(sizes, numbers))[: -numbers.nbytes]
        return self._prefixes[sizes] + numbers.tobytes()

    def load(self, data: bytes) -> T:
        """Invert `dump`. The arrays are read-only."""
        if len(data) != self._length or not data.startswith(self._prefix):
            sizes = self._checked(deserialize_message(data, Float64MultiArray))
            self._prefix, self._sizes, self._length = data[: -WORD * sum(sizes)], sizes, len(data)
        return self._build(self._sizes, np.frombuffer(data[len(self._prefix) :]))

    def _flatten(self, record: T) -> tuple[Sizes, np.ndarray]:
        parts = [
            value if isinstance(value, np.ndarray) else divmod(value, SECOND) if name.endswith("stamp") else (value,)
            for name, value in vars(record).items()
        ]
        return tuple(map(len, parts)), np.concatenate(parts, dtype=np.float64)

    def _message(self, sizes: Sizes, numbers: np.ndarray) -> Float64MultiArray:
        parts = [MultiArrayDimension(label=name, size=size) for name, size in zip(self._types, sizes, strict=True)]
        return Float64MultiArray(layout=MultiArrayLayout(dim=parts), data=numbers.tolist())

    def _checked(self, message: Any) -> Sizes:
        names, sizes = [part.label for part in message.layout.dim], tuple(part.size for part in message.layout.dim)
        if names != list(self._types) or sum(sizes) != len(message.data):
            raise ValueError(f"{names} in {len(message.data)} numbers is not the layout of {self._kind.__name__}")
        return sizes

    def _build(self, sizes: Sizes, numbers: np.ndarray) -> T:
        start, values = 0, []
        for (name, kind), size in zip(self._types.items(), sizes, strict=True):
            if kind is np.ndarray:
                values.append(numbers[start : start + size])
            elif name.endswith("stamp"):
                values.append(int(numbers[start]) * SECOND + int(numbers[start + 1]))
            else:
                values.append(kind(numbers.item(start)))
            start += size
        return self._kind(*values)
