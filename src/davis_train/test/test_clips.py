from pathlib import Path

import jax
import mujoco
import numpy as np
import pytest

from davis_core.errors import DavisError
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_train.amp import Prior
from davis_train.clips import read_clip
from davis_train.learner import DEVICES
from davis_train.physics import Physics
from davis_train.reference import retarget

ROBOT = load_robot()
PUBLISHED = Path(__file__).parents[4] / "shared" / "motions"


def marching(frames=60):
    """Rows of a clip whose hips swing while it floats forward at 0.9 m/s."""
    table = np.zeros((frames, 36))
    table[:, 0], table[:, 2], table[:, 3] = 0.03 * np.arange(frames), 1.2, 1
    table[:, 7 + ROBOT.slots] = ROBOT.default[ROBOT.body]
    table[:, [7, 13]] += 0.4 * np.sin(np.arange(frames) / 4)[:, None] * [1, -1]
    return table.round(4)


def text(table, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in table.tolist())


@pytest.fixture(scope="module")
def physics():
    return Physics(ROBOT, load_pitch(), solid_goal=False)


@pytest.mark.parametrize(
    "saved",
    [
        text(marching()),
        "\ufeff" + text(marching()).replace("\n", "\r\n\r\n"),
        text(marching(), ";").replace(".", ","),
        text(marching(), "\t") + "\n" + "\t" * 35,
        text(marching(), " "),
        "My walk\n" + ",".join(["name"] * 36) + "\n" + text(marching(), ", "),
    ],
    ids=["plain", "windows", "decimal commas", "tabs", "spaces", "headings"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    (path := tmp_path / "Walk.CSV").write_text(saved)
    clip = read_clip(path, ROBOT)
    np.testing.assert_array_equal(clip.joints, marching()[:, 7 + ROBOT.slots])
    assert not clip.is_kick


@pytest.mark.parametrize(
    ("saved", "reason"),
    [
        (text(marching()[:, :30]), "30 values"),
        (text(marching()) + "\noops", "line 61"),
        (text(marching() * np.r_[np.ones(7), np.full(29, 57.3)]), "outside its range"),
        (text(marching()[:, np.r_[:3, 4:7, 3, 7:36]][:, np.r_[:3, 5, 6, 3, 4, 7:36]]), "not upright"),
        (text(marching() * np.nan), "finite"),
        ("", "no row of 36"),
    ],
    ids=["short rows", "stray text", "degrees", "attitude", "nan", "empty"],
)
def test_a_bad_table_is_refused_with_the_reason(tmp_path, saved, reason):
    (path := tmp_path / "walk.csv").write_text(saved)
    with pytest.raises(DavisError, match=reason):
        read_clip(path, ROBOT)


def test_arrays_that_are_no_clip_are_refused(tmp_path):
    np.savez(tmp_path / "kick.npz", fps=50)
    with pytest.raises(DavisError, match="body_pos_w"):
        read_clip(tmp_path / "kick.npz", ROBOT)


def test_a_clip_is_grounded_resampled_and_given_velocities(tmp_path, physics):
    (path := tmp_path / "kick.csv").write_text(text(marching()))
    (qpos, qvel, _), is_kick = retarget([read_clip(path, ROBOT)], physics)
    assert len(qpos) == pytest.approx(100, abs=5) and is_kick.all()
    np.testing.assert_allclose(qvel[:, 0], 0.9, atol=1e-3)
    assert np.all(np.abs(qpos[:, 2] - physics.standing_height) < 0.05)


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the published clips are not part of the project")
def test_published_clips_move_as_their_authors_say(physics):
    kick, walk = (read_clip(next(PUBLISHED.glob(name)), ROBOT) for name in ("kick*.npz", "walk*.csv"))
    data, feet = mujoco.MjData(physics.source), []
    for qpos in retarget([kick], physics).moments.qpos:
        data.qpos = qpos
        mujoco.mj_kinematics(physics.source, data)
        feet.append([data.body(f"{side}_ankle_roll_link").xpos.copy() for side in ("left", "right")])
    left, right = np.linalg.norm(np.diff(feet, axis=0), axis=2).max(0) * kick.rate
    assert left < right == pytest.approx(6.8, abs=0.5)
    for clip in (walk, walk._replace(position=None)):
        speed = np.linalg.norm(retarget([clip], physics).moments.qvel[:, :2], axis=1)
        assert np.median(speed) == pytest.approx(1.15, abs=0.2)


@pytest.mark.slow
def test_the_prior_learns_to_prefer_the_clips_and_ignores_the_head(tmp_path, physics):

    (path := tmp_path / "walk.csv").write_text(text(marching()))
    reference = retarget([read_clip(path, ROBOT)], physics)
    prior, random = Prior(physics, reference), np.random.default_rng(0)
    nodding = reference.moments.qpos.copy()
    nodding[:, 7:-7][:, ROBOT.head] += 0.3
    twin = Prior(physics, reference._replace(moments=reference.moments._replace(qpos=nodding)))
    np.testing.assert_allclose(twin.frames, prior.frames, atol=1e-4)

    knobs = {"prior/style": 50.0, "prior/kick_share": 0.0, "prior/rate": 1e-3}
    jittery = (prior.frames + random.normal(0, 1, prior.frames.shape)).astype(np.float32)
    learn = jax.vmap(lambda d, r, k: prior.learn(d, r, jittery, k, knobs), (None, None, 0), axis_name=DEVICES)
    learn, discriminator, replay = jax.jit(learn), prior.new(random), np.zeros_like(jittery)
    for key in jax.random.split(jax.random.key(0), (6, 1)):
        discriminator, replay, _ = jax.tree.map(lambda leaf: leaf[0], learn(discriminator, replay, key))
    assert (
        prior.reward(discriminator, prior.frames, knobs).mean()
        > prior.reward(discriminator, jittery, knobs).mean() + 0.3
    )
