"""The referees and layouts, against a puppet whose motion is written down, so that each right verdict is known."""

import math
from collections import Counter

import numpy as np
import pytest

from davis_core.arrays import bearing, direction, wrap
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_eval import courses
from davis_eval.protocols import PROTOCOLS
from davis_eval.referee import TICKS_PER_BEAT, StopReferee
from davis_eval.results import SUCCESS, Setup, describe, load, save, summarise, wilson
from davis_sim.engine import TICK, Truth

BEAT = TICK * TICKS_PER_BEAT
DRIBBLES = [name for name, protocol in PROTOCOLS.items() if "dribble" in protocol.model]


class Puppet:
    """Stands where a referee expects a world."""

    command = None

    def __init__(self, placement):
        self.robot, self.ball, self.yaw = placement.start.robot.copy(), placement.start.ball.copy(), 0.0
        self.velocity, self.height, self.touch, self.post = np.zeros(2), 0.78, False, placement.post
        self.draw = self.engine = self
        self.ball_radius = 0.11

    @property
    def truth(self):
        zeros, joints = np.zeros(3), np.zeros(len(load_robot().joints))
        attitude = np.array([math.cos(self.yaw / 2), 0, 0, math.sin(self.yaw / 2)])
        hit = bool(self.post) and math.dist(self.post[:2], self.ball) < self.post.radius + self.ball_radius
        ball = np.array([*self.ball, self.ball_radius]), np.array([*self.velocity, 0])
        body = np.array([*self.robot, self.height]), attitude, zeros, zeros, zeros, joints, joints, joints
        return Truth(*body, *ball, self.touch, self.touch, 300.0, False, hit)

    def in_view(self, point):
        return abs(wrap(bearing(np, point[:2] - self.robot) - self.yaw)) < 0.75

    def move_ball(self, position):
        self.ball, self.velocity = position, np.zeros(2)


def play(protocol, seed, move):
    placement = PROTOCOLS[protocol].place(seed)
    puppet = Puppet(placement)
    referee = PROTOCOLS[protocol].referee(placement, puppet)
    while referee.outcome is None:
        assert referee.time < 120
        move(puppet, referee)
        puppet.ball = puppet.ball + BEAT * puppet.velocity
        referee._beat = [puppet.truth] * (TICKS_PER_BEAT - 1)
        referee.watch()
    return referee.record()


def shooter(velocity=(4, 0), touches=(1.0,), falls_at=math.inf):
    def move(puppet, referee):
        puppet.touch = any(abs(referee.time - time) < BEAT / 2 for time in touches)
        puppet.velocity = np.array(velocity, float) if puppet.touch else puppet.velocity * 0.99
        puppet.height = 0.3 if referee.time > falls_at else puppet.height

    return move


def dribbler(gap=0.42, pace=1.0, gain=1.0):
    def move(puppet, referee):
        angle = gain * referee.course
        puppet.touch, puppet.yaw = True, angle
        puppet.velocity = pace * referee.ball_speed * direction(np, angle)
        puppet.robot = puppet.ball + BEAT * puppet.velocity - gap * direction(np, angle)

    return move


@pytest.mark.parametrize(
    ("move", "outcome"),
    [
        (shooter(), SUCCESS),
        (shooter(touches=(1.0, 1.2)), SUCCESS),
        (shooter(touches=(1.0, 1.24)), "second touch"),
        (shooter((4, 3.2)), "wide"),
        (shooter((0.7, 0)), "short"),
        (shooter(touches=()), "no kick"),
        (shooter(touches=(19.9,)), "short"),
        (shooter(falls_at=3.9), "fell"),
        (shooter(falls_at=4.1), SUCCESS),
    ],
)
def test_a_shot_gets_its_verdict(move, outcome):
    assert play("penalty", 0, move).outcome == outcome


def test_a_ball_that_comes_back_off_a_post_is_not_called_short():
    def move(puppet, referee):
        shooter()(puppet, referee)
        puppet.velocity = -abs(puppet.velocity) if puppet.ball[0] > -0.2 else puppet.velocity

    assert play("penalty", 0, move).outcome == "off the frame"


def test_a_shot_is_measured_at_its_first_touch():
    trial = play("penalty", 3, shooter())
    assert trial.metrics["time_to_kick_s"] == pytest.approx(1.02)
    assert trial.metrics["ball_speed_m_s"] == 4
    assert trial.metrics["e_ang_deg"] == pytest.approx(
        abs(math.degrees(bearing(np, -np.array(trial.robot_start)))), 0.01
    )
    assert (trial.metrics["r_contact"], play("penalty", 3, shooter((-4, 0))).metrics["r_contact"]) == (1, 0)


@pytest.mark.parametrize("protocol", ["slalom", "reach", "detour", "turn", "dribble-3"])
def test_a_perfect_dribbler_passes_every_stratum(protocol):
    for seed in range(9):
        trial = play(protocol, seed, dribbler())
        assert (trial.outcome, trial.metrics["r_bib"] > 0.99, trial.metrics["e_vel_m_s"] < 0.01) == (SUCCESS, 1, 1)


