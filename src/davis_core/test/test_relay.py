import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core.events import Event
from davis_core.link import Motion, Reading
from davis_core.messages import Command, Drive
from davis_core.relay import Relay
from davis_core.robot import load_robot
from davis_core.safety import load_safety

ROBOT, TIMEOUTS = load_robot(), load_safety().timeouts
TICK = 0.005
STILL = Reading(Motion(0.0, ROBOT.default, *np.zeros((2, 25)), np.array([1.0, 0, 0, 0]), np.zeros(3), np.zeros(3)))
HOLD = Command(0, Drive.POSITION, ROBOT.default, ROBOT.kp, ROBOT.kd)


def run(relay, start, ticks):
    """Run the bridge's loop with a watchdog that answers at once; return whether each tick drove the robot."""
    driven = []
    for tick in range(ticks):
        now = start + tick * TICK
        relay.sense(STILL.glance(), now)
        if tick % 4 == 0:
            relay.beat(now)
            relay.obey(HOLD, now)
        driven.append(bool(relay.output(now).kp.any()))
    return driven


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 12), st.floats(0.0, 5.0))
def test_a_bridge_that_wakes_after_the_watchdog_gave_it_up_only_damps(ticks, pause):
    relay = Relay(ROBOT, TIMEOUTS)
    assert all(run(relay, 0.0, ticks))
    woken, last_beat = ticks * TICK + pause, (ticks - 1) // 4 * 4 * TICK
    given_up = woken - last_beat > TIMEOUTS.state
    assert run(relay, woken, 20) == [not given_up] * 20
    assert list(relay.findings(woken + 20 * TICK)) == [Event.BRIDGE_GONE] * given_up
