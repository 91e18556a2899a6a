"""The robot's camera and the person with its remote."""

import array
from multiprocessing.connection import Connection

import numpy as np
from sensor_msgs.msg import Image

from davis_bringup.bench import tags
from davis_core import kinematics, remote
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.events import State
from davis_core.messages import BEAT, Status
from davis_core.pad import Pad, Sticks
from davis_core.resample import MILLIMETRE
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_eval.scripted_operator import ScriptedOperator
from davis_nodes import packing, topics
from davis_nodes.host import Host, Node
from davis_sim.simulator_node import camera_info

CAMERA = DepthGeometry(width=848, height=480, focal=DepthGeometry().focal * 848 / DepthGeometry().width)
NOISE = 0.005  # share of the depth
PICTURES = 8  # of the floor, each with its own noise, shown in turn
CAMERA_RATE = 1.002 * DEPTH_RATE  # Hz; its own clock, so that frames meet every phase of the beat


def floor_pictures() -> np.ndarray:
    """Return what the standing robot sees of an empty floor, in millimetres."""
    robot = load_robot()
    links = kinematics.link_poses(robot, robot.default, np.eye(4)[0])
    camera = kinematics.camera_pose(robot, links)
    height = camera.position[2] - kinematics.lowest_point(robot, links)
    metres = (height / np.maximum(-CAMERA.rays() @ camera.rotation[2], 1e-3)).clip(max=2 * CAMERA.far)
    noise = np.random.default_rng(0).normal(1, NOISE, (PICTURES, *metres.shape))
    return np.asarray(metres * noise / MILLIMETRE, np.uint16)


class Rig(Node):
    """Shows tagged depth frames, and steps a graph of ours up to its skill whenever it is not there."""

    def __init__(self, host: Host, body: Connection) -> None:
        super().__init__(host, "rig")
        self.status, self.wanted = Status(), State.SKILL
        self.shown: list[float] = []  # when each frame was handed to DDS
        self._body, self._operator, self._pad = body, ScriptedOperator(load_safety("")), Pad()
        self._pictures, self._info = floor_pictures(), camera_info(CAMERA)
        self._images, self._infos = self.output(topics.CAMERA_IMAGE), self.output(topics.CAMERA_INFO)
        self.listen(topics.STATUS, self._hear)
        self.every(1 / CAMERA_RATE, self._show)
        self.every(2 * BEAT, self._press)

    def _hear(self, status: Status) -> None:
        self.status = status

    def _press(self) -> None:
        if (pad := self._operator.pad(self.status, self.wanted, Sticks(), self.now())) != self._pad:
            self._pad = pad
            self._body.send(remote.encode(pad))

    def _show(self) -> None:
        count, width, height = len(self.shown), CAMERA.width, CAMERA.height
        picture = self._pictures[count % PICTURES]
        rows, columns = (slice(side // 2 - tags.PATCH, side // 2 + tags.PATCH) for side in (height, width))
        picture[rows, columns] = tags.NEAREST + count % tags.CYCLE
        image = Image(header=packing.header(self.stamp()), height=height, width=width, encoding="16UC1", step=2 * width)
        image.data = array.array("B", picture.tobytes())
        self._infos(self._info)
        self.shown.append(self.now())
        self._images(image)
