"""Referees: each watches one trial through simulator truth, says what the operator is to ask for, and gives a verdict.

The same referee serves a trial in one process and a trial through the ROS graph.
"""

import math
from abc import ABC, abstractmethod
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from davis_core import rules
from davis_core.arrays import bearing, heading, unturn, wrap
from davis_core.observation import POLICY_RATE, projected_gravity
from davis_core.pitch import load_pitch
from davis_core.robot import Robot, load_robot
from davis_core.starts import Start
from davis_eval.gait import gait_metrics, sole_heights
from davis_eval.results import SUCCESS, Trial
from davis_sim.conditions import Conditions
from davis_sim.engine import TICK, Engine, Post, Truth
from davis_sim.world import World

TICKS_PER_BEAT = round(1 / (POLICY_RATE * TICK))
SETTLE = 0.5  # s in `walk`, standing free, before a trial begins
STILL = np.zeros(3)
_NO_POINTS = np.zeros((0, 2))
_BEATS_PER_POINT = 5  # of a recorded path
_CONTACTS = ("touch", "foot_touch", "self_contact", "post_touch")
_AT_REST = 0.05  # m/s
_AT_GOAL = 0.4  # m from the line within which a ball that turns back has hit the goal's frame
_GOALWARD = 0.5  # m/s towards the goal's centre that make a touch count for r_contact


class Placement(NamedTuple):
    """A trial before it begins."""

    seed: int
    start: Start
    stratum: str
    cell: str = ""
    velocity: np.ndarray = STILL  # to ask of `walk`
    stop_at: float = math.inf  # s at which the operator interrupts the skill
    waypoints: np.ndarray = _NO_POINTS  # (n, 2), to which the ball is steered in turn
    poles: np.ndarray = _NO_POINTS  # which only the operator knows of
    post: Post | None = None  # which is solid and can be seen
    turn: float = 0.0  # rad by which the command swings, or the bearing to which the ball is moved
    room: float = 2.0  # m round the route that are kept clear of scenery

    def world(self, engine: Engine, robot: Robot, conditions: Conditions, **options: Any) -> World:
        """Set the trial out; the options are those of `World`."""
        route = np.vstack([self.start.robot, self.waypoints])
        area = np.array([route.min(0) - self.room, route.max(0) + self.room]) if len(self.waypoints) else None
        return World(engine, robot, conditions, self.start, self.seed, post=self.post, area=area, **options)


def has_fallen(position: np.ndarray, quaternion: np.ndarray) -> bool:
    """Tell whether a pelvis in this true pose is that of a fallen robot."""
    return bool(rules.fallen(load_pitch(), position[2], projected_gravity(np, quaternion)))


