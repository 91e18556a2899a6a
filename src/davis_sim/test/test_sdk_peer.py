"""Our two ends of the Unitree link against another process that uses nothing but the SDK."""

import json
import select
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from davis_core.clock import SteppedClock
from davis_core.events import State
from davis_core.link import Motion
from davis_core.messages import Command, Drive, Status
from davis_core.robot import load_robot
from davis_hardware.dds import Bus
from davis_nodes import topics
from davis_nodes.bridge import Bridge
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.settings import Settings
from davis_sim.unitree_end import UnitreeEnd

ROBOT = load_robot()
KNEE = ROBOT.joint_names.index("left_knee_joint")


def converse(role, domain, step):
    """Keep stepping until the peer gives its account."""
    command = [sys.executable, Path(__file__).with_name("sdk_peer.py"), role, str(domain)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as peer:
        try:
            while True:
                step()
                if select.select([peer.stdout], [], [], 0.01)[0] and (line := peer.stdout.readline())[:1] != b"[":
                    return json.loads(line)
        finally:
            peer.kill()


@pytest.fixture
def domain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with free_domains() as (_, domain):
        yield domain
    assert not list(tmp_path.iterdir())


def test_the_bridge_takes_over_and_drives_a_robot_made_of_the_sdks_classes(domain):
    with Host(Settings(link="unitree", domain=domain), SteppedClock()) as host:
        graph, beats, findings = host.add(lambda host: Node(host, "graph")), [], {}
        command, status = graph.output(topics.COMMAND), graph.output(topics.STATUS)
        graph.listen(topics.STATE, beats.append)
        graph.listen(topics.REPORT, lambda report: findings.update(now=report.findings))
        host.add(Bridge)

        def step():
            host.step(0.01)
            if beats:
                status(Status(State.DAMPED, supported=bool(len(beats) % 2)))
                drive = Drive.DAMP if findings["now"] or beats[-1].q[-1] == ROBOT.default[-1] else Drive.POSITION
                command(Command(beats[-1].stamp, drive, ROBOT.default, ROBOT.kp, ROBOT.kd))

        heard = converse("robot", domain, step)
    assert (heard["sound"], heard["name"]) == (True, "")
    np.testing.assert_allclose(heard["knee"], [ROBOT.default[KNEE], ROBOT.kp[KNEE], ROBOT.kd[KNEE]], rtol=1e-6)
    np.testing.assert_allclose(heard["head"], np.degrees(ROBOT.default[ROBOT.head]) * [1, -1], rtol=1e-6)
    np.testing.assert_allclose(beats[-1].q[[KNEE, -1]], [0.5, np.radians(-30)], rtol=1e-6)


def test_the_simulated_robot_serves_a_program_written_as_unitrees_examples_are(domain):
    still = Motion(0.0, ROBOT.default, *np.zeros((2, 25)), np.array([1.0, 0, 0, 0]), np.zeros(3), np.zeros(3))
    with closing(UnitreeEnd(ROBOT, Bus("lo", domain))) as end:
        assert converse("client", domain, lambda: end.publish(still)) == {"sound": True, "first": "ai", "last": ""}
        assert (end.command().q[KNEE], end.command().kp[KNEE], end.rejected) == (1.25, 50.0, 0)
