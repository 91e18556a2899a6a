"""Writes a rosbag2 MCAP recording that survives a kill or a power cut, without ever making its caller wait."""

import os
import shutil
import threading
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml
from mcap.writer import Writer

from davis_core.errors import DavisError
from davis_core.events import Event, Findings
from davis_eval.bag_reader import TYPES

SYNC_PERIOD = 0.4  # s; with the time that a sync takes, the most that a crash can lose
SYNCS_PER_FILE = 750  # five minutes; a file's index stays in memory until it is closed
MAX_BACKLOG = 64 << 20  # bytes held for a slow disk, about a minute; later messages are dropped
SLOW_BACKLOG = 4 << 20  # bytes, about 4 s
LOW_SPACE = 2 << 30  # bytes; about half an hour of recording
METADATA_VERSION = 5  # rosbag2's in Humble, which Jazzy reads too


@dataclass
class Span:
    """When some messages were recorded, and how many they are."""

    start: int = 0  # ns
    end: int = 0
    count: int = 0

    def add(self, time_ns: int) -> None:
        """Count one more."""
        self.start, self.end, self.count = self.start or time_ns, time_ns, self.count + 1

    def metadata(self) -> dict[str, object]:
        """Return it in rosbag2's words."""
        return {
            "starting_time": {"nanoseconds_since_epoch": self.start},
            "duration": {"nanoseconds": self.end - self.start},
            "message_count": self.count,
        }


class Bag:
    """The files of one recording. Every call may block on the disk."""

    def __init__(self, folder: Path, types: Mapping[str, str]) -> None:
        """Begin a recording of the topics that `types` maps to names such as `std_msgs/msg/String`."""
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise DavisError(f"{folder} is not empty, and a recording is never overwritten")
        self.folder, self._types = folder, types
        self._counts: Counter[str] = Counter()
        self._whole = Span()
        self._parts: dict[str, Span] = {}  # by file
        self._begin_file()

    def write(self, topic: str, time_ns: int, data: bytes) -> None:
        """Add a serialised message."""
        if self._syncs > SYNCS_PER_FILE:
            self.close()
            self._begin_file()
        self._writer.add_message(self._channels[topic], time_ns, data, time_ns)
        self._counts[topic] += 1
        self._whole.add(time_ns)
        self._part.add(time_ns)

    def sync(self) -> None:
        """Put everything written so far on the disk, and bring metadata.yaml up to date."""
        self._writer.flush()
        os.fdatasync(self._file)
        self._syncs += 1
        draft = self.folder / ".metadata.yaml"
        draft.write_text(yaml.dump({"rosbag2_bagfile_information": self._metadata()}, Dumper=yaml.CSafeDumper))
        draft.replace(self.folder / "metadata.yaml")

    def close(self) -> None:
        """Add the index and close the file."""
        with self._file:
            self._writer.finish()
            self.sync()

    def _begin_file(self) -> None:
        path = self.folder / f"{self.folder.name}_{len(self._parts)}.mcap"
        self._file = path.open("xb")
        self._part = self._parts[path.name] = Span()
        self._syncs: int = 0
        self._writer = Writer(self._file, chunk_size=4 << 20)
        self._writer.start(profile="ros2")
        schemas = {
            name: self._writer.register_schema(name, "ros2msg", TYPES.generate_msgdef(name, ros_version=2)[0].encode())
            for name in sorted(set(self._types.values()))
        }
        self._channels = {
            topic: self._writer.register_channel(topic, "cdr", schemas[name], {"offered_qos_profiles": ""})
            for topic, name in self._types.items()
        }
        self.sync()
        for name in (self.folder, self.folder.parent):  # or a power cut could leave the synced file without a name
            descriptor = os.open(name, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    def _metadata(self) -> dict[str, object]:
        topics = [
            {
                "topic_metadata": {
                    "name": name,
                    "type": kind,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": "",
                },
                "message_count": self._counts[name],
            }
            for name, kind in self._types.items()
        ]
        return self._whole.metadata() | {
            "version": METADATA_VERSION,
            "storage_identifier": "mcap",
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": list(self._parts),
            "files": [part.metadata() | {"path": name} for name, part in self._parts.items()],
            "topics_with_message_count": topics,
        }


class Spool:
    """Queues messages in memory for a thread that alone touches the disk."""

    def __init__(self, bag: Bag) -> None:
        """Take over an open bag."""
        self._bag = bag
        self._queue: deque[tuple[str, int, bytes]] = deque()
        self._queued = self._written = 0  # bytes; each has one writing thread
        self._dropped = 0
        self._free = LOW_SPACE
        self._failure: OSError | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="disk", daemon=True)
        self._thread.start()

    def put(self, topic: str, time_ns: int, data: bytes) -> None:
        """Queue a serialised message, or drop it if the disk is too far behind."""
        if self._failure or self._queued - self._written > MAX_BACKLOG:
            self._dropped += 1
        else:
            self._queued += len(data)
            self._queue.append((topic, time_ns, data))

    def findings(self) -> Findings:
        """Say what the operator should know about the recording."""
        findings = {Event.DISK_FILLING: f"{self._free / 1e9:.1f} GB are left"} if self._free < LOW_SPACE else {}
        if self._failure:
            findings[Event.RECORDING_FAILED] = f"it has stopped: {self._failure.strerror}"
        elif self._dropped:
            findings[Event.RECORDING_FAILED] = f"the disk was too slow for {self._dropped} messages"
        elif self._queued - self._written > SLOW_BACKLOG:
            findings[Event.RECORDING_FAILED] = "the disk is slow, so the newest seconds are only in memory"
        return findings

    def close(self) -> None:
        """Write what is queued and close the bag."""
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._closing.wait(SYNC_PERIOD):
                self._drain()
                self._bag.sync()
                self._free = shutil.disk_usage(self._bag.folder).free
            self._drain()
            self._bag.close()
        except OSError as error:
            self._failure = error
            self._queue.clear()

    def _drain(self) -> None:
        for _ in range(len(self._queue)):
            topic, time_ns, data = self._queue.popleft()
            self._bag.write(topic, time_ns, data)
            self._written += len(data)
