"""Conversions between the core's values and standard ROS messages.

Unpacking reads attributes only, so it also accepts the messages that a bag reader decodes.
"""

import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from sensor_msgs.msg import Image, Joy
from std_msgs.msg import Header

from davis_core.events import Event, Findings, Reaction, State
from davis_core.joy import read_joy, write_joy
from davis_core.messages import DepthFrame, Report, Status
from davis_core.pad import Pad

SECOND = 1_000_000_000  # ns
DEPTH_FRAME_ID = "camera_depth_optical_frame"
STATE_ROW, VITALS_ROW = "davis: state", "davis: vitals"  # the names of the two entries on /diagnostics


def header(stamp: int, frame_id: str = "") -> Header:
    """Return the header for a stamp in nanoseconds."""
    return Header(stamp=Time(sec=stamp // SECOND, nanosec=stamp % SECOND), frame_id=frame_id)


def stamp_of(message: Any) -> int:
    """Return a message's header stamp in nanoseconds."""
    return int(message.header.stamp.sec) * SECOND + int(message.header.stamp.nanosec)


def pack_depth(frame: DepthFrame) -> Image:
    """Return a 32FC1 image in metres."""
    height, width = frame.metres.shape
    image = Image(header=header(frame.stamp, DEPTH_FRAME_ID), height=height, width=width, encoding="32FC1")
    image.step, image.data = 4 * width, array.array("B", frame.metres.astype("<f4", copy=False).tobytes())
    return image


def unpack_depth(image: Any) -> DepthFrame:
    """Invert `pack_depth`."""
    return DepthFrame(stamp_of(image), np.frombuffer(image.data, "<f4").reshape(image.height, image.width))


def pack_pad(pad: Pad) -> Joy:
    """Return the message that `game_controller_node` would send."""
    axes, buttons = write_joy(pad)
    return Joy(axes=axes, buttons=buttons)


def unpack_pad(joy: Any) -> Pad:
    """Read a message of any known layout."""
    return read_joy(joy.axes, joy.buttons)


def level(findings: Findings) -> bytes:
    """Return the diagnostic level of the gravest event."""
    if not findings:
        return bytes(DiagnosticStatus.OK)
    stopping = max(event.reaction for event in findings) >= Reaction.SOFT_STOP
    return bytes(DiagnosticStatus.ERROR if stopping else DiagnosticStatus.WARN)


def _values(prefix: str, findings: Findings) -> list[KeyValue]:
    return [KeyValue(key=prefix + event.name.lower(), value=detail) for event, detail in findings.items()]


def _findings(prefix: str, message: Any) -> Findings:
    return {Event[v.key.removeprefix(prefix).upper()]: v.value for v in message.values if v.key.startswith(prefix)}


def pack_report(report: Report) -> DiagnosticStatus:
    """Return a status named after the node, with one value per event."""
    return DiagnosticStatus(name=report.node, level=level(report.findings), values=_values("", report.findings))


def unpack_report(message: Any) -> Report:
    """Invert `pack_report`."""
    return Report(message.name, _findings("", message))


def pack_status(status: Status) -> DiagnosticStatus:
    """Return a status whose message is the state's name."""
    plain = [KeyValue(key=k, value=str(getattr(status, k))) for k in ("skill", "blocked", "supported")]
    return DiagnosticStatus(
        name=STATE_ROW,
        level=level(status.stops | status.findings),
        message=status.state.name.lower(),
        values=plain + _values("stop/", status.stops) + _values("event/", status.findings),
    )


def pack_vitals(figures: dict[str, str]) -> DiagnosticStatus:
    """Return a status with one value per figure."""
    return DiagnosticStatus(name=VITALS_ROW, values=[KeyValue(key=k, value=v) for k, v in figures.items()])


def unpack_status(message: Any) -> Status:
    """Invert `pack_status`."""
    plain = {value.key: value.value for value in message.values}
    return Status(
        State[message.message.upper()],
        plain["skill"],
        _findings("stop/", message),
        _findings("event/", message),
        plain["blocked"],
        plain["supported"] == "True",
    )