class Referee(ABC):
    """What every protocol shares: the clock, falls, paths and the measures of how hard the motion is on the robot."""

    def __init__(self, placement: Placement, world: World) -> None:
        """Start the trial's clock."""
        self.placement, self._world, self._pitch = placement, world, load_pitch()
        self.time = 0.0
        self.outcome: str | None = None  # set when the trial is over
        self.wants_skill, self.velocity = False, STILL  # the orders for the operator
        self.course, self.ball_speed = 0.0, 0.0  # and for a steered skill: rad from the pitch's x axis, and m/s
        self._metrics: dict[str, float] = {}
        self._ended: tuple[float, str] | None = None  # when and why the skill handed back to `walk`
        self._beat: list[Truth] = []
        self._seen: list[Truth] = [world.truth]  # one a beat
        self._targets: list[np.ndarray] = []
        self._impact, self._fell = 0.0, False

    def watch(self) -> None:
        """Look at the world; call it after every tick until there is an outcome."""
        self._beat.append(truth := self._world.truth)
        if len(self._beat) < TICKS_PER_BEAT:
            return
        beat, self._beat = self._beat, []
        self.time = len(self._seen) / POLICY_RATE
        contacts: dict[str, Any] = {key: any(getattr(tick, key) for tick in beat) for key in _CONTACTS}
        self._seen.append(truth := truth._replace(**contacts))
        self._impact = max(self._impact, *(tick.foot_load for tick in beat))
        if self._world.command:
            self._targets.append(self._world.command.q)
        self._fell = has_fallen(truth.position, truth.quaternion)
        outcome = self._judge(truth)
        self.outcome = "fell" if self._fell else outcome

    def skill_ended(self, why: str) -> None:
        """Note that the robot has left the skill."""
        self._ended, self.wants_skill = self._ended or (self.time, why), False

    def record(self) -> Trial:
        """Return the finished trial."""
        assert self.outcome is not None
        robot, start, points = load_robot(), self.placement.start, self._seen[::_BEATS_PER_POINT]
        metrics = gait_metrics(sole_heights(robot, self._seen))
        metrics["rms_torque_nm"] = _rms([truth.torque[robot.body] for truth in self._seen])
        if self._impact:
            metrics["foot_impact_n"] = self._impact
        metrics["self_collision"] = fmean(truth.self_contact for truth in self._seen)
        post = self.placement.post
        if len(self._targets) > 1:
            metrics["action_rate_rad_s"] = _rms(np.diff(self._targets, axis=0)[:, robot.body]) * POLICY_RATE
        return Trial(
            seed=self.placement.seed,
            stratum=self.placement.stratum,
            cell=self.placement.cell,
            robot_start=(*_point(start.robot), float(start.yaw)),
            ball_start=_point(start.ball),
            outcome=self.outcome,
            fell=self._fell,
            seconds=self.time,
            metrics={key: float(value) for key, value in (self._metrics | metrics).items()},
            robot_path=[_point(truth.position) for truth in points],
            ball_path=[_point(truth.ball) for truth in points],
            waypoints=[_point(point) for point in self.placement.waypoints],
            poles=[_point(pole) for pole in ([np.array(post)] if post else self.placement.poles)],
        )

    @abstractmethod
    def _judge(self, truth: Truth) -> str | None:
        """Take in one beat, and return the outcome if the trial is over."""


class ShotReferee(Referee):
    """One kick must put the whole ball over the line in time, and the robot must stay on its feet."""

    def __init__(self, placement: Placement, world: World) -> None:
        """Call for the skill."""
        super().__init__(placement, world)
        self.wants_skill, self._kick = True, rules.no_kick(np)
        self._rebounded = False
        self._metrics["r_contact"] = 0.0

    def _judge(self, truth: Truth) -> str | None:
        limits, before, metrics = self._pitch.rules, self._kick, self._metrics
        radius, in_time = self._world.draw.ball_radius, self.time <= limits.time_limit
        kick = rules.judge(np, self._pitch, before, np.bool_(truth.touch), truth.ball, radius, 1 / POLICY_RATE)
        self._kick = kick = kick if in_time else before._replace(since=kick.since)
        if not kick.touched:
            given_up = self._ended is not None and self.time >= self._ended[0] + limits.stay_upright
            return None if in_time and not given_up else self._cause("no kick")
        speed = math.hypot(*truth.ball_velocity)
        metrics["ball_speed_m_s"] = max(metrics.get("ball_speed_m_s", 0.0), speed)
        if not before.touched:
            metrics["time_to_kick_s"] = self.time
            metrics["e_ang_deg"] = math.degrees(abs(wrap(heading(np, truth.quaternion) - bearing(np, -truth.position))))
        kicked = truth.foot_touch or self._seen[-2].foot_touch  # a touch at the very end of a beat acts in the next
        if kicked and -truth.ball_velocity[:2] @ truth.ball[:2] > _GOALWARD * math.hypot(*truth.ball[:2]):
            metrics["r_contact"] = 1.0
        self._rebounded |= truth.ball[0] > -_AT_GOAL and truth.ball_velocity[0] < 0
        decided = kick.crossed or kick.fouled or speed < _AT_REST or not in_time
        if not decided or kick.since < limits.stay_upright:
            return None
        miss = "wide" if kick.crossed else "off the frame" if self._rebounded else "short"
        return SUCCESS if kick.scored else "second touch" if kick.fouled else miss

    def _cause(self, failure: str) -> str:
        return f"{failure} ({self._ended[1]})" if self._ended else failure


