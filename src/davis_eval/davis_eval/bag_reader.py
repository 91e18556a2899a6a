"""Streams messages out of a rosbag2 recording, MCAP or SQLite, whole or cut short. It needs no ROS."""

import struct
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import apsw
from mcap.exceptions import InvalidMagic, McapError
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags.rosbag2 import Reader, ReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from zstandard import ZstdError

from davis_core.errors import DavisError

TYPES = get_typestore(Stores.ROS2_JAZZY)  # the messages that we record are the same in Humble
MAX_CHUNK = 256 << 20  # bytes
STORAGE = (".mcap", ".db3", ".zstd")
T = TypeVar("T")

_UNREADABLE = (McapError, ZstdError, ValueError, RuntimeError, struct.error)
_UNDECODABLE = (SerdeError, LookupError, AttributeError, TypeError, ValueError, OverflowError, struct.error)


class Entry(NamedTuple):
    """One recorded message, still serialised."""

    topic: str
    type: str
    time_ns: int  # of its arrival at the recorder
    data: bytes

    def decode(self, unpack: Callable[[Any], T]) -> T:
        """Return the value that a topic's `unpack` finds in the message."""
        try:
            return unpack(TYPES.deserialize_cdr(self.data, self.type))
        except (*_UNDECODABLE, AssertionError) as error:
            raise DavisError(
                f"a message on {self.topic} is compressed on its own, or is not one of this release ({error!r})"
            ) from error


def find_bags(path: Path) -> list[Path]:
    """Return the bags inside a folder of runs, oldest first, or else the path itself."""
    if path.is_dir() and not _files(path):
        inner = {folder: files for folder in path.iterdir() if folder.is_dir() and (files := _files(folder))}
        return sorted(inner, key=lambda folder: (inner[folder][0].stat().st_mtime, folder.name)) or [path]
    return [path]


def _files(path: Path) -> list[Path]:
    """Return a bag's files in the order of their numbers."""
    files = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.suffix.lower() in STORAGE]
    return sorted(files, key=lambda file: (len(file.name), file.name))


class BagReader:
    """A bag's folder, or one of its files."""

    def __init__(self, path: Path) -> None:
        """Find the bag's files."""
        if not path.exists():
            raise DavisError(f"{path} does not exist")
        self.path = path.parent if path.name == "metadata.yaml" else path
        self._files = _files(self.path)
        if not self._files:
            raise DavisError(f"{path} is not a bag: name an .mcap or .db3 file, or the folder that holds it")
        self.damage: list[str] = []  # what could not be read; complete once `entries` is exhausted

    def entries(self, topics: Collection[str]) -> Iterator[Entry]:
        """Yield the messages of some topics in the order in which they were recorded."""
        self.damage = []
        if self._files[0].suffix == ".zstd":  # only the folder's metadata says what is inside
            yield from _library_entries(self._files[0].parent, topics)
            return
        for file in self._files:
            yield from (self._mcap_entries if file.suffix.lower() == ".mcap" else _library_entries)(file, topics)

    def _mcap_entries(self, path: Path, topics: Collection[str]) -> Iterator[Entry]:
        schemas: dict[int, str] = {}
        channels: dict[int, tuple[str, str]] = {}
        for record in self._records(path):
            if isinstance(record, Message):
                if channel := channels.get(record.channel_id):
                    yield Entry(*channel, record.log_time, record.data)
            elif isinstance(record, Schema):
                schemas[record.id] = record.name
            elif isinstance(record, Channel) and record.topic in topics:
                channels[record.id] = record.topic, schemas.get(record.schema_id, "unknown type")

    def _records(self, path: Path) -> Iterator[McapRecord]:
        """Read from the front, since a recording that was killed has no index."""
        with path.open("rb") as file:
            intact = 0
            try:
                for record in StreamReader(file, emit_chunks=True, record_size_limit=MAX_CHUNK).records:
                    if not isinstance(record, Chunk):
                        yield record
                    elif record.uncompressed_size > MAX_CHUNK:
                        raise DavisError(f"{path} holds a chunk over the limit of {MAX_CHUNK >> 20} MiB")
                    else:
                        yield from self._unpacked(record, f"{path.name} is damaged near byte {intact}")
                    intact = file.tell()
            except _UNREADABLE as error:
                if isinstance(error, InvalidMagic) and not intact:
                    raise DavisError(f"{path} is not an MCAP file") from error
                lost = path.stat().st_size - intact
                rest = f"its last {lost} bytes cannot be read" if lost else "all that reached the disk was read"
                self.damage.append(f"{path.name} was cut short, as by a kill or a power cut; {rest}")

    def _unpacked(self, chunk: Chunk, place: str) -> list[McapRecord]:
        try:
            return breakup_chunk(chunk, validate_crc=True)
        except _UNREADABLE:
            self.damage.append(f"{place}; {(chunk.message_end_time - chunk.message_start_time) / 1e9:.1f} s are lost")
            return []


def _library_entries(path: Path, topics: Collection[str]) -> Iterator[Entry]:
    try:
        with Reader(path) as reader:
            if connections := [connection for connection in reader.connections if connection.topic in topics]:
                for connection, time_ns, data in reader.messages(connections):
                    yield Entry(connection.topic, connection.msgtype, time_ns, data)
    except (ReaderError, apsw.Error) as error:
        raise DavisError(f"cannot read {path}: {error}") from error
