"""Unitree's messages as numpy records: the same bytes as the SDK's classes give, at a fraction of the cost."""

import array
import zlib
from typing import Any

import numpy as np
from unitree_sdk2py.idl.unitree_go.msg import dds_ as go
from unitree_sdk2py.idl.unitree_hg.msg import dds_ as hg

from davis_hardware.dds import Bus, Reader, Writer

SLOTS = 35
HEAD_SERVOS = 2
BATTERY = ("rt/lf/bmsstate", hg.BmsState_)

_CDR_HEADER = b"\x00\x01\x00\x00"  # plain CDR, little-endian
_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def crc(data: bytes) -> int:
    """Return Unitree's checksum of little-endian 32-bit words: CRC-32 with no reflection and no final XOR.

    zlib computes the reflected one, so the bits of each word are reversed going in and coming out.
    """
    words = array.array("I", data.translate(_REVERSED))
    words.byteswap()
    reflected = zlib.crc32(words) ^ 0xFFFFFFFF
    return int.from_bytes(reflected.to_bytes(4, "little").translate(_REVERSED), "big")


def _struct(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def _fill(record: np.ndarray) -> None:
    """Set every bit of every field, which leaves only the padding at zero."""
    for name in record.dtype.names or ():
        field = record[name]
        if field.dtype.names:
            _fill(field)
        else:
            field[...] = np.frombuffer(b"\xff" * field.itemsize, field.dtype)[0]


class Message:
    """A topic whose samples have a fixed size, and the record that mirrors them."""

    def __init__(self, topic: str, sdk_type: Any, dtype: np.dtype) -> None:
        self.topic, self.sdk_type, self.dtype = topic, sdk_type, dtype

    def reader(self, bus: Bus, keep: int = 1) -> Reader:
        """Subscribe to the newest samples."""
        return bus.reader(self.topic, self.sdk_type, keep)

    def writer(self, bus: Bus) -> Writer:
        """Advertise the topic."""
        return bus.writer(self.topic, self.sdk_type)


class BodyMessage(Message):
    """A checksummed message of the body. Its record is the C struct that the checksum covers.

    The struct and the serialised form differ in one place: C pads the first motor out to a word boundary, while CDR
    puts that motor's `mode` byte straight after the field before it.
    """

    def __init__(self, topic: str, sdk_type: Any, dtype: np.dtype) -> None:
        super().__init__(topic, sdk_type, dtype)
        self._motors = dtype.fields["motors"][1]  # type: ignore[index]
        _fill(fields := self.blank())
        self._fields = int.from_bytes(fields.tobytes(), "little")  # a mask that clears the padding

    def blank(self) -> np.ndarray:
        """Return a record of zeros, to fill and reuse."""
        return np.zeros((), self.dtype)

    def encode(self, record: np.ndarray) -> bytes:
        """Serialise a record with its checksum."""
        data, at = self._cleared(record.tobytes())[:-4], self._motors
        checksum = crc(data).to_bytes(4, "little")
        return b"".join((_CDR_HEADER, data[: at - 2], data[at : at + 2], data[at + 4 :], checksum))

    def decode(self, data: bytes) -> np.ndarray | None:
        """Return the record in a sample, which is read-only, or None if its size or checksum is wrong."""
        struct = self.struct(data)
        return None if struct is None else np.ndarray((), self.dtype, struct)

    def places(self) -> np.ndarray:
        """Return a record in which each 32-bit word holds its own index."""
        return np.ndarray((), self.dtype, np.arange(self.dtype.itemsize // 4, dtype="<u4").data)

    def struct(self, data: bytes) -> bytes | None:
        """Return the bytes of the record that `decode` would, with their padding cleared."""
        if len(data) != self.dtype.itemsize or data[:2] != _CDR_HEADER[:2]:
            return None
        at = len(_CDR_HEADER) + self._motors - 2
        struct = self._cleared(
            b"".join((data[len(_CDR_HEADER) : at], b"\0\0", data[at : at + 2], b"\0\0", data[at + 2 :]))
        )
        return struct if crc(struct[:-4]) == int.from_bytes(struct[-4:], "little") else None

    def _cleared(self, struct: bytes) -> bytes:
        return (int.from_bytes(struct, "little") & self._fields).to_bytes(len(struct), "little")


class HeadMessage(Message):
    """A sequence with one record for the yaw servo and one for the pitch servo. It has no checksum."""

    _PREFIX = _CDR_HEADER + HEAD_SERVOS.to_bytes(4, "little")

    def blank(self) -> np.ndarray:
        """Return the two records, zeroed, to fill and reuse."""
        return np.zeros(HEAD_SERVOS, self.dtype)

    def encode(self, records: np.ndarray) -> bytes:
        """Serialise both records."""
        return self._PREFIX + records.tobytes()

    def decode(self, data: bytes) -> np.ndarray | None:
        """Return the first two records of a sample, or None if it has fewer."""
        if len(data) < len(self._PREFIX) + HEAD_SERVOS * self.dtype.itemsize or data[:2] != _CDR_HEADER[:2]:
            return None
        return np.frombuffer(data, self.dtype, HEAD_SERVOS, len(self._PREFIX))


_COMMAND = {"mode": "u1", "q": "<f4", "dq": "<f4", "tau": "<f4", "kp": "<f4", "kd": "<f4"}
_STATE = {"mode": "u1", "q": "<f4", "dq": "<f4", "ddq": "<f4", "tau_est": "<f4"}
_TRAILER = {"reserve": "4<u4", "crc": "<u4"}
_IMU = _struct(quaternion="4<f4", gyroscope="3<f4", accelerometer="3<f4", rpy="3<f4", temperature="<i2")
_MOTOR_STATE = _struct(**_STATE, temperature="2<i2", vol="<f4", sensor="2<u4", motorstate="<u4", reserve="4<u4")

LOW_COMMAND = BodyMessage(
    "rt/lowcmd",
    hg.LowCmd_,
    _struct(mode_pr="u1", mode_machine="u1", motors=(_struct(**_COMMAND, reserve="<u4"), SLOTS), **_TRAILER),
)
LOW_STATE = BodyMessage(
    "rt/lowstate",
    hg.LowState_,
    _struct(
        version="2<u4",
        mode_pr="u1",
        mode_machine="u1",
        tick="<u4",
        imu_state=_IMU,
        motors=(_MOTOR_STATE, SLOTS),
        wireless_remote="40u1",
        **_TRAILER,
    ),
)
HEAD_COMMAND = HeadMessage("rt/g1_comp_servo/cmd", go.MotorCmds_, _struct(**_COMMAND, reserve="3<u4"))
HEAD_STATE = HeadMessage(
    "rt/g1_comp_servo/state",
    go.MotorStates_,
    _struct(**_STATE, q_raw="<f4", dq_raw="<f4", ddq_raw="<f4", temperature="u1", lost="<u4", reserve="2<u4"),
)
