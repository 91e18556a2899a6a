"""The floor's plane in a depth frame, and the check that guards a skill's start."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from davis_core.floor import GEOMETRY, RAYS, find_floor, floor_mismatch
from davis_core.kinematics import camera_pose, link_poses, lowest_point
from davis_core.robot import load_robot

ROBOT = load_robot()
UPRIGHT = np.array([1.0, 0, 0, 0])


def view(q=ROBOT.default, quaternion=UPRIGHT, wall=np.inf, lift=0.0, seed=0):
    """Return a noisy frame with holes, of a floor under the feet and a wall so far ahead, and the true plane."""
    links, rng = link_poses(ROBOT, q, quaternion), np.random.default_rng(seed)
    position, rotation = camera_pose(ROBOT, links)
    height, rays = position[2] - lowest_point(ROBOT, links) + lift, RAYS @ rotation.T
    metres = np.minimum(height / np.maximum(-rays[..., 2], 1e-9), wall / np.maximum(rays[..., 0], 1e-9))
    metres = np.minimum(metres * rng.normal(1, 0.012, metres.shape), GEOMETRY.far) * (rng.random(metres.shape) > 0.1)
    return metres.astype("f4"), rotation[2], height


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.floats(-0.8, 0.8), st.floats(-0.2, 0.3), st.floats(-0.05, 0.05), st.floats(2.2, 6), st.integers(0, 99))
@example(yaw=0, pitch=0, lean=0, wall=2.201171875, seed=21)
def test_the_floor_is_found_beside_a_wall_to_half_a_degree(yaw, pitch, lean, wall, seed):
    q, quaternion = np.append(ROBOT.default[ROBOT.body], [yaw, pitch]), np.array([1, lean, -lean, 0.3])
    quaternion /= np.linalg.norm(quaternion)
    metres, up, height = view(q, quaternion, wall, seed=seed)
    floor = find_floor(metres, up)
    assert np.degrees(np.arccos(floor.up @ up)) < 0.5
    assert floor.height == pytest.approx(height, abs=0.02)
    assert floor_mismatch(ROBOT, metres, q, quaternion, standing=True) == ""


@pytest.mark.parametrize(
    ("metres", "reason"),
    [
        (view(ROBOT.default + 0.1 * np.eye(25)[-1])[0], "tilted by 6 degrees"),
        (view()[0] * 1.25, "depth units"),
        (view(wall=0.6)[0], "no floor"),
        (view()[0] * 0, "no floor"),
        (np.ones((80, 168), "f4"), "tilted"),
    ],
    ids=["slipped head", "wrong scale", "wall", "covered", "flat image"],
)
def test_a_floor_that_is_not_where_it_should_be_is_named(metres, reason):
    assert reason in floor_mismatch(ROBOT, metres, ROBOT.default, UPRIGHT, standing=True)


def test_a_hanging_robot_may_be_at_any_height_but_not_in_an_unknown_pose():
    metres = view(lift=0.3)[0]
    assert floor_mismatch(ROBOT, metres, ROBOT.default, UPRIGHT, standing=False) == ""
    assert "unknown" in floor_mismatch(ROBOT, metres, ROBOT.default * np.nan, UPRIGHT, standing=False)
