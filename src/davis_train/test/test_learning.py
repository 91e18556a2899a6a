import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from davis_core.errors import DavisError
from davis_core.robot import load_robot
from davis_core.starts import Start
from davis_train import bank, ppo
from davis_train.features import AXIAL, POLAR, join, joint_mirror, sides
from davis_train.layers import Moments
from davis_train.recipe import RECIPES, Annealing, load_recipe
from davis_train.rollout import GAMMA
from davis_train.skills import load_skill
from davis_train.world import Bank

ANNEALING = Annealing(start=10, end=110, pause_above=0.5, grace=60)


def test_annealing_follows_a_square_root_and_waits_for_a_poor_encoder_until_the_grace():
    assert [ANNEALING.beta(0, millions, 0.1) for millions in (0, 10, 35, 110, 500)] == [0, 0, 0.5, 1, 1]
    assert ANNEALING.beta(0.2, 35, 0.9) == 0.2
    assert ANNEALING.beta(0.2, 74, 0.9) == pytest.approx(0.8)


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.floats(0, 200), st.floats(0, 2))
def test_annealing_never_goes_back(last, millions, loss):
    assert last <= ANNEALING.beta(last, millions, loss) <= 1


def test_advantages_are_discounted_sums_that_stop_at_an_episodes_end():
    reward, done, decay = (
        np.array([[0.0], [1], [0], [2]]),
        np.array([[False], [True], [False], [False]]),
        GAMMA * ppo.LAMBDA,
    )
    last = 2 + GAMMA * 3
    found = ppo.advantages(reward, 0 * reward, done, np.array([3.0]))
    np.testing.assert_allclose(found[:, 0], [decay, 1, decay * last, last], rtol=1e-6)


def test_running_moments_match_all_the_data_with_its_mirror_image():
    mirror, random = join(AXIAL, sides(POLAR), joint_mirror(load_robot())), np.random.default_rng(0)
    batches, moments = random.normal(random.normal(size=(5, 1, 34)), 2, (5, 100, 34)), Moments.new(34)
    for batch in batches:
        moments = moments.updated(batch.mean(0), (batch**2).mean(0), mirror, 0.1)
    everything = np.concatenate([*batches, *mirror(batches)])
    np.testing.assert_allclose(moments.mean, everything.mean(0), atol=1e-5)
    np.testing.assert_allclose(moments.variance, everything.var(0), rtol=1e-4)
    np.testing.assert_allclose(moments.normalise(mirror(batches[0])), mirror(moments.normalise(batches[0])), atol=1e-5)


def test_a_banked_moment_is_moved_and_turned_as_a_whole():
    qpos, qvel = np.zeros((1, 39)), np.zeros((1, 37))
    qpos[0, :4], qpos[0, -7:-3], qvel[0, 0], qvel[0, -6] = (5, 5, 0.7, 1), (6, 5, 0.1, 1), 1, 2
    moved, speeds, _ = bank.lay(Bank(qpos, qvel, np.zeros((1, 25))), np.float32(0), Start(np.ones(2), np.pi / 2, None))
    np.testing.assert_allclose(moved[:7], [1, 1, 0.7, 0.5**0.5, 0, 0, 0.5**0.5], atol=1e-6)
    np.testing.assert_allclose(
        [moved[-7:-4], speeds[:3], speeds[-6:-3]], [[1, 2, 0.1], [0, 1, 0], [0, 2, 0]], atol=1e-6
    )


def test_fine_tuning_holds_the_curriculum_at_its_end():
    recipe = load_recipe("shoot")
    short = recipe.fine_tuning("shoot", 10)
    assert short.knobs(10) == pytest.approx(recipe.knobs(recipe.million_steps))
    assert (short.knobs(0)["difficulty"], short.beta(0, 0, 9), short.starts_from) == (1, 1, "shoot")


def test_ablations_of_the_schedule():
    recipe = load_recipe("shoot")
    flat = recipe.changed(ablations=["no-curriculum"]).knobs(0)
    assert (flat["difficulty"], flat["close_starts"], flat["entropy"]) == (1, 0, recipe.knobs(0)["entropy"])
    assert (recipe.beta(0, 0, 0), recipe.changed(ablations=["no-annealing"]).beta(0, 0, 0)) == (0, 1)
    with pytest.raises(DavisError, match="no-brain"):
        recipe.changed(ablations=["no-brain"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rewards": {"gaol": 1}}, "gaol"),
        ({"worlds": 0}, "worlds"),
        ({"shoves": -1}, "shoves"),
        ({"schedule": {"entropy": float("nan")}}, "finite"),
    ],
)
def test_a_users_recipe_is_checked(tmp_path, change, reason):
    (path := tmp_path / "mine.yaml").write_text(
        yaml.dump(yaml.safe_load((RECIPES / "shoot.yaml").read_text()) | change)
    )
    with pytest.raises(DavisError, match=reason):
        load_recipe("shoot", path)


def test_a_users_recipe_need_not_name_every_reward_or_the_shoves(tmp_path):
    mine = yaml.safe_load((RECIPES / "dribble.yaml").read_text())
    del mine["shoves"], mine["rewards"]["on_course"]
    (path := tmp_path / "mine.yaml").write_text(yaml.dump(mine))
    knobs, shipped = load_recipe("dribble", path).knobs(500), load_recipe("dribble").knobs(500)
    assert shipped.keys() - knobs.keys() == {"reward/on_course"}
    assert knobs["shoves"] == 1 < shipped["shoves"]


def test_the_ablations_recipe_ends_on_the_encoders_answers():
    recipe = load_recipe("shoot", RECIPES / "shoot_ablations.yaml")
    assert recipe.beta(0, recipe.million_steps, 9) == 1


def test_an_unknown_skill_is_refused_with_the_choices():
    with pytest.raises(DavisError, match="dribble, obstacle_dribble"):
        load_skill("juggle")
