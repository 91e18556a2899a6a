"""The referees of the dribbling protocols. Each also steers, as an operator who watches the ball would."""

import math
from abc import abstractmethod

import numpy as np

from davis_core.arrays import bearing, direction, heading, wrap
from davis_core.observation import POLICY_RATE
from davis_eval.courses import MOVE_RANGE, RUN_IN
from davis_eval.referee import Placement, Referee, StopReferee
from davis_eval.results import SUCCESS
from davis_sim.engine import Truth
from davis_sim.world import World

SPEED = 1.0  # m/s asked of the ball
ENGAGE_SPEED, ENGAGE_TIME = 0.15, 5.0  # m/s after a touch, within so many s
BAND_CENTRE, BAND_HALF_WIDTH, BAND_SPEED = 0.42, 0.10, (0.2, 1.5)  # m from the pelvis, and m/s
BAND_DWELL, FAR_FIELD = 3.5, 0.8  # s out of the band, and m, that lose the ball
WAYPOINT_RADIUS, WAYPOINT_TIME = 0.75, 5.0  # m, s
TARGET_RADIUS = 1.0  # m


class DribbleReferee(Referee):
    """What the dribbling protocols share: engagement, the band, E_vel and R_bib, and steering by waypoints."""

    RING = 12  # directions to which the command snaps; 0 is any angle

    def __init__(self, placement: Placement, world: World) -> None:
        """Call for the skill, straight up the field."""
        super().__init__(placement, world)
        self.wants_skill, self.ball_speed = True, SPEED
        self._touched, self._engaged_at = False, math.inf
        self._in_band_at = self._waypoint_at = 0.0
        self._next = 0  # waypoint
        self._errors, self._held, self._beats = 0.0, 0, 0

    def _judge(self, truth: Truth) -> str | None:
        velocity = truth.ball_velocity[:2]
        speed = math.hypot(*velocity)
        self._touched |= truth.touch
        if not self._engaged and self._touched and speed > ENGAGE_SPEED:
            self._engaged_at = self._in_band_at = self._waypoint_at = self.time
        if self._engaged and self.ball_speed:
            wanted = direction(np, self.course)
            held = abs(_gap(truth) - BAND_CENTRE) <= BAND_HALF_WIDTH and BAND_SPEED[0] <= speed <= BAND_SPEED[1]
            if held and velocity @ wanted >= 0:
                self._in_band_at, self._held = self.time, self._held + 1
            self._errors, self._beats = self._errors + math.dist(velocity, self.ball_speed * wanted), self._beats + 1
            self._metrics["e_vel_m_s"] = self._errors / self._beats
            if self._held:
                self._metrics["r_bib"] = self._held / self._beats
        if self._ended:
            return self._ended[1]
        if not self._engaged and self.time > ENGAGE_TIME:
            return "never engaged"
        return self._play(truth)

    @abstractmethod
    def _play(self, truth: Truth) -> str | None:
        """Steer, and return the outcome if the trial is over."""

    @property
    def _engaged(self) -> bool:
        return self._engaged_at <= self.time

    def _lost(self, truth: Truth) -> str | None:
        """Return how the robot has lost control of the ball, if it has."""
        if not self._engaged:
            return None
        if _gap(truth) > FAR_FIELD:
            return "ball too far"
        return "out of the band" if self.time - self._in_band_at > BAND_DWELL else None

    def _aim(self, pull: np.ndarray) -> None:
        angle = float(bearing(np, pull))
        self.course = round(angle / math.tau * self.RING) * math.tau / self.RING if self.RING else angle

    def _follow(self, truth: Truth) -> float:
        """Steer for the next waypoint, and return the ball's distance from it; the last is never passed."""
        points, ball = self.placement.waypoints, truth.ball[:2]
        if self._next < len(points) - 1 and math.dist(ball, points[self._next]) < WAYPOINT_RADIUS:
            self._next, self._waypoint_at = self._next + 1, self.time
        self._aim(points[self._next] - ball)
        return math.dist(ball, points[self._next])

    @property
    def _on_last_leg(self) -> bool:
        return self._next == len(self.placement.waypoints) - 1

    def _late(self) -> bool:
        """Whether the ball has taken longer over the whole route than the slalom allows: 5 s for each 2 m."""
        route = np.vstack([self.placement.start.ball, self.placement.waypoints])
        return self.time - self._engaged_at > WAYPOINT_TIME * np.linalg.norm(np.diff(route, axis=0), axis=1).sum() / 2


