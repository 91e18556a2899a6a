import numpy as np
import pytest

from davis_core.depth import DEPTH_RATE
from davis_core.model import Percept
from davis_core.progress import SEARCH, Ending, Progress

NEAR, FAR, UNSEEN = 0.4, 2.0, None


def watch(script, objects=("goal", "ball"), **options):
    """Show the ball at each distance for so many seconds, and return the first ending and its time."""
    progress, frames = Progress(objects, 0.0, **options), 0
    for distance, seconds in script:
        for _ in range(round(seconds * DEPTH_RATE)):
            frames += 1
            centres = np.array([[3.0, 0, 0], [distance or 0.1, 0, -1.1]])
            progress.see(Percept(np.zeros(1), centres, np.array([1.0, float(bool(distance))])), frames / DEPTH_RATE)
            if ending := progress.ending(frames / DEPTH_RATE):
                return ending, frames / DEPTH_RATE
    return None, None


def test_a_shot_ends_soon_after_the_ball_leaves():
    assert watch([(FAR, 2), (NEAR, 1), (FAR, 2)]) == (Ending.KICKED, pytest.approx(3.6, abs=0.1))


def test_a_ball_that_vanishes_from_the_foot_has_been_kicked():
    assert watch([(NEAR, 1), (UNSEEN, 3)])[0] is Ending.KICKED


def test_two_wrong_estimates_end_nothing():
    assert watch([(NEAR, 1), (FAR, 2 / DEPTH_RATE), (NEAR, 3)])[0] is None


def test_a_shot_that_never_reaches_its_ball_times_out():
    assert watch([(FAR, 30)]) == (Ending.TIMED_OUT, pytest.approx(20, abs=0.1))


def test_a_dribble_outlasts_long_touches_short_losses_and_the_time_limit():
    assert watch([(NEAR, 5), (FAR, 5), (NEAR, 5), (UNSEEN, SEARCH - 1), (NEAR, 30)], steered=True)[0] is None


@pytest.mark.parametrize("steered", [False, True])
def test_a_ball_that_stays_unseen_is_lost(steered):
    assert watch([(FAR, 1), (UNSEEN, 9)], steered=steered) == (Ending.BALL_LOST, pytest.approx(1 + SEARCH, abs=0.1))


def test_a_false_sighting_does_not_prolong_the_search():
    script = [(FAR, 1), (UNSEEN, 4), (FAR, 2 / DEPTH_RATE), (UNSEEN, 9)]
    assert watch(script) == (Ending.BALL_LOST, pytest.approx(1 + SEARCH, abs=0.1))


def test_a_model_without_a_ball_can_only_time_out():
    assert watch([(UNSEEN, 30)], objects=())[0] is Ending.TIMED_OUT
