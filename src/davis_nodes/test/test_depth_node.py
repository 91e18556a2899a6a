"""The depth node on ROS topics and on a real librealsense pipeline that plays a recording back."""

import array
import time
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pyrealsense2 as rs
import pytest
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, Image

from davis_core.clock import SteppedClock
from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.resample import Pinhole, Resampler
from davis_hardware import realsense
from davis_nodes import packing, topics
from davis_nodes.depth import Depth
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.settings import Settings

D455 = Pinhole(848, 480, 427.0, 427.0, 421.25, 243.5)
SMALL = Pinhole(480, 270, 242.0, 242.0, 238.5, 137.0)
FOUR_BY_THREE = Pinhole(640, 480, 385.0, 385.0, 320.0, 240.0)
DRIVER = "/zed/zed_node/depth"
PATIENCE = 30  # s; only a failing test waits this long


def scene(camera):
    """Return millimetres that run from no data to beyond the far limit."""
    rows, columns = np.indices((camera.height, camera.width))
    return ((rows * 7 + columns * 5) % 7000 * ((rows + columns) % 11 > 0)).astype("u2")


def record(path, modes, images, unit=0.001, usb="3.2"):
    """Record a software camera that offers these (pinhole, rate) modes, and streams the images in the last one."""
    device = rs.software_device()
    device.register_info(rs.camera_info.usb_type_descriptor, usb)
    sensor = device.add_sensor("Stereo Module")
    sensor.add_read_only_option(rs.option.depth_units, unit)
    for camera, rate in modes:
        lens, mode = rs.intrinsics(), rs.video_stream()
        lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = vars(camera).values()
        mode.type, mode.fmt, mode.bpp, mode.fps, mode.intrinsics = rs.stream.depth, rs.format.z16, 2, rate, lens
        mode.width, mode.height = camera.width, camera.height
        profile = sensor.add_video_stream(mode).as_video_stream_profile()
    recorder = rs.recorder(str(path), device)
    sensor.open(profile)
    sensor.start(lambda _: None)
    for number, image in enumerate(images, 1):
        frame = rs.software_video_frame()
        frame.pixels, frame.stride, frame.bpp, frame.depth_units = image, 2 * camera.width, 2, unit
        frame.frame_number, frame.timestamp, frame.profile = number, number * 1e3 / rate, profile
        sensor.on_video_frame(frame)
        time.sleep(1 / rate)
    sensor.stop()
    sensor.close()
    del recorder
    return path


def until(condition, step=lambda: None):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        step()
        time.sleep(0.005)
    return result


class Driver(Node):
    """A camera's ROS driver, and a listener to the depth node."""

    def __init__(self, host):
        super().__init__(host, "driver")
        self.frames, self.heard = [], {}
        self.images = self.output(replace(topics.CAMERA_IMAGE, name=f"{DRIVER}/depth_registered"))
        self.infos = self.output(replace(topics.CAMERA_INFO, name=f"{DRIVER}/camera_info"))
        self.listen(topics.DEPTH, self.frames.append)
        self.listen(topics.REPORT, lambda report: setattr(self, "heard", report.findings))

    def show(self, camera, pixels, encoding="16UC1", stamp=0, big_endian=False, padding=0, info=True):
        if info:
            k = [camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0]
            self.infos(CameraInfo(width=camera.width, height=camera.height, k=k))
            self.host.settle()
        rows = np.pad((pixels.byteswap() if big_endian else pixels).view("u1"), ((0, 0), (0, padding)))
        image = Image(header=packing.header(stamp), height=camera.height, width=camera.width, encoding=encoding)
        image.is_bigendian, image.step, image.data = big_endian, rows.shape[1], array.array("B", rows.tobytes())
        self.images(image)
        self.host.settle()

    def wait(self, condition):
        return until(condition, lambda: self.host.step(0.1))


@pytest.fixture
def start():
    with free_domains(), ExitStack() as stack:

        def start(camera=f"{DRIVER}/depth_registered"):
            host = stack.enter_context(Host(Settings(camera=camera), SteppedClock()))
            driver = host.add(Driver)
            host.add(Depth)
            return driver

        yield start


def test_f10_one_scene_gives_one_tensor_from_every_source(start, tmp_path):
    millimetres, driver = scene(D455), start()
    metres = np.select([millimetres == 0, millimetres > 6000], [np.nan, np.inf], millimetres * 1e-3).astype("f4")
    for pixels, encoding in ((millimetres, "16UC1"), (metres, "32FC1")):
        for big_endian, padding in ((False, 0), (True, 6)):
            driver.host.step(0.1)
            driver.show(D455, pixels, encoding, big_endian=big_endian, padding=padding)
    camera = start(f"realsense:{record(tmp_path / 'a.db3', [(D455, 60)], [4 * millimetres] * 10, unit=0.00025)}")
    frames = [*driver.frames, camera.wait(lambda: camera.frames)[0]]
    assert len(frames) >= 5
    for frame in frames:
        np.testing.assert_allclose(frame.metres, Resampler(D455, DepthGeometry())(millimetres, 1e-3), atol=1e-5)