class SlalomReferee(DribbleReferee):
    """The ball must reach every waypoint in time, under control."""

    REPULSION, REPULSION_RANGE = 0.6, 1.2  # beside an attraction of 1, within so many m of a pole

    def _play(self, truth: Truth) -> str | None:
        distance, ball = self._follow(truth), truth.ball[:2]
        if failure := self._lost(truth):
            return failure
        if self._on_last_leg and distance < WAYPOINT_RADIUS:
            return SUCCESS
        away = ball - self.placement.poles
        ranges = np.linalg.norm(away, axis=1, keepdims=True)
        push = self.REPULSION * (away / ranges * (ranges < self.REPULSION_RANGE)).sum(0)
        self._aim((self.placement.waypoints[self._next] - ball) / distance + push)
        return "too slow" if self._engaged and self.time - self._waypoint_at > WAYPOINT_TIME else None


class ReachReferee(DribbleReferee):
    """The ball must come within 1 m of the target, under control and clear of any pole."""

    TOLERANCES = (("within_0_5_m", 0.5), ("within_1_m", TARGET_RADIUS), ("within_1_5_m", 1.5))
    POLE_CLEARANCE = 0.25  # m from a pole's axis to the ball's centre or the pelvis

    def __init__(self, placement: Placement, world: World) -> None:
        """Begin at the full distance."""
        super().__init__(placement, world)
        self._approach(world.truth)

    def _judge(self, truth: Truth) -> str | None:
        self._approach(truth)
        ending = super()._judge(truth)
        return SUCCESS if ending and self._metrics["within_1_m"] else ending

    def _play(self, truth: Truth) -> str | None:
        self._follow(truth)
        for pole in self.placement.poles:
            if min(math.dist(pole, truth.ball[:2]), math.dist(pole, truth.position[:2])) < self.POLE_CLEARANCE:
                return "hit the pole"
        if self._metrics["within_0_5_m"]:
            return SUCCESS
        return self._lost(truth) or ("too slow" if self._late() else None)

    def _approach(self, truth: Truth) -> None:
        metrics, distance = self._metrics, math.dist(truth.ball[:2], self.placement.waypoints[-1])
        closest = metrics["closest_m"] = min(metrics.get("closest_m", math.inf), distance)
        metrics |= {key: closest < radius for key, radius in self.TOLERANCES}
        if closest < TARGET_RADIUS:
            metrics.setdefault("time_to_target_s", self.time)


class TurnReferee(DribbleReferee):
    """The command swings once, and the ball's direction is compared before and after."""

    RING = 0
    BEFORE, WAIT, AFTER = 0.6, 2.0, 1.5  # s: the window before the swing, the pause after it, and the second window

    def __init__(self, placement: Placement, world: World) -> None:
        """Start straight."""
        super().__init__(placement, world)
        self._swung_at = math.inf

    def _play(self, truth: Truth) -> str | None:
        run = math.dist(truth.ball[:2], self.placement.start.ball)
        if self._swung_at == math.inf:
            if self._engaged and self.time > self.BEFORE and run >= RUN_IN:
                self._swung_at, self.course = self.time, self.placement.turn
            elif self.time - self._engaged_at > WAYPOINT_TIME:
                return "too slow"
        if (failure := self._lost(truth)) or self.time < self._swung_at + self.WAIT + self.AFTER:
            return failure
        turned = wrap(self._travel(self.time, self.AFTER) - self._travel(self._swung_at, self.BEFORE))
        self._metrics["turn_ratio"] = turned / self.placement.turn
        return SUCCESS

    def _travel(self, end: float, window: float) -> float:
        first, last = (self._seen[round(time * POLICY_RATE)].ball for time in (end - window, end))
        return float(bearing(np, last - first))


