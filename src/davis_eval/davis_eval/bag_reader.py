"""Streams messages out of a rosbag2 recording, MCAP or SQLite, whole or cut short. It needs no ROS."""

import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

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


class Entry(NamedTuple):
    """One recorded message, still serialised."""

    topic: str
    type: str
    time_ns: int  # of its arrival at the recorder
    data: bytes

    def decode(self) -> Any:
        """Return the message, with its numeric sequences as numpy arrays."""
        try:
            return TYPES.deserialize_cdr(self.data, self.type)
        except (SerdeError, KeyError, ValueError, IndexError, AssertionError, struct.error) as error:
            raise DavisError(f"a message on {self.topic} is not a valid, uncompressed {self.type}") from error


class BagReader:
    """A bag's folder, or one of its files."""

    def __init__(self, path: Path) -> None:
        """Find the bag's files."""
        if not path.exists():
            raise DavisError(f"{path} does not exist")
        self.path = path.parent if path.name == "metadata.yaml" else path
        files = list(self.path.iterdir()) if self.path.is_dir() else [self.path]
        self._mcaps = sorted((file for file in files if file.suffix == ".mcap"), key=lambda f: (len(f.name), f.name))
        if not self._mcaps and not any(file.suffix in (".db3", ".zstd") for file in files):
            raise DavisError(f"{path} is not a bag: name an .mcap or .db3 file, or the folder that holds it")
        self.damage: list[str] = []  # what could not be read; complete once `entries` is exhausted

    def entries(self, topics: Collection[str]) -> Iterator[Entry]:
        """Yield the messages of some topics in the order in which they were recorded."""
        self.damage = []
        for file in self._mcaps:
            yield from self._mcap_entries(file, topics)
        if not self._mcaps:
            yield from self._database_entries(topics)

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
                        yield from breakup_chunk(record, validate_crc=True)
                    intact = file.tell()
            except (McapError, ZstdError, ValueError, RuntimeError, struct.error) as error:
                if isinstance(error, InvalidMagic) and not intact:
                    raise DavisError(f"{path} is not an MCAP file") from error
                lost = path.stat().st_size - intact
                self.damage.append(f"{path.name} was cut short or damaged; its last {lost} bytes could not be read")

    def _database_entries(self, topics: Collection[str]) -> Iterator[Entry]:
        try:
            with Reader(self.path) as reader:
                if connections := [connection for connection in reader.connections if connection.topic in topics]:
                    for connection, time_ns, data in reader.messages(connections):
                        yield Entry(connection.topic, connection.msgtype, time_ns, data)
        except (ReaderError, apsw.Error) as error:
            raise DavisError(f"cannot read {self.path}: {error}") from error
