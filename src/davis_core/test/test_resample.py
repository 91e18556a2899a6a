import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_core.resample import Pinhole, Resampler, unpack_image

GEOMETRY = DepthGeometry()
D455 = Pinhole(848, 480, 427.0, 427.0, 421.3, 243.1)


def ball_image(camera, centre, radius=0.11):
    """Render a ball, given as (forward, left, up), before a wall 4 m away."""
    columns, rows = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
    rays = np.stack([np.ones(rows.shape), (camera.cx - columns) / camera.fx, (camera.cy - rows) / camera.fy], -1)
    a, b = np.sum(rays**2, -1), rays @ centre
    inside = b**2 - a * (centre @ centre - radius**2)
    return np.where(inside > 0, (b - np.sqrt(np.abs(inside))) / a, 4.0).astype(np.float32)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(1.2, 3.0), st.floats(-0.6, 0.6), st.floats(-0.25, 0.25), st.floats(-0.1, 0.1))
def test_f11_a_ball_lands_within_a_pixel_of_its_projection(forward, left, up, roll):
    centre = forward * np.array([1, left, up])
    turn = np.array([[1, 0, 0], [0, np.cos(roll), -np.sin(roll)], [0, np.sin(roll), np.cos(roll)]])
    metres = Resampler(D455, GEOMETRY, roll)(ball_image(D455, centre @ turn), 1.0)
    rows, columns = np.nonzero((metres > 0) & (metres < 3.5))
    assert np.hypot(*(GEOMETRY.project(np, centre) - [columns.mean(), rows.mean()])) < 1


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("padding", [0, 3, 64])
def test_f10_one_scene_gives_one_tensor_in_every_encoding(big_endian, padding):
    rng = np.random.default_rng(1)
    millimetres = rng.integers(0, 7000, (480, 848)).astype("u2") * (rng.random((480, 848)) > 0.1)
    metres = (millimetres * 1e-3).astype("f4")
    metres[millimetres == 0], metres[millimetres < 100], metres[millimetres > 6000] = np.nan, -np.inf, np.inf
    metres[millimetres == 0] = np.nan
    frames = []
    for encoding, image in (("16UC1", millimetres), ("32FC1", metres)):
        rows = (image.byteswap() if big_endian else image).view("u1")
        rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
        unpacked = unpack_image(rows.tobytes(), encoding, 480, 848, rows.shape[1], big_endian)
        frames.append(Resampler(D455, GEOMETRY)(*unpacked))
    np.testing.assert_allclose(*frames, atol=1e-6)
    assert frames[0].dtype == frames[1].dtype == np.float32
    assert frames[0].max() == GEOMETRY.far
    assert not np.any((frames[0] > 0) & (frames[0] < GEOMETRY.near))
    assert 0.1 < np.mean(frames[0] == 0) < 0.2


def test_the_policys_own_geometry_passes_through():
    metres = np.random.default_rng(0).uniform(0.4, 4.9, (GEOMETRY.height, GEOMETRY.width)).astype("f4")
    assert np.array_equal(Resampler(Pinhole.of(GEOMETRY), GEOMETRY)(metres, 1.0), metres)


def test_a_d455_at_the_narrow_end_of_its_tolerance_is_accepted():
    focal = 424 / np.tan(np.radians(42))
    metres = Resampler(Pinhole(848, 480, focal, focal, 423.5, 239.5), GEOMETRY)(np.ones((480, 848), "f4"), 1.0)
    assert metres[:, 6:-6].all()
    assert not metres[:, 0].any()


@pytest.mark.parametrize(
    ("camera", "reason"),
    [
        (Pinhole(640, 480, 385.0, 385.0, 320.0, 240.0), "too narrow"),
        (Pinhole(1280, 720, 915.0, 915.0, 640.0, 360.0), "too narrow"),
        (Pinhole(848, 100, 427.0, 427.0, 424.0, 50.0), "too narrow"),
        (Pinhole(848, 480, 0.0, 0.0, 0.0, 0.0), "needs intrinsics"),
        (Pinhole(848, 480, 427.0, 427.0, np.nan, 240.0), "needs intrinsics"),
        (Pinhole(10**6, 480, 427.0, 427.0, 424.0, 240.0), "at most"),
    ],
)
def test_an_unusable_camera_is_refused(camera, reason):
    with pytest.raises(DavisError, match=reason):
        Resampler(camera, GEOMETRY)


def test_an_unusable_image_is_refused():
    with pytest.raises(DavisError, match="rgb8"):
        unpack_image(bytes(12), "rgb8", 2, 2, 6, False)
    with pytest.raises(DavisError, match="do not hold"):
        unpack_image(bytes(7), "16UC1", 2, 2, 4, False)
    with pytest.raises(DavisError, match="intrinsics are for 848x480"):
        Resampler(D455, GEOMETRY)(np.zeros((240, 424), "u2"), 1e-3)