class StopReferee(Referee):
    """A moving robot is handed to `walk` at zero speed, and must stay on its feet."""

    NEAR_CONTACT = "near contact"
    WINDOW = 0.5  # s either side of the first touch

    def __init__(self, placement: Placement, world: World) -> None:
        """Call for the skill."""
        super().__init__(placement, world)
        self.wants_skill = True

    @classmethod
    def timed(cls, placement: Placement, rehearsal: Trial) -> Placement:
        """Choose the moment to stop, given how the same trial went when left alone."""
        random, contact = np.random.default_rng([placement.seed, 1]), rehearsal.metrics.get("time_to_kick_s")
        if placement.stratum == cls.NEAR_CONTACT and contact is not None:
            return placement._replace(stop_at=random.uniform(max(contact - cls.WINDOW, 0), contact + cls.WINDOW))
        stratum = placement.stratum if contact is not None else "no contact"
        return placement._replace(stop_at=random.uniform(0.1, 1) * (contact or rehearsal.seconds), stratum=stratum)

    def _judge(self, truth: Truth) -> str | None:
        if self.time >= self.placement.stop_at:
            self.wants_skill = False
        if self._ended is None or self.time < self._ended[0] + self._pitch.rules.stay_upright:
            return None
        stopped = self._seen[round(self._ended[0] * POLICY_RATE)]
        self._metrics["stop_distance_m"] = math.dist(truth.position[:2], stopped.position[:2])
        return SUCCESS


class WalkReferee(Referee):
    """The robot follows one velocity, which may be zero, and then stands."""

    START, FOLLOW, STOP = 1.5, 5.0, 7.0  # s at which measuring begins, the command returns to zero, and the trial ends
    SPEED_ERROR, TURN_ERROR = 0.2, 0.3  # m/s and rad/s allowed in the mean
    STANDING_SPEED = 0.1  # m/s; the most, over the last second, of a robot that has stopped

    def __init__(self, placement: Placement, world: World) -> None:
        """Call for the velocity."""
        super().__init__(placement, world)
        self.velocity = placement.velocity

    def _judge(self, truth: Truth) -> str | None:
        if self.time >= self.FOLLOW:
            self.velocity = STILL
        if self.time < self.STOP:
            return None
        seen, wanted = self._seen[round(self.START * POLICY_RATE) : round(self.FOLLOW * POLICY_RATE)], self.placement
        yaws = np.array([heading(np, past.quaternion) for past in seen])
        velocity = unturn(np, yaws, np.array([past.velocity for past in seen])).mean(0)
        speed_error = self._metrics["velocity_error_m_s"] = math.dist(velocity[:2], wanted.velocity[:2])
        turn_error = abs(wrap(np.diff(yaws)).mean() * POLICY_RATE - wanted.velocity[2])
        self._metrics["yaw_rate_error_rad_s"] = turn_error
        if not wanted.velocity.any():
            self._metrics["drift_m"] = math.dist(truth.position[:2], self._seen[0].position[:2])
        if speed_error > self.SPEED_ERROR or turn_error > self.TURN_ERROR:
            return "off the velocity"
        last_second = math.dist(truth.position[:2], self._seen[-1 - round(POLICY_RATE)].position[:2])
        return SUCCESS if last_second < self.STANDING_SPEED else "not standing"


def _rms(values: list[np.ndarray] | np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def _point(vector: np.ndarray) -> tuple[float, float]:
    return round(float(vector[0]), 3), round(float(vector[1]), 3)
