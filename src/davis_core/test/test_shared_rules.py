import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core import motor, rules, starts
from davis_core.arrays import bearing, wrap
from davis_core.config import CONFIG
from davis_core.depth import DepthGeometry
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot

ROBOT, PITCH = load_robot(), load_pitch()
SHARE = st.floats(0, 1)
seeded = settings(derandomize=True, deadline=None)


@seeded
@given(st.floats(-500, 500), st.floats(-60, 60))
def test_a_motor_stays_inside_its_curve(wanted, speed):
    torque = motor.deliverable(np, ROBOT.curve, wanted, speed)
    assert np.all((torque * wanted >= 0) & (np.abs(torque) <= np.minimum(abs(wanted), ROBOT.torque_limit)))
    if wanted * speed > 0:
        assert not torque[abs(speed) >= ROBOT.curve.no_load_speed].any()


@seeded
@given(SHARE, SHARE)
def test_starts_lie_where_the_protocols_say(first, second):
    robot, yaw, ball = starts.penalty(np, PITCH, first, second)
    assert 2 - 1e-9 <= np.linalg.norm(ball - robot) <= 3.5 + 1e-9 and abs(yaw) <= np.radians(100)
    assert wrap(bearing(np, ball - robot) - yaw) == pytest.approx(0, abs=1e-9)
    robot, yaw, ball = starts.free_kick(np, PITCH, first, second)
    assert (
        np.linalg.norm(ball - robot) >= 0.45 - 1e-9 and -5 - 1e-9 <= ball[0] <= -1 + 1e-9 and abs(ball[1]) <= 3 + 1e-9
    )


@pytest.mark.parametrize(
    ("touches", "end", "scored"),
    [
        ({0}, (0.12, 1.1, 0.11), True),
        ({0, 10}, (0.12, 0, 0.11), True),
        ({0, 11}, (0.12, 0, 0.11), False),
        (set(), (0.12, 0, 0.11), False),
        ({0}, (0.10, 0, 0.11), False),
        ({0}, (0.12, 1.3, 0.11), False),
        ({0}, (0.12, 0, 1.9), False),
    ],
    ids=["goal", "one long kick", "second touch", "untouched", "on the line", "wide", "over"],
)
def test_a_score_is_the_whole_ball_over_the_line_from_one_kick(touches, end, scored):
    kick = rules.no_kick(np)
    for step in range(30):
        ball = np.array(end if step == 29 else (-1, 0, 0.11))
        kick = rules.judge(np, PITCH, kick, np.bool_(step in touches), ball, 0.11, 0.02)
    assert kick.scored == scored


def test_depth_is_scaled_as_in_the_paper():
    metres = np.array([0, np.nan, 0.29, 2.5, 5, 9, np.inf])
    np.testing.assert_array_equal(DepthGeometry().normalise(np, metres), [-1, -1, -1, 0, 1, 1, 1])


def test_a_users_config_folder_replaces_the_shipped_one(tmp_path):
    config = shutil.copytree(CONFIG, tmp_path / "config")
    (config / "pitch.yaml").write_text((CONFIG / "pitch.yaml").read_text().replace("width: 2.4", "width: 2.6"))
    script = "from davis_core.pitch import load_pitch; print(load_pitch().goal.width)"
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"DAVIS_CONFIG": config}) == b"2.6\n"
    )
