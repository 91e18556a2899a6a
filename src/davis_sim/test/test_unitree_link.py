"""Both ends of the Unitree link, over real DDS on loopback. Within one process, delivery is immediate."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from cyclonedds.core import Listener
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from davis_core import remote
from davis_core.calibration import Calibration
from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.limiter import damping
from davis_core.link import Motion, Setpoint
from davis_core.observation import projected_gravity
from davis_core.pad import Button, Pad, Sticks
from davis_core.robot import load_robot
from davis_hardware import wire
from davis_hardware.dds import Bus, require_safe_version
from davis_hardware.unitree import HEAD_REPEAT, UnitreeLink
from davis_nodes.isolation import free_domains
from davis_sim.unitree_end import UnitreeEnd

ROBOT = load_robot()
STILL = Motion(1.0, ROBOT.default, 0 * ROBOT.kp, 0 * ROBOT.kp, np.array([1.0, 0, 0, 0]), np.zeros(3), np.zeros(3))
HOLD = Setpoint(ROBOT.default, ROBOT.kp, ROBOT.kd)
SLOTS = {"left_hip_pitch_joint": 0, "right_ankle_roll_joint": 11, "waist_yaw_joint": 12}
SLOTS |= {"left_shoulder_pitch_joint": 15, "left_wrist_roll_joint": 19, "right_shoulder_pitch_joint": 22}
EMPTY_SLOTS = [13, 14, 20, 21, *range(27, 35)]


@pytest.fixture
def domain():
    with free_domains() as (_, unitree):
        yield unitree


@pytest.fixture
def bus(domain):
    with closing(Bus("lo", domain)) as bus:
        yield bus


@pytest.fixture
def end(domain):
    with closing(UnitreeEnd(ROBOT, Bus("lo", domain))) as end:
        end.faults.controller = ""
        yield end


@pytest.fixture
def link(domain):
    with closing(UnitreeLink(ROBOT, Bus("lo", domain))) as link:
        yield link


def hear(end, link, motion=STILL):
    end.publish(motion)
    return link.read()


def run(end, link, start, seconds):
    for now in np.arange(start, start + seconds, 0.02):
        hear(end, link, replace(STILL, time=now))
        findings = link.check(now)
    return findings


def test_a_state_crosses_whole_and_only_the_newest_is_read(end, link):
    rng = np.random.default_rng(0)
    motion = Motion(12.345, *rng.normal(size=(3, 25)) * [[0.2], [1], [1]], rng.normal(size=4), *rng.normal(size=(2, 3)))
    pad = Pad(Button.R1 | Button.LEFT, Sticks(0.5, -0.25, 1.0))
    end.remote, end.faults.battery = remote.encode(pad), 0.37
    end.faults.temperatures["left_knee_joint"], end.faults.fault_bits["right_elbow_joint"] = (61, 93), 1 << 31
    run(end, link, 0.0, 0.1)
    end.publish(STILL)
    reading = hear(end, link, motion)
    assert link.read() is None
    heard, health = reading.motion, reading.health
    assert (heard.time, reading.remote, health.battery) == (motion.time, pad, 0.37)
    np.testing.assert_allclose(heard.q, motion.q, atol=1e-3)
    for name in ("dq", "torque"):
        np.testing.assert_allclose(getattr(heard, name), getattr(motion, name) * ROBOT.reports_speed, atol=1e-6)
    for name in ("quaternion", "gyro", "acceleration"):
        np.testing.assert_allclose(getattr(heard, name), getattr(motion, name), atol=1e-6)
    assert health.temperature[ROBOT.joint_names.index("left_knee_joint")].tolist() == [61, 93]
    assert np.flatnonzero(health.faults).tolist() == [ROBOT.joint_names.index("right_elbow_joint")]


def test_a_glance_agrees_with_the_whole_state(end, link):
    q, dq = np.random.default_rng(0).normal(size=(2, 25)) * 0.2
    end.remote = remote.encode(Pad(Button.B))
    end.faults.disabled.add("right_knee_joint")
    hear(end, link, replace(STILL, q=q, dq=dq))  # the head's angles are those of the last whole state
    end.publish(replace(STILL, q=q, dq=dq))
    glance = link.glance()
    whole = glance.whole().glance()
    assert ([*glance.q], [*glance.dq], glance.remote) == (whole.q, whole.dq, whole.remote)
    assert glance.enabled == whole.enabled[ROBOT.body]
    assert glance.enabled.count(False) == 1


def test_a_reader_can_wait_for_a_sample(end, bus):
    states = wire.LOW_STATE.reader(bus)
    assert not states.wait(0.01)
    end.publish(STILL)
    assert states.wait(1.0)
    assert states.take()
    assert not states.wait(0.01)


def test_the_remotes_bytes_are_read_as_the_sdk_documents_them():
    data = bytearray(40)
    data[2], data[3] = 0b0010_0000, 0b0000_0010
    data[4:12], data[20:24] = np.float32([0.5, -0.25]).tobytes(), np.float32(1).tobytes()
    assert remote.decode(bytes(data)) == Pad(Button.L2 | Button.B, Sticks(forward=1.0, left=-0.5, turn=0.25))
    data[20:24] = np.float32(np.nan).tobytes()
    assert remote.decode(bytes(data)).sticks.forward == 0
    assert remote.decode(bytes(40)) is None


def test_f03_ten_thousand_commands_are_accepted_and_a_damaged_one_is_not(end, link, bus):
    hear(end, link)
    for target in np.random.default_rng(0).uniform(ROBOT.lower, ROBOT.upper, (10_000, 25)):
        link.write(Setpoint(target, ROBOT.kp, ROBOT.kd))
        in_force = end.command()
    assert (end.accepted, end.rejected) == (10_000, 0)
    np.testing.assert_allclose([in_force.q, in_force.kp, in_force.kd], [target, ROBOT.kp, ROBOT.kd], atol=1e-5)
    record, writer = wire.LOW_COMMAND.blank(), wire.LOW_COMMAND.writer(bus)
    writer.write(wire.LOW_COMMAND.encode(record))
    assert end.command() is in_force
    record["mode_machine"] = end.faults.machine
    writer.write(wire.LOW_COMMAND.encode(record)[:-4] + bytes(4))
    assert end.command() is in_force
    assert end.rejected == 2


@pytest.mark.parametrize("machine", [1, 4, 10])
def test_f04_the_machine_type_is_echoed_and_a_strange_one_is_named(end, link, bus, machine):
    commands, end.faults.machine = wire.LOW_COMMAND.reader(bus), machine
    link.write(HOLD)
    assert commands.take() is None
    findings = run(end, link, 0.0, 0.1)
    link.write(HOLD)
    assert wire.LOW_COMMAND.decode(commands.take())["mode_machine"] == machine
    assert findings == {} if machine == 4 else f"is {machine}," in findings[Event.WRONG_MACHINE]


def test_f05_a_second_writer_is_found_while_it_sends(end, link, bus):
    writer = wire.LOW_COMMAND.writer(bus)
    assert run(end, link, 0.0, 0.1) == {}
    link.write(HOLD)
    assert run(end, link, 0.1, 0.1) == {}
    writer.write(wire.LOW_COMMAND.encode(wire.LOW_COMMAND.blank()))
    assert list(run(end, link, 0.2, 0.1)) == [Event.SECOND_WRITER]
    assert run(end, link, 0.3, 1.0) == {}


def test_f05_the_built_in_controller_is_released_only_when_asked_and_only_once(end, link):
    end.faults.controller = "ai"
    assert "'ai' is active" in run(end, link, 0.0, 2.0)[Event.BUILT_IN_ACTIVE]
    link.take_over(2.0)
    assert run(end, link, 2.0, 1.0) == {}
    end.faults.controller = "normal"
    assert "'normal' is active" in run(end, link, 3.0, 1.0)[Event.BUILT_IN_ACTIVE]


@pytest.mark.parametrize(
    ("fault", "value", "reason"),
    [
        ("switcher_silent", True, "does not answer on interface lo"),
        ("switcher_error", 3202, "error 3202"),
        ("switcher_stuck", True, "did not let go"),
    ],
)
def test_f06_a_bad_switcher_is_reported_in_bounded_time(end, link, fault, value, reason):
    end.faults.controller = "ai"
    setattr(end.faults, fault, value)
    run(end, link, 0.0, 0.1)
    link.take_over(0.1)
    assert reason in run(end, link, 0.1, 6.0)[Event.BUILT_IN_ACTIVE]


def test_f08_each_joint_has_its_own_slot_both_ways(end, link, bus):
    commands, states, used = wire.LOW_COMMAND.reader(bus), wire.LOW_STATE.reader(bus), {}
    for joint, name in enumerate(ROBOT.joint_names[ROBOT.body]):
        q = np.eye(25)[joint]
        assert np.array_equal(hear(end, link, replace(STILL, q=q)).motion.q, q)
        link.write(Setpoint(q, ROBOT.kp, ROBOT.kd))
        motors = wire.LOW_COMMAND.decode(commands.take())["motors"]
        (used[name],) = np.flatnonzero(motors["q"])
        assert np.flatnonzero(wire.LOW_STATE.decode(states.take())["motors"]["q"]) == [used[name]]
        assert not any(motors[field][EMPTY_SLOTS].any() for field in ("mode", "kp", "kd"))
    assert sorted([*used.values(), *EMPTY_SLOTS]) == list(range(35))
    assert SLOTS.items() <= used.items()


def test_f12_attitude_is_the_pelvis_units_in_w_x_y_z_order_whatever_the_waist_does(link, bus):
    state, lean = wire.LOW_STATE.blank(), 0.3
    state["motors"]["q"][SLOTS["waist_yaw_joint"]] = 0.8
    state["imu_state"]["quaternion"], state["imu_state"]["gyroscope"] = (
        [np.cos(lean / 2), 0, np.sin(lean / 2), 0],
        [1, 2, 3],
    )
    writer = wire.LOW_STATE.writer(bus)
    writer.write(wire.LOW_STATE.encode(state))
    motion, forward_and_down = link.read().motion, [np.sin(lean), 0, -np.cos(lean)]
    np.testing.assert_allclose(projected_gravity(np, motion.quaternion), forward_and_down, atol=1e-6)
    assert not np.allclose(projected_gravity(np, np.roll(motion.quaternion, -1)), forward_and_down, atol=0.1)
    assert motion.gyro.tolist() == [1, 2, 3]


def test_f14_junk_in_unused_slots_is_ignored(link, bus):
    state, writer = wire.LOW_STATE.blank(), wire.LOW_STATE.writer(bus)
    motors = state["motors"]
    motors["mode"][ROBOT.slots] = 1
    motors["q"][EMPTY_SLOTS], motors["motorstate"][EMPTY_SLOTS], motors["temperature"][EMPTY_SLOTS] = np.nan, 255, 999
    writer.write(wire.LOW_STATE.encode(state))
    reading = link.read()
    assert np.isfinite(reading.motion.q).all()
    assert reading.health.enabled.all()
    assert not reading.health.faults.any()
    assert not reading.health.temperature.any()


def test_the_head_service_speaks_degrees_with_pitch_upward_and_clamps(end, link, bus):
    commands = wire.HEAD_COMMAND.reader(bus)
    hear(end, link)
    for asked, reached in (([10, -30], [10, -30]), ([80, 40], [50, 20]), ([np.nan, np.nan], [-50, 20])):
        link.write(Setpoint(np.append(ROBOT.default[ROBOT.body], np.radians(asked)), ROBOT.kp, ROBOT.kd))
        np.testing.assert_allclose(wire.HEAD_COMMAND.decode(commands.take())["q"], np.multiply(asked, [1, -1]), 1e-6)
        np.testing.assert_allclose(np.degrees(end.command().q[ROBOT.head]), reached, atol=0.01)
    link.write(damping(ROBOT))
    assert not end.command().kp.any()


def test_the_head_is_sent_every_change_at_once_and_a_share_of_the_repeats(end, link, bus):
    commands = wire.HEAD_COMMAND.reader(bus, keep=64)
    hear(end, link)
    for command in [HOLD] * (HEAD_REPEAT + 1) + [damping(ROBOT)]:
        link.write(command)
    assert [wire.HEAD_COMMAND.decode(data)["mode"][0] for data in iter(commands.take, None)] == [1, 1, 0]


def test_a_calibration_undoes_how_the_head_was_built(end, domain):
    end.faults.head_signs, end.faults.head_zeros = (-1, 1), (0.05, -0.2)
    calibration = Calibration(1, (-1, 1), (0.05, -0.2), 0.0, (0.0, 0.0))
    with closing(UnitreeLink(ROBOT, Bus("lo", domain), calibration=calibration)) as link:
        q = np.append(ROBOT.default[ROBOT.body], [0.3, -0.5])
        np.testing.assert_allclose(hear(end, link, replace(STILL, q=q)).motion.q, q, atol=1e-3)
        link.write(Setpoint(q, ROBOT.kp, ROBOT.kd))
        np.testing.assert_allclose(end.command().q, q, atol=1e-6)
        for side, reach in zip((-3, 3), calibration.reach(ROBOT), strict=True):
            link.write(Setpoint(q + side, ROBOT.kp, ROBOT.kd))
            np.testing.assert_allclose(end.command().q[ROBOT.head], reach, atol=1e-6)
    assert calibration.lost_reach(ROBOT) == pytest.approx(0.2)


def test_a_silent_head_and_corrupt_states_are_reported(end, link):
    end.faults.head_silent = True
    assert list(run(end, link, 0.0, 0.5)) == [Event.HEAD_DEAD]
    end.faults.bad_crc = True
    assert hear(end, link) is None
    assert Event.STATE_CORRUPT in run(end, link, 0.5, 0.1)


def test_a_read_only_link_has_no_motor_writer_and_releases_nothing(end, domain):
    end.faults.controller = "ai"
    with closing(UnitreeLink(ROBOT, Bus("lo", domain), writable=False)) as link:
        run(end, link, 0.0, 0.5)
        link.take_over(0.5)
        link.write(HOLD)
        run(end, link, 0.5, 2.0)
        participant = DomainParticipant(domain)
        for message, writers in ((wire.LOW_STATE, 1), (wire.LOW_COMMAND, 0), (wire.HEAD_COMMAND, 0)):
            matched = []
            listener = Listener(on_subscription_matched=lambda _, status, matched=matched: matched.append(status))
            reader = DataReader(participant, Topic(participant, message.topic, message.sdk_type), listener=listener)
            assert len(matched) == writers
            reader.set_listener(None)
    assert end.faults.controller == "ai"


def test_f01_a_domain_that_this_process_holds_already_is_refused_with_the_remedy(domain):
    interfaces = '<Interfaces><NetworkInterface name="lo"/></Interfaces>'
    taken = Domain(domain - 1, f"<CycloneDDS><Domain><General>{interfaces}</General></Domain></CycloneDDS>")
    with pytest.raises(DavisError, match="another ROS_DOMAIN_ID"):
        Bus("lo", domain - 1)
    del taken


def test_an_unknown_interface_and_an_unsafe_binding_are_refused(domain):
    with pytest.raises(DavisError, match=r"no network interface 'eht0'; this computer has .*lo"):
        Bus("eht0", domain)
    with pytest.raises(DavisError, match=r"11\.0\.1 is unsafe"):
        require_safe_version("11.0.1")