@pytest.mark.parametrize("rate", [15, 30, 60, 90])
def test_f20_frames_leave_at_15_hz_whatever_their_rate_and_stamps(start, rate):
    driver, camera = start(), Pinhole.of(DepthGeometry())
    for hours in np.random.default_rng(0).integers(0, 16, 2 * rate).tolist():
        driver.show(camera, scene(camera), stamp=hours * 3600 * packing.SECOND)
        driver.host.step(1 / rate)
    assert 30 <= len(driver.frames) <= 31
    assert np.diff([frame.stamp for frame in driver.frames]).min() > 0


def test_a_reliable_driver_is_heard_reliably_and_a_best_effort_one_after_it_still_is(start):
    driver, name = start("/other/image"), "/other/image"
    for qos in (QoSProfile(depth=5), topics.NEWEST):
        publisher = driver.create_publisher(Image, name, qos)
        driver.host.step(1.0)
        assert [end.qos_profile.reliability for end in driver.get_subscriptions_info_by_topic(name)] == [
            qos.reliability
        ]
        driver.destroy_publisher(publisher)


def test_an_unusable_stream_is_reported_until_it_is_put_right(start):
    driver = start(f"{DRIVER}/depth_registered".lstrip("/"))
    for camera, fault, reason in (
        (SMALL, {"info": False}, f"nothing on {DRIVER}/camera_info"),
        (FOUR_BY_THREE, {}, "too narrow"),
        (SMALL, {"encoding": "rgb8"}, "rgb8"),
    ):
        driver.show(camera, scene(camera), **fault)
        driver.host.step(0.3)
        assert reason in driver.heard[Event.CAMERA_FAULT]
    assert not driver.frames
    driver.show(SMALL, scene(SMALL))
    assert (len(driver.frames), driver.heard) == (1, {})


def test_a_camera_that_is_neither_kind_is_refused(start):
    with pytest.raises(DavisError, match="neither realsense nor a topic"):
        start("real sense")


def test_only_the_newest_frame_is_kept(tmp_path):
    images = [np.full((SMALL.height, SMALL.width), number, "u2") for number in range(10)]
    with closing(realsense.Stream(str(record(tmp_path / "a.db3", [(SMALL, 60)], images)))) as stream:
        playback = stream._pipeline.get_active_profile().get_device().as_playback()
        first = stream.read(PATIENCE)  # until then, playback may not have begun
        until(lambda: playback.current_status() == rs.playback_status.stopped)
        time.sleep(0.5)  # for the frames that are still inside librealsense
        assert (stream.read(0.1) or first).pixels.max() >= 5
        assert stream.read(0.1) is None


def test_f19_a_camera_that_is_missing_or_falls_silent_is_reported_and_reopened(start, tmp_path):
    """The recording is never taken away once it is open: librealsense's playback can crash on that."""
    unplugged = record(tmp_path / "a.db3", [(SMALL, 60)], [scene(SMALL)] * 10)
    driver = start(f"realsense:{tmp_path / 'b.db3'}")
    driver.wait(lambda: "there is no" in driver.heard.get(Event.CAMERA_FAULT, ""))
    unplugged.rename(tmp_path / "b.db3")
    driver.wait(lambda: driver.frames)
    driver.wait(lambda: "sends no frames" in driver.heard.get(Event.CAMERA_FAULT, ""))
    driver.frames.clear()
    driver.wait(lambda: driver.frames and not driver.heard)


def test_f18_on_usb_2_no_narrower_mode_is_substituted(tmp_path):
    narrow = record(tmp_path / "a.db3", [(FOUR_BY_THREE, 30)], [scene(FOUR_BY_THREE)] * 2, usb="2.1")
    with pytest.raises(DavisError, match=r"on USB 2\.1 \(640x480\) is too narrow"):
        realsense.Stream(str(narrow))


def test_f17_a_busy_camera_names_the_service_that_holds_it():
    busy = RuntimeError("xioctl(VIDIOC_S_FMT) failed, errno=16 Last Error: Device or resource busy")
    assert "videohub_pc4" in realsense.explain(busy)


def test_a_missing_camera_is_reported(start):
    driver = start("realsense:000000000000")
    assert "no RealSense camera is connected" in driver.wait(lambda: driver.heard)[Event.CAMERA_FAULT]