@pytest.mark.parametrize(
    ("protocol", "move", "outcome"),
    [
        ("slalom", dribbler(gap=0.81), "ball too far"),
        ("slalom", dribbler(gap=0.55), "out of the band"),
        ("slalom", dribbler(pace=1.6), "out of the band"),
        ("slalom", dribbler(pace=0.22), "too slow"),
        ("slalom", dribbler(pace=0.1), "never engaged"),
        ("reach", dribbler(pace=0.22), "too slow"),
        ("dribble-3", dribbler(gap=1.2), "off the target"),
        ("obstacle", dribbler(), "hit the post"),
    ],
)
def test_a_dribble_fails_for_its_cause(protocol, move, outcome):
    assert play(protocol, 1 if protocol != "dribble-3" else 0, move).outcome == outcome


def test_a_detour_that_goes_straight_hits_the_pole():
    def move(puppet, referee):
        referee.course = bearing(np, referee.placement.waypoints[-1] - puppet.ball)
        dribbler()(puppet, referee)

    trial = play("detour", 1, move)
    assert (trial.outcome, trial.metrics["within_1_5_m"]) == ("hit the pole", 0)


def test_a_swerve_passes_the_obstacle():
    def move(puppet, referee):
        referee.course = 0.6 * (referee.time < 2)
        dribbler()(puppet, referee)

    assert play("obstacle", 1, move).outcome == SUCCESS


def test_turns_that_fall_a_tenth_short_have_that_bias(tmp_path):
    evaluation = summarise(Setup("turn"), [play("turn", seed, dribbler(gain=0.9)) for seed in range(8)])
    assert evaluation.figures["turn_bias_percent"] == pytest.approx(10, abs=0.1)
    assert "+45 deg" in describe(evaluation)
    save(evaluation, tmp_path / "turn.json")
    assert load(tmp_path / "turn.json") == evaluation


@pytest.mark.parametrize(
    ("spin", "speed", "outcome"), [(2, 1, SUCCESS), (0, 1, "not seen again"), (2, 0.01, "not regained")]
)
def test_a_moved_ball_is_out_of_view_and_must_be_found_and_regained(spin, speed, outcome):
    def move(puppet, referee):
        if referee.time < 1.51:
            return dribbler()(puppet, referee)
        offset = puppet.ball - puppet.robot
        if not puppet.in_view(puppet.ball):
            puppet.yaw += spin * BEAT
        else:
            puppet.robot = puppet.robot + speed * BEAT * offset / np.linalg.norm(offset)
        puppet.touch = np.linalg.norm(offset) < 0.4
        puppet.velocity = puppet.touch * offset
        return None

    for seed in range(4):
        trial = play("recovery", seed, move)
        assert trial.outcome == outcome
        assert trial.metrics.get("time_to_see_s", math.inf) > BEAT


def test_half_of_the_soft_stops_come_within_half_a_second_of_contact():
    rehearsal = play("penalty", 0, shooter(touches=(4.0,)))
    stops = [StopReferee.timed(PROTOCOLS["soft-stop"].place(seed), rehearsal) for seed in range(200)]
    near = [stop.stop_at - 4.02 for stop in stops if stop.stratum == StopReferee.NEAR_CONTACT]
    assert len(near) == 100
    assert -0.5 <= min(near) < -0.4 < 0.4 < max(near) <= 0.5


@pytest.mark.parametrize("name", PROTOCOLS)
@pytest.mark.parametrize("first", [0, 1234])
def test_the_default_trials_fill_every_cell_equally(name, first):
    protocol = PROTOCOLS[name]
    cells = Counter((place.stratum, place.cell) for place in map(protocol.place, range(first, first + protocol.trials)))
    assert len(cells) > 1
    assert len(set(cells.values())) == 1


def test_shots_start_where_the_protocols_say():
    area = load_pitch().penalty
    for seed in range(300):
        start = PROTOCOLS["penalty"].place(seed).start
        assert area.distance[0] <= math.dist(start.robot, start.ball) <= area.distance[1]
        assert abs(start.yaw) <= area.half_angle
        start = PROTOCOLS["power-shot"].place(seed).start
        assert (start.ball[0], 0.5 <= start.ball[0] - start.robot[0] <= 1) == (-3, True)


@pytest.mark.parametrize("seed", range(9))
def test_a_slalom_has_its_arms_turns_and_waypoints(seed):
    placement = courses.slalom(seed)
    turns, degrees = (int(word) for word in placement.stratum.split() if word.isdecimal())
    legs = np.diff(placement.waypoints, axis=0)
    bends = np.degrees(np.diff(bearing(np, legs)))[1::2]
    assert (len(placement.waypoints), len(placement.poles)) == (2 * turns + 3, turns)
    assert np.linalg.norm(legs, axis=1) == pytest.approx(2)
    assert (np.abs(bends), bends[1:]) == (pytest.approx(degrees), pytest.approx(-bends[:-1]))


@pytest.mark.parametrize("name", DRIBBLES)
def test_a_dribble_starts_far_out_with_the_ball_ahead(name):
    start = PROTOCOLS[name].place(5).start
    assert (*start.robot, start.yaw, math.dist(start.robot, start.ball)) == pytest.approx((-30, 0, 0, 0.6))


@pytest.mark.parametrize(
    ("count", "n", "low", "high"), [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (29, 29, 0.883, 1)]
)
def test_wilson_intervals_equal_the_published_ones(count, n, low, high):
    rate = wilson([True] * count + [False] * (n - count))
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=1e-4)
