"""The layouts of the dribbling protocols.

The robot always starts facing up the field, which is where an operator's stick has its zero. The ball and the course
vary round it instead.
"""

import numpy as np

from davis_core.arrays import bearing, direction
from davis_core.starts import Start
from davis_eval.referee import Placement
from davis_eval.results import DIFFICULTIES
from davis_sim.engine import Post

OPEN_GROUND = -30.0  # m along x, far from the goal
BALL_AHEAD, BALL_SPREAD = 0.6, 0.15  # m, and rad to either side
SLALOM_TURNS, SLALOM_ANGLES = (3, 5, 7), (60, 90, 120)  # degrees of heading change
ARM = 4.0  # m
POLE_INSIDE = 1.0  # m from a corner of the route to the pole that it goes round
TARGET_DISTANCES, TARGET_SPREAD = (3, 5, 8), np.radians(30)  # m, and rad to either side
DETOUR = 1.25  # m from an unseen pole to the waypoint beside it
TURNS = (-90, -60, -45, -30, 30, 45, 60, 90)  # degrees
BENDS = (np.pi / 3, 2 * np.pi / 3)  # rad of the real robot's courses
POST_RADIUS, POST_HEIGHT = (0.08, 0.2), (0.8, 1.6)  # m
POST_ALONG, POST_ASIDE = (3.0, 4.0), 0.3  # m from the start, and from the command's line
PASS_BY = 3.0  # m beyond a post
RUN_IN, RUN_OUT = 1.1, 3.5  # m of straight dribbling before a turn, and about as far as the ball goes after it
MOVE_RANGE = (0.8, 3.0)  # m from the robot to a ball that has been moved
STOP_AFTER = (1.5, 4.0)  # s of dribbling before a soft stop
_ROBOT = np.array([OPEN_GROUND, 0.0])


def _begin(seed: int) -> tuple[Start, np.random.Generator]:
    random = np.random.default_rng(seed)
    return Start(_ROBOT, 0.0, _ROBOT + BALL_AHEAD * direction(np, random.uniform(-1, 1) * BALL_SPREAD)), random


def _route(start: np.ndarray, lengths: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """Return the end of each leg."""
    ends: np.ndarray = start + np.cumsum(lengths[:, None] * direction(np, headings), axis=0)
    return ends


def _post(position: np.ndarray, random: np.random.Generator) -> Post:
    return Post(position[0], position[1], random.uniform(*POST_RADIUS), random.uniform(*POST_HEIGHT))


def slalom(seed: int) -> Placement:
    """A repeated S, with a waypoint at its start and at the middle and the end of each arm."""
    (start, random), turns, degrees = _begin(seed), SLALOM_TURNS[seed % 3], SLALOM_ANGLES[seed // 3 % 3]
    sides = random.choice([-1, 1]) * (-1.0) ** np.arange(turns + 1)
    headings = np.repeat(sides * np.radians(degrees) / 2, 2)
    points = np.vstack([start.ball, _route(start.ball, np.full(len(headings), ARM / 2), headings)])
    poles = points[2:-1:2] - POLE_INSIDE * sides[:-1, None] * (0, 1)
    return Placement(seed, start, f"{turns} turns, {degrees:3} deg", waypoints=points, poles=poles)


def reach(seed: int) -> Placement:
    """One target."""
    (start, random), metres = _begin(seed), TARGET_DISTANCES[seed % len(TARGET_DISTANCES)]
    target = start.ball + metres * direction(np, random.uniform(-1, 1) * TARGET_SPREAD)
    return Placement(seed, start, f"{metres} m", waypoints=target[None])


def detour(seed: int) -> Placement:
    """The same target, by way of a point beside an unseen pole that stands half-way."""
    straight = reach(seed)
    ball, (target,) = straight.start.ball, straight.waypoints
    pole, side = (ball + target) / 2, (-1) ** (seed // len(TARGET_DISTANCES))
    beside = pole + DETOUR * direction(np, bearing(np, target - ball) + side * np.pi / 2)
    return straight._replace(waypoints=np.array([beside, target]), poles=pole[None])


def turn(seed: int) -> Placement:
    """A straight run, then one swing of the command."""
    (start, _), degrees = _begin(seed), TURNS[seed % len(TURNS)]
    line = _route(start.ball, np.array([RUN_IN, RUN_OUT]), np.radians([0, degrees]))
    return Placement(seed, start, f"{degrees:+} deg", waypoints=line, turn=np.radians(degrees))


def real_course(seed: int) -> Placement:
    """The real robot's three courses: to a target, round an obstacle, and through several targets."""
    (start, random), level, post = _begin(seed), seed % len(DIFFICULTIES), None
    first, side = random.uniform(-1, 1) * TARGET_SPREAD, random.choice([-1, 1])
    if level == 0:
        points = _route(_ROBOT, random.uniform(4, 5, 1), np.array([first]))
    elif level == 1:
        bend = side * random.uniform(*BENDS)
        position, target = _route(_ROBOT, np.array([random.uniform(*POST_ALONG), PASS_BY]), np.array([0, bend]))
        outside = position + DETOUR * direction(np, np.array([0, bend]) - side * np.pi / 2)
        points, post = np.vstack([outside, target]), _post(position, random)
    else:
        legs = random.integers(2, 5)
        bends = side * (-1.0) ** np.arange(legs - 1) * random.uniform(*BENDS, legs - 1)
        points = _route(start.ball, random.uniform(2, 3, legs), np.cumsum([first, *bends]))
    return Placement(seed, start, DIFFICULTIES[level], waypoints=points, post=post)


def obstacle(seed: int) -> Placement:
    """A solid post nearly on the line of a constant command."""
    (start, random), third = _begin(seed), seed % 3
    aside = POST_ASIDE * (2 * (third + random.random()) / 3 - 1)
    position = np.array([OPEN_GROUND + random.uniform(*POST_ALONG), start.ball[1] + aside])
    finish = np.array([[position[0] + PASS_BY, start.ball[1]]])
    return Placement(seed, start, ("right", "centre", "left")[third], waypoints=finish, post=_post(position, random))


def recovery(seed: int) -> Placement:
    """A straight run, during which the ball is moved to one of four quarters round the robot."""
    (start, random), quarter = _begin(seed), seed % 4
    line, angle = start.ball[None] + (RUN_IN, 0), (quarter + random.random()) * np.pi / 2
    name = ("front left", "back left", "back right", "front right")[quarter]
    return Placement(seed, start, name, waypoints=line, turn=angle, room=MOVE_RANGE[1] + 1)


def interrupted(seed: int) -> Placement:
    """A run that the operator stops: on a straight for even seeds, and in a turn for odd ones."""
    run, stop_at = turn(seed // 2), np.random.default_rng([seed, 1]).uniform(*STOP_AFTER)
    stratum = ("straight", "turning")[seed % 2]
    return run._replace(seed=seed, stratum=stratum, turn=run.turn * (seed % 2), stop_at=stop_at, room=RUN_OUT)
