"""The files of a recording: whole, cut short and damaged, and on a bad disk."""

import errno
import subprocess
import sys
import threading

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.rosbag2 import Reader

from davis_core.errors import DavisError
from davis_core.events import Event
from davis_eval import bag_writer
from davis_eval.bag_path import new_bag_path
from davis_eval.bag_reader import TYPES, BagReader
from davis_eval.bag_writer import Bag, Spool

STRING = "std_msgs/msg/String"
TOPICS = {"/count": STRING}


def text(value):
    return bytes(TYPES.serialize_cdr(TYPES.types[STRING](str(value)), STRING))


def numbers(reader):
    return [entry.decode(lambda message: int(message.data)) for entry in reader.entries(TOPICS)]


@pytest.fixture
def synced(tmp_path):
    """A bag of ten syncs of ten messages: its file, and the file's size after each."""
    bag, sizes = Bag(tmp_path / "bag", TOPICS), []
    (file,) = bag.folder.glob("*.mcap")
    for number in range(100):
        bag.write("/count", 10**9 + number * 10**7, text(number))
        if number % 10 == 9:
            bag.sync()
            sizes.append(file.stat().st_size)
    bag.close()
    return file, sizes


def test_other_readers_of_rosbag2_and_mcap_open_a_bag(synced):
    file, _ = synced
    with Reader(file.parent) as reader:
        assert (reader.message_count, reader.start_time) == (100, 10**9)
        assert [data for _, _, data in reader.messages()] == [text(number) for number in range(100)]
    with file.open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        *_, (schema, channel, _) = reader.iter_messages()
    assert (schema.name, schema.encoding, channel.message_encoding) == (STRING, "ros2msg", "cdr")


def test_a_long_recording_is_split_into_files_and_read_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "SYNCS_PER_FILE", 2)
    bag = Bag(tmp_path / "bag", TOPICS)
    for number in range(24):
        bag.write("/count", 10**9 + number, text(number))
        bag.sync()
    bag.close()
    assert len(list(bag.folder.glob("*.mcap"))) == 12
    with Reader(bag.folder) as reader:
        assert [data for _, _, data in reader.messages()] == [text(number) for number in range(24)]
    (bag.folder / "bag_12.mcap").touch()  # killed as the next file was begun
    assert numbers(BagReader(bag.folder)) == list(range(24))


@pytest.mark.parametrize("tail", [b"", bytes(4096)], ids=["cut", "zero-filled"])
def test_a_power_cut_anywhere_keeps_all_that_was_synced(synced, tail):
    file, sizes = synced
    whole = file.read_bytes()
    (file.parent / "metadata.yaml").write_bytes(b"")
    for end in np.random.default_rng(0).integers(sizes[0], sizes[-1], 60):
        file.write_bytes(whole[:end] + tail)
        reader = BagReader(file.parent)
        found = numbers(reader)
        assert found == list(range(len(found)))
        assert len(found) >= 10 * sum(size <= end for size in sizes)
        assert "cut short" in reader.damage[-1]


def test_damage_in_the_middle_costs_only_its_chunk(synced):
    file, sizes = synced
    data = bytearray(file.read_bytes())
    data[sizes[3] + 100] ^= 0xFF
    file.write_bytes(data)
    reader = BagReader(file)
    assert numbers(reader) == [*range(40), *range(50, 100)]
    assert "0.1 s are lost" in reader.damage[0]


def test_a_killed_writer_leaves_a_bag_that_needs_no_repair(tmp_path):
    program = f"""
import pathlib, signal, time
from davis_eval.bag_writer import Bag, Spool
class Telling(Bag):
    def sync(self):
        super().sync()
        print(self._counts.total(), flush=True)
spool = Spool(Telling(pathlib.Path({str(tmp_path)!r}), {TOPICS}))
while True:
    spool.put("/count", time.time_ns(), {text(7)})
    time.sleep(0.01)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as writer:
        synced = next(count for count in map(int, writer.stdout) if count)
        writer.kill()
    assert len(numbers(BagReader(tmp_path))) >= synced


def test_a_bag_is_never_overwritten(synced, tmp_path):
    file, _ = synced
    with pytest.raises(DavisError, match="never overwritten"):
        Bag(file.parent, TOPICS)
    assert len(numbers(BagReader(file))) == 100
    assert len({new_bag_path(tmp_path, "penalty") for _ in range(20)}) == 20
    with pytest.raises(DavisError, match="cannot record in"):
        new_bag_path(file, "penalty")


class StuckBag(Bag):
    def __init__(self, folder):
        super().__init__(folder, TOPICS)
        self.free = threading.Event()

    def write(self, *message):
        assert self.free.wait(60)
        super().write(*message)


def test_a_stuck_disk_never_holds_up_the_caller_who_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "SLOW_BACKLOG", 100)
    monkeypatch.setattr(bag_writer, "MAX_BACKLOG", 1000)
    bag = StuckBag(tmp_path)
    spool = Spool(bag)
    for number in range(50):
        spool.put("/count", 1, text(number))
    assert "only in memory" in spool.findings()[Event.RECORDING_FAILED]
    for number in range(50, 500):
        spool.put("/count", 1, text(number))
    bag.free.set()
    spool.close()
    kept = numbers(BagReader(tmp_path))
    assert kept == list(range(len(kept)))
    assert f"too slow for {500 - len(kept)} messages" in spool.findings()[Event.RECORDING_FAILED]


def test_a_full_disk_stops_the_recording_and_says_so(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    bag = Bag(tmp_path, TOPICS)
    bag.write("/count", 1, text(1))
    bag.sync()
    monkeypatch.setattr(bag_writer.os, "fdatasync", full)
    spool = Spool(bag)
    spool.close()
    spool.put("/count", 2, text(2))
    assert "No space left" in spool.findings()[Event.RECORDING_FAILED]
    assert numbers(BagReader(tmp_path)) == [1]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.mcap", b"plain text, and long enough", "not an MCAP file"),
        ("a.db3", b"plain text, and long enough", "cannot read"),
        ("a.bag", b"#ROSBAG V2.0", "not a bag"),
    ],
)
def test_a_file_of_another_kind_is_refused(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DavisError, match=reason):
        numbers(BagReader(tmp_path / name))
