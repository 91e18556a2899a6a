"""Depth from a RealSense camera, or from one of its recordings, through librealsense's pipeline."""

import threading
from collections import deque
from contextlib import closing
from pathlib import Path

import numpy as np
import pyrealsense2 as rs

from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.resample import MIN_COVERAGE, Pinhole, RawFrame, coverage

BEST_WIDTH = 848  # px; the D455's native mode, which has the least noise
BEST_RATE = 60  # Hz; at 15 Hz the camera itself would add over 100 ms of latency
FIRST_FRAME = 3.0  # s that a camera may take to start
SILENCE = 1.0  # s without a frame, after which the camera is opened again
RETRY = 0.5  # s between attempts to open it
_WAIT = 0.1  # s for which the capture's thread may be deaf to `close`


def explain(error: RuntimeError) -> str:
    """Return one of librealsense's errors with its remedy."""
    text = " ".join(str(error).split())
    if "busy" in text.lower():
        return (
            f"another program holds the camera ({text}). On a G1 that is Unitree's videohub_pc4 service, which starts "
            "at boot: switch it off in the Unitree app. Or close realsense-viewer and realsense2_camera"
        )
    if "No device" in text:
        return "no RealSense camera is connected to this computer: plug it into a USB 3 port, or name a depth topic"
    return f"the RealSense camera failed ({text}): plug it in again, and check librealsense's udev rules"


def _pinhole(mode: rs.video_stream_profile) -> Pinhole:
    lens = mode.get_intrinsics()
    return Pinhole(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy)


def _info(device: rs.device, key: rs.camera_info) -> str:
    return device.get_info(key) if device.supports(key) else ""


def _best_mode(device: rs.device, usb: str) -> rs.video_stream_profile:
    """Choose among the modes that show the model's whole image. The 4:3 modes are narrower, and never qualify."""
    modes = [
        profile.as_video_stream_profile()
        for sensor in device.sensors
        for profile in sensor.profiles
        if profile.stream_type() == rs.stream.depth and profile.format() == rs.format.z16
    ]
    for mode in sorted(modes, key=lambda mode: (abs(mode.fps() - BEST_RATE), abs(mode.width() - BEST_WIDTH))):
        if mode.fps() >= DEPTH_RATE and coverage(_pinhole(mode), DepthGeometry()) >= MIN_COVERAGE:
            return mode
    offered = ", ".join(sorted({f"{mode.width()}x{mode.height()}" for mode in modes})) or "none"
    raise DavisError(
        f"every depth mode that the camera offers on USB {usb or '?'} ({offered}) is too narrow or too slow for the "
        "model: use a D455 on a USB 3 port and cable"
    )


class Stream:
    """One opening of a camera. Its queue holds one frame, so only the newest is ever read."""

    def __init__(self, source: str) -> None:
        """Start the camera with this serial number, the recording in this file, or else the only camera."""
        config, self._pipeline, self._queue = rs.config(), rs.pipeline(), rs.frame_queue(1)
        if source.isdigit():
            config.enable_device(source)
        elif source:
            path = Path(source).expanduser()
            if not path.is_file():
                raise DavisError(f"there is no RealSense recording {source}")
            config.enable_device_from_file(str(path), repeat_playback=False)
        elif len(devices := rs.context().query_devices()) > 1:
            names = " or ".join(f"realsense:{_info(device, rs.camera_info.serial_number)}" for device in devices)
            raise DavisError(f"several RealSense cameras are connected: name the head's, {names}")
        device = config.resolve(self._pipeline).get_device()  # `start` would wait 15 s for a missing camera
        self.usb = _info(device, rs.camera_info.usb_type_descriptor)
        mode = _best_mode(device, self.usb)
        self._camera = _pinhole(mode)
        config.enable_stream(rs.stream.depth, mode.width(), mode.height(), rs.format.z16, mode.fps())
        config.resolve(self._pipeline)
        self._pipeline.start(config, self._queue)

    def read(self, timeout: float) -> RawFrame | None:
        """Return the newest frame, or None if none comes in time."""
        arrived, frames = self._queue.try_wait_for_frame(round(timeout * 1e3))
        if not arrived:
            return None
        frame = frames.as_frameset().get_depth_frame()
        return RawFrame(self._camera, np.array(frame.get_data()), frame.get_units())

    def close(self) -> None:
        """Release the camera."""
        self._pipeline.stop()


class Capture:
    """Keeps a camera open from a thread of its own, since opening and closing one can take seconds."""

    def __init__(self, source: str) -> None:
        """Start on the source that a `Stream` takes."""
        self.usb = ""  # the link's version, such as 3.2, once the camera has been opened
        self._newest: deque[RawFrame] = deque(maxlen=1)
        self._fault = ""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(source,), name="realsense", daemon=True)
        self._thread.start()

    def take(self) -> RawFrame | None:
        """Return the newest frame that has not been taken, or raise what is wrong with the camera. It never waits."""
        if fault := self._fault:
            raise DavisError(fault)
        return self._newest.pop() if self._newest else None

    def close(self) -> None:
        """Release the camera, waiting only so long for one that hangs."""
        self._closing.set()
        self._thread.join(FIRST_FRAME)

    def _run(self, source: str) -> None:
        while not self._closing.is_set():
            try:
                with closing(Stream(source)) as stream:
                    self.usb = stream.usb
                    self._follow(stream)
            except DavisError as error:
                self._fault = str(error)
            except RuntimeError as error:
                self._fault = explain(error)
            self._closing.wait(RETRY)

    def _follow(self, stream: Stream) -> None:
        patience = FIRST_FRAME
        while not self._closing.is_set():
            if frame := stream.read(_WAIT):
                self._newest.append(frame)
                self._fault, patience = "", SILENCE
            elif (patience := patience - _WAIT) <= 0:
                raise DavisError("the RealSense camera sends no frames: check its cable, and fix it against jolts")
