"""The shipped dribblers where no protocol takes them: out of a brisk walk, and for longer than they ever trained."""

import math
from contextlib import closing

import numpy as np
import pytest

from davis_eval.referee import Referee
from davis_eval.results import SUCCESS, Setup
from davis_eval.runner import Runner

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("protocol", ["reach", "obstacle"])]


class OutOfAWalk(Referee):
    def __init__(self, placement, world):
        super().__init__(placement, world)
        random = np.random.default_rng(placement.seed)
        self.velocity, self.at = random.choice([-1, 1], 3) * [0.6, 0.3, 0.8], random.uniform(1, 1.5)

    def _judge(self, truth):
        self.wants_skill = self.time > self.at
        return SUCCESS if self.time > self.at + 1.5 else None


class WaitingThenCircling(Referee):
    def _judge(self, truth):
        self.wants_skill, self.ball_speed, self.course = True, float(self.time > 40), 0.3 * max(self.time - 40, 0)
        if math.dist(truth.ball[:2], truth.position[:2]) > 0.8:
            return "ball too far"
        return SUCCESS if self.time > 60 else None


def outcomes(protocol, referee, trials):
    with closing(Runner(Setup(protocol=protocol, seed=0, model=None, sim="mujoco", conditions="nominal"))) as runner:
        place = runner.protocol.place
        runner.protocol = runner.protocol._replace(referee=referee, place=lambda seed: place(seed)._replace(post=None))
        return {runner.trial(seed).outcome for seed in range(trials)}


def test_a_dribbler_takes_over_in_mid_step(protocol):
    assert outcomes(protocol, OutOfAWalk, 20) == {SUCCESS}


def test_what_a_dribbler_remembers_stays_sound_for_a_minute(protocol):
    assert outcomes(protocol, WaitingThenCircling, 1) == {SUCCESS}
