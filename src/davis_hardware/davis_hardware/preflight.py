"""The pre-flight checks of the computer and the camera. Each gives rows, and a failed row names its remedy."""

import fcntl
import ipaddress
import os
import shutil
import socket
import struct
import timeit
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from davis_core.depth import DEPTH_RATE
from davis_core.depth_checks import DepthChecks
from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.messages import BEAT
from davis_core.model import load_model
from davis_core.resample import Pinhole
from davis_core.robot import Robot
from davis_core.safety import Safety
from davis_hardware.station import PATIENCE, Station

ROBOT_NETWORK = ipaddress.ip_network("192.168.123.0/24")
LISTEN = 1.0  # s over which a rate is measured
LEAST_DEPTH_RATE = 2 / 3 * DEPTH_RATE  # Hz
INFERENCE_BUDGET = BEAT / 2  # s for the encoder and the actor together; the rest of the chain needs the other half
TIMED_RUNS = 40
_SIOCGIFADDR = 0x8915
_BLIND_REMEDIES = {
    Event.DEPTH_STALE: "check the camera's cable",
    Event.DEPTH_EMPTY: "uncover the lens, and point it at the floor",
    Event.DEPTH_FROZEN: "restart the camera or its driver",
}


class Verdict(Enum):
    """How a check came out. Only a failure must be put right before the next step."""

    OK = "ok"
    WARNING = "warn"
    FAILED = "FAIL"


class Row(NamedTuple):
    """One check's result."""

    name: str
    verdict: Verdict
    text: str

    @classmethod
    def of(cls, name: str, passed: object, text: str, remedy: str, otherwise: Verdict = Verdict.FAILED) -> "Row":
        """Return a row that gives what was measured, and adds the remedy unless it passed."""
        return cls(name, Verdict.OK, text) if passed else cls(name, otherwise, f"{text}: {remedy}")

    def __str__(self) -> str:
        return f"{self.verdict.value:4}  {self.name:12}  {self.text}"


def addresses() -> dict[str, ipaddress.IPv4Address | None]:
    """Return each of this computer's network interfaces with its address."""
    found: dict[str, ipaddress.IPv4Address | None] = {}
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            try:
                answer = fcntl.ioctl(handle, _SIOCGIFADDR, struct.pack("40s", name.encode()))
                found[name] = ipaddress.IPv4Address(answer[20:24])
            except OSError:
                found[name] = None
    return found


def interface_row(name: str, known: Mapping[str, ipaddress.IPv4Address | None]) -> Row:
    """Check that the named interface can lead to the robot. A simulated robot is on loopback."""
    wired = [other for other, address in known.items() if address and address in ROBOT_NETWORK]
    remedy = (
        f"use interface:={wired[0]}" if wired else f"give the robot's cable an address such as {ROBOT_NETWORK[99]}/24"
    )
    if name not in known:
        text = f"there is no {name!r}" if name else "none is named with interface:=NAME"
        return Row.of("interface", False, f"{text} (this computer has {', '.join(known)})", remedy)
    if (address := known[name]) is None:
        return Row.of("interface", False, f"{name} has no address", remedy)
    if address.is_loopback or name in wired:
        return Row("interface", Verdict.OK, f"{name} at {address}")
    return Row.of("interface", False, f"{name} at {address} is not on {ROBOT_NETWORK}", remedy, Verdict.WARNING)


def camera_row(station: Station, name: str, safety: Safety) -> Row:
    """Check that usable frames come at the policy's rate."""
    if not station.wait(PATIENCE, lambda: station.frames):
        silent = f"no image comes from {name}: start its driver on this ROS domain, or name another with camera:="
        return Row("camera", Verdict.FAILED, station.camera_fault or silent)
    checks, count, valid = DepthChecks(safety), 0, 0.0

    def take() -> None:
        nonlocal count, valid
        while station.frames:
            checks.see(frame := station.frames.pop(0), station.now())
            count, valid = count + 1, float(np.mean(frame > 0))

    take()
    count = 0
    station.wait(LISTEN, take)
    for event in checks.check(station.now()):
        return Row.of("camera", False, event.text, _BLIND_REMEDIES[event])
    text = f"{name} gives {count / LISTEN:.0f} Hz, with data in {valid:.0%} of the image"
    return Row.of("camera", count >= LEAST_DEPTH_RATE * LISTEN, text, f"run it at {DEPTH_RATE:.0f} Hz or more")


def lens_rows(camera: Pinhole | None, usb: str) -> Iterator[Row]:
    """Give the camera's mode, and check its USB link where that is known."""
    if camera and camera.fx > 0:
        yield Row(
            "depth mode", Verdict.OK, f"{camera.width}x{camera.height}, {camera.degrees_across:.0f} degrees across"
        )
    if usb:
        yield Row.of("USB", usb >= "3", f"USB {usb}", "the 848x480 mode needs a USB 3 port and cable")


def model_rows(folders: Mapping[str, Path], robot: Robot, provider: str) -> Iterator[Row]:
    """Load each model as a run would, and give the time in which the slowest answers nine beats in ten."""
    times = {}
    for name, folder in folders.items():
        try:
            model = load_model(folder, robot, provider)
        except DavisError as error:
            yield Row.of("model", False, str(error), "then install, export or import it again")
        else:
            yield Row("model", Verdict.OK, f"{name} suits the robot and reproduces its stored output")
            times[name] = float(np.quantile(timeit.repeat(model.rehearse, number=1, repeat=TIMED_RUNS), 0.9))
    if times:
        name = max(times, key=times.__getitem__)
        text = f"{name} takes {times[name] * 1e3:.2f} ms on {provider}, of {INFERENCE_BUDGET * 1e3:.0f} ms"
        remedy = "stop other programs, raise the computer's power mode, or use provider:=cuda"
        yield Row.of("inference", times[name] < INFERENCE_BUDGET, text, remedy)


def disk_row(folder: Path, least: int) -> Row:
    """Check that recordings can be written to a folder, which need not exist yet, with this many bytes to spare."""
    place = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (place.is_dir() and os.access(place, os.W_OK)):
        return Row.of("disk", False, f"{place} is not a writable folder", "name another with record:=")
    free = shutil.disk_usage(place).free
    remedy = f"free {least / 1e9:.1f} GB, or name another folder with record:="
    return Row.of("disk", free >= least, f"{free / 1e9:.1f} GB are free for {folder}", remedy)
