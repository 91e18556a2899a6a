"""Runs one Gazebo world in lockstep with `gazebo_engine`. Gazebo's own Python runs this file, so it imports no DAVIS.

Usage: gazebo_server.py WORLD.sdf SOCKET_FD ROOT_LINK JOINT...
Each request is a `Request` and its numbers, all as doubles.
"""

import os
import sys
import threading
from array import array
from collections.abc import Sequence
from enum import IntEnum
from multiprocessing.connection import Connection
from typing import Any

FRAME_TIMEOUT = 60.0  # s; the first frame waits for the shaders to compile


class Request(IntEnum):
    """What the engine asks for. STEP and HOLD advance the world by one step and are answered with its state."""

    STEP = 0  # the pelvis's force and torque (6), the ball's level force (2), and the joint torques
    HOLD = 1  # the pelvis's position and quaternion (7), and the joint angles: put the robot there, at rest
    BALL = 2  # the ball's position (3) and its speed along x, for the next step; there is no answer
    LOOK = 3  # a time and how long to wait: answered with the first depth frame since then, or with nothing


class Lockstep:
    """Before each of Gazebo's steps, reports the last one and waits to be told what to do."""

    def __init__(self, connection: Connection, root: str, joints: Sequence[str]) -> None:
        """Listen to the camera."""
        from gz import math, sim, transport
        from gz.msgs.image_pb2 import Image

        self._math, self._sim, self._connection, self._names = math, sim, connection, (root, joints)
        self._joints: list[Any] = []
        self._frame, self._arrival = (-1.0, b""), threading.Condition()
        self._node = transport.Node()
        self._node.subscribe(Image, "/depth", self._keep)

    def __call__(self, _: Any, ecm: Any) -> None:
        """Serve requests until one of them takes a step."""
        try:
            if self._joints:
                self._connection.send_bytes(self._state(ecm))
            else:
                self._find(ecm)
            while not self._serve(ecm, *array("d", self._connection.recv_bytes())):
                pass
        except (EOFError, ConnectionError):
            os._exit(0)  # the engine has gone

    def _serve(self, ecm: Any, request: float, *values: float) -> bool:
        vector = self._math.Vector3d
        if request == Request.STEP:
            if any(values[:6]):
                self._pelvis.add_world_wrench(ecm, vector(*values[:3]), vector(*values[3:6]))
            self._ball.add_world_force(ecm, vector(*values[6:8], 0))
            for joint, torque in zip(self._joints, values[8:], strict=True):
                joint.set_force(ecm, [torque])
        elif request == Request.HOLD:
            self._place(ecm, self._robot_model, self._pelvis, values[:7])
            for joint, angle in zip(self._joints, values[7:], strict=True):
                joint.reset_position(ecm, [angle])
                joint.reset_velocity(ecm, [0.0])
        elif request == Request.BALL:
            self._place(ecm, self._ball_model, self._ball, (*values[:3], 1, 0, 0, 0), values[3])
        else:
            with self._arrival:
                fresh = self._arrival.wait_for(lambda: self._frame[0] >= values[0], values[1])
            self._connection.send_bytes(self._frame[1] if fresh else b"")
        return request in (Request.STEP, Request.HOLD)

    def _find(self, ecm: Any) -> None:
        sim, (root, joints) = self._sim, self._names
        world = sim.World(sim.world_entity(ecm))
        self._robot_model, self._ball_model = (sim.Model(world.model_by_name(ecm, name)) for name in ("robot", "ball"))
        self._pelvis = sim.Link(self._robot_model.link_by_name(ecm, root))
        self._ball = sim.Link(self._ball_model.link_by_name(ecm, "ball"))
        self._joints = [sim.Joint(self._robot_model.joint_by_name(ecm, name)) for name in joints]
        for link in (self._pelvis, self._ball):
            link.enable_velocity_checks(ecm, True)
        for joint in self._joints:
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)

    def _place(self, ecm: Any, model: Any, link: Any, pose: Sequence[float], speed: float = 0.0) -> None:
        model.set_world_pose_cmd(ecm, self._math.Pose3d(*pose))
        link.set_linear_velocity(ecm, self._math.Vector3d(speed, 0, 0))
        link.set_angular_velocity(ecm, self._math.Vector3d())

    def _state(self, ecm: Any) -> "array[float]":
        """Return the pelvis's pose, the angles, the ball's pose, and then their rates; all in the world's frame."""
        poses, rates = [], []
        for link in (self._pelvis, self._ball):
            pose = link.world_pose(ecm)
            turn, linear, angular = pose.rot(), link.world_linear_velocity(ecm), link.world_angular_velocity(ecm)
            poses.append([pose.x(), pose.y(), pose.z(), turn.w(), turn.x(), turn.y(), turn.z()])
            rates.append([linear.x(), linear.y(), linear.z(), angular.x(), angular.y(), angular.z()])
        angles, speeds = [j.position(ecm)[0] for j in self._joints], [j.velocity(ecm)[0] for j in self._joints]
        return array("d", poses[0] + angles + poses[1] + rates[0] + speeds + rates[1])

    def _keep(self, image: Any) -> None:
        with self._arrival:
            self._frame = (image.header.stamp.sec + image.header.stamp.nsec / 1e9, image.data)
            self._arrival.notify()


def main(world: str, descriptor: str, root: str, *joints: str) -> None:
    """Run the world until the engine hangs up."""
    os.setpgrp()  # Ctrl-C is for the engine's process to handle; a new session would also escape its niceness
    lockstep = Lockstep(Connection(int(descriptor)), root, joints)
    from gz.sim import TestFixture

    fixture = TestFixture(world)
    fixture.on_pre_update(lockstep)
    fixture.finalize()
    fixture.server().run(True, 0, False)


if __name__ == "__main__":
    main(*sys.argv[1:])
