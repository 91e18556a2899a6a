"""The simulated robot as the graph meets it: one end of a link, a depth camera and a remote, running in real time."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sensor_msgs.msg import CameraInfo

from davis_core import remote
from davis_core.depth import DepthGeometry
from davis_core.link import RobotEnd
from davis_core.messages import DepthFrame
from davis_core.pad import Pad
from davis_core.robot import load_robot
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_sim.engine import TICK, open_engine
from davis_sim.topics_end import TopicsEnd
from davis_sim.world import World

CATCH_UP = 4  # ticks run at once after a delay; any further time is lost, and counted
PAD_PERIOD = 0.04  # s between unchanged messages on /joy


class Simulator(Node):
    """Keeps a world level with the clock, and never waits for a command."""

    def __init__(self, host: Host) -> None:
        """Start the engine and join the link. Nothing moves until `run`."""
        super().__init__(host, "simulator")
        self.robot, scene = load_robot(), self.settings.scene
        self.engine = open_engine(self.settings.robot, self.robot, Path(scene) if scene else None)
        self.end: RobotEnd
        if self.settings.link == "unitree":
            from davis_hardware.dds import Bus  # the SDK is optional
            from davis_sim.unitree_end import UnitreeEnd

            self.end = UnitreeEnd(self.robot, Bus("lo", self.settings.domain))
        else:
            self.end = TopicsEnd(self, self.robot)
        self._images, self._infos = self.output(topics.CAMERA_IMAGE), self.output(topics.CAMERA_INFO)
        self._info, self._joy = camera_info(DepthGeometry()), self.output(topics.JOY)
        self._pad, self._pad_due = Pad(), 0.0
        self._began: float | None = None
        self._ticks = self._lost_ticks = 0

    @property
    def real_time_factor(self) -> float:
        """Simulated seconds per second of the clock, so far."""
        return self._ticks / max(self._ticks + self._lost_ticks, 1)

    def run(self, world: Callable[[], World], after_tick: Callable[[], None]) -> None:
        """From now on, advance whichever world is current."""
        self.every(TICK, lambda: self._keep_up(world, after_tick))

    def hold(self, pad: Pad) -> None:
        """Show this on the robot's remote or, where the link has none, on /joy. Call it at least every beat."""
        if not isinstance(self.end, TopicsEnd):
            self.end.remote = remote.encode(pad)  # type: ignore[attr-defined]
        elif pad != self._pad or self.now() >= self._pad_due:
            self._pad, self._pad_due = pad, self.now() + PAD_PERIOD
            self._joy(packing.pack_pad(pad))

    def close(self) -> None:
        """Leave the link and stop the engine."""
        self.end.close()
        self.engine.close()

    def _keep_up(self, world: Callable[[], World], after_tick: Callable[[], None]) -> None:
        if self._began is None:
            self._began = self.now() - TICK
        due = round((self.now() - self._began) / TICK) - self._ticks - self._lost_ticks
        self._lost_ticks += max(due - CATCH_UP, 0)
        for _ in range(min(due, CATCH_UP)):
            world().send(self.end.command())
            world().tick()
            self._ticks += 1
            if (frame := world().frame()) is not None:
                self._show(frame)
            after_tick()
        if due:
            self.end.publish(world().motion())

    def _show(self, metres: np.ndarray) -> None:
        image = packing.pack_depth(DepthFrame(self.stamp(), metres))
        self._info.header = image.header
        self._infos(self._info)
        self._images(image)


def camera_info(geometry: DepthGeometry) -> CameraInfo:
    """Return the intrinsics of a centred pinhole without distortion."""
    focal, column, row = geometry.focal, (geometry.width - 1) / 2, (geometry.height - 1) / 2
    matrix = np.array([[focal, 0, column, 0], [0, focal, row, 0], [0, 0, 1, 0]])
    info = CameraInfo(width=geometry.width, height=geometry.height, distortion_model="plumb_bob", d=[0.0] * 5)
    info.k, info.r, info.p = matrix[:, :3].ravel(), np.eye(3).ravel(), matrix.ravel()
    return info
