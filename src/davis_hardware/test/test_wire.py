"""The numpy records against the SDK's own classes and checksum."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from unitree_sdk2py.idl import default
from unitree_sdk2py.idl.unitree_go.msg import dds_ as go
from unitree_sdk2py.utils.crc import CRC

from davis_hardware import wire

BODY = [
    (wire.LOW_COMMAND, default.unitree_hg_msg_dds__LowCmd_, "motor_cmd"),
    (wire.LOW_STATE, default.unitree_hg_msg_dds__LowState_, "motor_state"),
]
seeds = st.integers(0, 2**32 - 1)


def randomise(record, message, rng, motors=""):
    """Give every field of a record and of the SDK's message the same random value."""
    for name in record.dtype.names:
        field = record[name]
        if name == "motors":
            for slot, motor in enumerate(getattr(message, motors)):
                randomise(field[slot, ...], motor, rng)
        elif field.dtype.names:
            randomise(field, getattr(message, name), rng)
        else:
            if field.dtype.kind == "f":
                field[...] = rng.normal(size=field.shape) * 10.0 ** rng.integers(-20, 20)
            else:
                field[...] = rng.integers(np.iinfo(field.dtype).min, np.iinfo(field.dtype).max, field.shape)
            assert hasattr(message, name)
            setattr(message, name, field.tolist())


def bit_by_bit(words):
    value = 0xFFFFFFFF
    for word in words:
        value ^= word
        for _ in range(32):
            value = (value << 1 ^ (0x04C11DB7 if value >> 31 else 0)) & 0xFFFFFFFF
    return value


@pytest.mark.parametrize(("ours", "theirs", "motors"), BODY)
@settings(derandomize=True, deadline=None, max_examples=40)
@given(seed=seeds)
def test_body_messages_have_the_sdks_bytes(ours, theirs, motors, seed):
    record, message = ours.blank(), theirs()
    randomise(record, message, np.random.default_rng(seed), motors)
    record["crc"] = message.crc = CRC().Crc(message)
    assert ours.encode(record) == message.serialize()
    assert ours.decode(message.serialize()) == record


@settings(derandomize=True, deadline=None, max_examples=40)
@given(seed=seeds)
def test_head_messages_have_the_sdks_bytes(seed):
    for ours, sequence, entry in (
        (wire.HEAD_COMMAND, go.MotorCmds_, default.unitree_go_msg_dds__MotorCmd_),
        (wire.HEAD_STATE, go.MotorStates_, default.unitree_go_msg_dds__MotorState_),
    ):
        records, entries = ours.blank(), [entry(), entry()]
        for index in range(2):
            randomise(records[index, ...], entries[index], np.random.default_rng([seed, index]))
        assert ours.encode(records) == sequence(entries).serialize()
        assert np.array_equal(ours.decode(sequence(entries).serialize()), records)
        assert ours.decode(sequence(entries[:1]).serialize()) is None


@settings(derandomize=True, deadline=None)
@given(st.lists(seeds, max_size=20))
def test_the_checksum_follows_its_definition(words):
    assert wire.crc(np.array(words, "<u4").tobytes()) == bit_by_bit(words)


@pytest.mark.parametrize(("machine", "expected"), [(0, 0xFE172F9F), (4, 0xDEBB8241)])
def test_known_checksums(machine, expected):
    record = wire.LOW_COMMAND.blank()
    record["mode_machine"] = machine
    assert wire.LOW_COMMAND.decode(wire.LOW_COMMAND.encode(record))["crc"] == expected


def test_f02_the_sdks_crc_libraries_are_never_loaded():
    program = "import sys, davis_hardware.unitree; sys.exit('unitree_sdk2py.utils.crc' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_f02_f03_a_reused_record_with_dirty_padding_has_the_sdks_checksum():
    rng, message = np.random.default_rng(0), default.unitree_hg_msg_dds__LowCmd_()
    record = np.ndarray((), wire.LOW_COMMAND.dtype, bytearray(rng.bytes(wire.LOW_COMMAND.dtype.itemsize)))
    randomise(record, message, rng, "motor_cmd")
    for _ in range(1000):
        slot = rng.integers(wire.SLOTS)
        record["motors"]["q"][slot] = message.motor_cmd[slot].q = float(np.float32(rng.normal()))
        assert int.from_bytes(wire.LOW_COMMAND.encode(record)[-4:], "little") == CRC().Crc(message)


def test_any_flipped_bit_is_refused_or_is_padding():
    record = wire.LOW_STATE.blank()
    sound = wire.LOW_STATE.encode(record)
    clean, refused = wire.LOW_STATE.decode(sound), 0
    for at in range(len(sound)):
        decoded = wire.LOW_STATE.decode(sound[:at] + bytes([sound[at] ^ 0x10]) + sound[at + 1 :])
        assert decoded is None or decoded == clean
        refused += decoded is None
    assert refused > 0.9 * len(sound)
    assert wire.LOW_STATE.decode(sound[:-4]) is None