class CourseReferee(DribbleReferee):
    """The operator stops the ball at the last target, and both it and the robot must finish within 1 m of that."""

    STOP_AT, STOP_TIME = 0.4, 2.0  # m from the target at which the stick is let go, and s until the finish is judged

    def __init__(self, placement: Placement, world: World) -> None:
        """Start on the first leg."""
        super().__init__(placement, world)
        self._stopped_at = math.inf

    def _play(self, truth: Truth) -> str | None:
        if truth.post_touch:
            return "hit the post"
        if self.ball_speed:
            if self._follow(truth) < self.STOP_AT and self._on_last_leg:
                self.ball_speed, self._stopped_at = 0.0, self.time
            return "too slow" if self._late() else None
        if self.time < self._stopped_at + self.STOP_TIME:
            return None
        furthest = max(math.dist(self.placement.waypoints[-1], point[:2]) for point in (truth.ball, truth.position))
        return SUCCESS if furthest < TARGET_RADIUS else "off the target"


class ObstacleReferee(DribbleReferee):
    """Under one constant command, the robot and the ball must pass the post and touch nothing."""

    def _play(self, truth: Truth) -> str | None:
        if failure := "hit the post" if truth.post_touch else self._lost(truth):
            return failure
        if min(truth.ball[0], truth.position[0]) >= self.placement.waypoints[-1, 0]:
            return SUCCESS
        return "too slow" if self._late() else None


class RecoveryReferee(DribbleReferee):
    """The ball is moved out of view in mid-dribble, and must be seen and then engaged again in time."""

    MOVE_AFTER = 1.5  # s of dribbling
    SEE_TIME, REGAIN_TIME = 6.0, 12.0  # s
    _NUDGE = 0.05  # rad by which a bearing that is in view is swung outwards

    def __init__(self, placement: Placement, world: World) -> None:
        """Start straight."""
        super().__init__(placement, world)
        self._moved_at = math.inf

    def _play(self, truth: Truth) -> str | None:
        metrics, since = self._metrics, self.time - self._moved_at
        if self._moved_at == math.inf:
            if self.time >= self._engaged_at + self.MOVE_AFTER:
                self._hide_ball(truth)
            return None
        if self._world.in_view(truth.ball):
            metrics.setdefault("time_to_see_s", since)
        if "time_to_see_s" not in metrics:
            return "not seen again" if since > self.SEE_TIME else None
        if self._touched and math.hypot(*truth.ball_velocity[:2]) > ENGAGE_SPEED and _gap(truth) < FAR_FIELD:
            metrics["time_to_regain_s"] = since
            return SUCCESS
        return "not regained" if since > self.REGAIN_TIME else None

    def _hide_ball(self, truth: Truth) -> None:
        distance = np.random.default_rng([self.placement.seed, 1]).uniform(*MOVE_RANGE)
        angle, radius = wrap(self.placement.turn), self._world.draw.ball_radius
        while True:
            place = truth.position[:2] + distance * direction(np, heading(np, truth.quaternion) + angle)
            rim = np.append(place, radius) + 2 * radius * np.vstack([np.eye(3), -np.eye(3)])
            if not any(self._world.in_view(point) for point in rim):
                break
            angle += math.copysign(self._NUDGE, angle)
        self._world.engine.move_ball(place)
        self._moved_at, self._touched = self.time, False


class DribbleStopReferee(StopReferee):
    """A dribbler, going straight or just told to turn, is handed to `walk` with the ball at its feet."""

    TURN_LEAD = 1.0  # s before the stop

    def _judge(self, truth: Truth) -> str | None:
        turning = self.time >= self.placement.stop_at - self.TURN_LEAD
        self.course, self.ball_speed = self.placement.turn * turning, SPEED
        return super()._judge(truth)


def _gap(truth: Truth) -> float:
    return math.dist(truth.ball[:2], truth.position[:2])
