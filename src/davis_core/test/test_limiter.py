import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from davis_core.limiter import MAX_KD_FACTOR, MAX_KP_FACTOR, Limited, damping, well_formed
from davis_core.link import Setpoint
from davis_core.robot import load_robot

ROBOT = load_robot()
JOINTS = len(ROBOT.joints)
anything = arrays(float, JOINTS, elements=st.floats(allow_nan=False, allow_infinity=False))
measured = arrays(float, JOINTS, elements=st.floats(-1e3, 1e3))


def limit(command, q, dq):
    return Limited(ROBOT, command).at(q.tolist(), dq.tolist())


@settings(derandomize=True, deadline=None, max_examples=200)
@given(anything, anything, anything, measured, measured)
def test_f09_no_command_exceeds_a_limit(target, kp, kd, q, dq):
    bounded = limit(Setpoint(target, kp, kd), q, dq)
    torque = bounded.kp * (bounded.q - q) - bounded.kd * dq
    assert np.all((np.abs(torque) <= ROBOT.torque_limit * (1 + 1e-9))[ROBOT.body])
    assert np.all((ROBOT.lower <= bounded.q) & (bounded.q <= ROBOT.upper))
    assert np.all((bounded.kp >= 0) & (bounded.kp <= MAX_KP_FACTOR * ROBOT.kp))
    assert np.all((bounded.kd >= 0) & (bounded.kd <= MAX_KD_FACTOR * ROBOT.kd))
    assert np.allclose(limit(bounded, q, dq).kp, bounded.kp)


@settings(derandomize=True, deadline=None)
@given(arrays(float, (2, JOINTS), elements=st.floats(-0.15, 0.15)))
def test_a_gentle_command_passes_unchanged(offsets):
    command = Setpoint(ROBOT.default + offsets[0], ROBOT.kp, ROBOT.kd)
    bounded = limit(command, ROBOT.default, 10 * offsets[1])
    assert np.array_equal([bounded.q, bounded.kp, bounded.kd], [command.q, command.kp, command.kd])


@settings(derandomize=True, deadline=None)
@given(measured, measured)
def test_damping_only_takes_energy_out(q, dq):
    bounded = limit(damping(ROBOT), q, dq)
    assert not bounded.kp.any()
    assert np.all(bounded.kd > 0)


def test_non_finite_and_short_commands_are_malformed():
    assert well_formed(ROBOT, damping(ROBOT))
    assert not well_formed(ROBOT, Setpoint(ROBOT.default * np.nan, ROBOT.kp, ROBOT.kd))
    assert not well_formed(ROBOT, Setpoint(ROBOT.default, ROBOT.kp, ROBOT.kd * np.inf))
    assert not well_formed(ROBOT, Setpoint(ROBOT.default[:1], ROBOT.kp, ROBOT.kd))
