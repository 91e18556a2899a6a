"""A simulated robot on its gantry, built with planted errors, for the tools that are meant for hardware."""

from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from davis_core.arrays import unturn
from davis_core.clock import SteppedClock
from davis_core.link import Setpoint
from davis_core.starts import Start
from davis_nodes.host import Host
from davis_nodes.isolation import free_domains
from davis_nodes.settings import Settings
from davis_sim.conditions import load_conditions
from davis_sim.simulator_node import Simulator
from davis_sim.world import World

START = Start(np.array([-3.5, 0.0]), 0.0, np.array([-1.8, 0.2]))


class Build(NamedTuple):
    """How the head was put together; angles are in degrees."""

    signs: tuple[int, int] = (1, 1)
    yaw: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0
    lag: float = 1.0  # times the robot file's


class HangingRobot(Simulator):
    def __init__(self, host, build, start=START, seed=0):
        super().__init__(host)
        self.end.faults.head_signs, self.end.faults.head_zeros = (
            build.signs,
            tuple(np.radians([build.yaw, build.pitch])),
        )

        def alter(draw):
            kd = draw.kd * np.append(np.ones(23), [build.lag] * 2)
            return draw._replace(camera_rotation=np.radians([build.roll, 0, 0]), kd=kd)

        self.world = World(self.engine, self.robot, load_conditions().nominal, start, seed, hanging=True, alter=alter)
        self.spot = unturn(np, start.yaw, np.append(start.ball - start.robot, 0))[:2]
        self.after_tick = lambda: None
        self.run(lambda: self.world, lambda: self.after_tick())

    def raise_head(self, pitch):
        """Hold the limp waist and head straight, with the camera so many rad below level, or with None let go."""
        vars(self.world).pop("send", None)
        if pitch is not None:
            gripped, send = np.isin(np.arange(25), [12, 23, 24]), self.world.send
            q = np.append(np.zeros(24), pitch - self.robot.camera.tilt - self.robot.joints[-2].rpy[1])
            held = Setpoint(q, gripped * self.robot.kp, self.robot.kd)
            self.world.send = lambda _: send(held)


@contextmanager
def hanging(build=Build(), start=START, seed=0, scene="", **settings):  # noqa: B008
    """Yield a robot, on a stepped host whose settings are those of a run on hardware."""
    with free_domains() as (_, domain):
        simulated = Settings(link="unitree", domain=domain, scene=scene)
        with Host(simulated, SteppedClock()) as host:
            robot = host.add(lambda host: HangingRobot(host, build, start, seed))
            host.settings = replace(simulated, robot="g1", **settings)
            host.step(1.0)
            yield robot
