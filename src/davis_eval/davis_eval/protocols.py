"""The evaluation protocols: where each trial starts, in which stratum, and who referees it.

A trial follows from its seed alone. Consecutive seeds visit a protocol's cells in turn, so any run of them is
stratified.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np

from davis_core import starts
from davis_core.arrays import bearing, between
from davis_core.errors import DavisError
from davis_core.pitch import load_pitch
from davis_core.starts import Start
from davis_eval import courses, dribbling
from davis_eval.courses import OPEN_GROUND
from davis_eval.referee import Placement, Referee, ShotReferee, StopReferee, WalkReferee
from davis_eval.results import DIFFICULTIES, Setup
from davis_sim.conditions import Conditions, load_conditions

EASY, MEDIUM, HARD = DIFFICULTIES
RINGS, SECTORS = 2, 15  # of the penalty's area
ROWS, COLUMNS = 4, 6  # of the free kick's
SHEET = (  # the real robot's twelve starts: stratum, m from the ball, degrees off straight behind it
    *((stratum, metres, angle) for stratum, metres in ((EASY, 2.5), (MEDIUM, 3.0)) for angle in (-30, -5, 5, 30)),
    *((HARD, metres, angle) for metres in (2.5, 3.0) for angle in (-45, 45)),
)
GAITS = {  # the bounds of each command: forward m/s, left m/s, rad/s to the left
    "stand": ((0, 0, 0), (0, 0, 0)),
    "forward": ((0.2, 0, 0), (0.8, 0, 0)),
    "backward": ((-0.4, 0, 0), (-0.2, 0, 0)),
    "sideways": ((0, 0.2, 0), (0, 0.4, 0)),
    "turn": ((0, 0, 0.3), (0, 0, 1.0)),
    "curve": ((0.2, -0.2, 0.2), (0.6, 0.2, 0.6)),
}
POWER_SHOT_SPOT, POWER_SHOT_RUN_UP = 3.0, (0.5, 1.0)  # m from the goal to the ball, and from the ball to the robot
_STRIDE = 7  # cells between consecutive seeds, so that a few trials already differ; coprime with every cell count


class Protocol(NamedTuple):
    """One row of the protocol table."""

    model: str  # name of the shipped model under test
    task: str | None  # the launch file that runs it through the graph, if any does
    trials: int  # by default
    place: Callable[[int], Placement]
    referee: type[Referee]
    furnished: bool = True  # scenery may be drawn

    def conditions(self, name: str) -> Conditions:
        """Return the column of the randomisation table under which its trials run."""
        column: Conditions = getattr(load_conditions(), name)
        return msgspec.structs.replace(column, scenery=column.scenery and self.furnished)


def _in_grid(seed: int, rows: int, columns: int) -> tuple[int, int, np.ndarray]:
    """Return the seed's cell, and a point in it as shares of the whole grid."""
    row, column = divmod((seed * _STRIDE + columns // 2) % (rows * columns), columns)
    return row, column, (np.random.default_rng(seed).random(2) + np.array([row, column])) / (rows, columns)


def _penalty(seed: int) -> Placement:
    ring, sector, shares = _in_grid(seed, RINGS, SECTORS)
    off_centre = abs(sector - SECTORS // 2)
    stratum = EASY if off_centre <= 2 else MEDIUM if off_centre <= 5 else HARD
    return Placement(seed, starts.penalty(np, load_pitch(), *shares), stratum, f"ring {ring}, sector {sector}")


def _free_kick(seed: int) -> Placement:
    row, column, shares = _in_grid(seed, ROWS, COLUMNS)
    stratum = DIFFICULTIES[abs(2 * column + 1 - COLUMNS) // 2]
    return Placement(seed, starts.free_kick(np, load_pitch(), *shares), stratum, f"row {row}, column {column}")


def _sheet(seed: int) -> Placement:
    stratum, metres, angle = SHEET[seed * _STRIDE % len(SHEET)]
    start = starts.behind(np, np.array([-load_pitch().penalty.spot, 0.0]), metres, np.radians(angle))
    return Placement(seed, start._replace(yaw=bearing(np, -start.robot)), stratum, f"{metres} m, {angle:+} deg")


def _power_shot(seed: int) -> Placement:
    _, half, shares = _in_grid(seed, 1, 2)
    start = starts.behind(np, np.array([-POWER_SHOT_SPOT, 0.0]), between(POWER_SHOT_RUN_UP, shares[1]), 0.0)
    return Placement(seed, start, ("near", "far")[half])


def _interrupted_shot(seed: int) -> Placement:
    shot = (_penalty, _free_kick)[seed // 2 % 2](seed // 4)
    return Placement(seed, shot.start, (StopReferee.NEAR_CONTACT, "on the way")[seed % 2])


def _walk(seed: int) -> Placement:
    gait, random = list(GAITS)[seed % len(GAITS)], np.random.default_rng(seed)
    side = random.choice([-1, 1])
    start = Start(np.array([OPEN_GROUND, 0.0]), random.uniform(-np.pi, np.pi), np.array([OPEN_GROUND / 2, 0.0]))
    return Placement(seed, start, gait, velocity=random.uniform(*GAITS[gait]) * (1, side, side))


COMMANDS = {"walk": "velocity", "shoot": "none", "power_shot": "none", "dribble": "ball", "obstacle_dribble": "ball"}
PROTOCOLS = {
    "penalty": Protocol("shoot", "penalty", 2 * RINGS * SECTORS, _penalty, ShotReferee),
    "free-kick": Protocol("shoot", "free_kick", 2 * ROWS * COLUMNS, _free_kick, ShotReferee),
    "penalty-12": Protocol("shoot", "penalty", 5 * len(SHEET), _sheet, ShotReferee),
    "power-shot": Protocol("power_shot", "power_shot", 60, _power_shot, ShotReferee),
    "slalom": Protocol("dribble", "dribble", 45, courses.slalom, dribbling.SlalomReferee),
    "reach": Protocol("dribble", "dribble", 60, courses.reach, dribbling.ReachReferee),
    "detour": Protocol("dribble", "dribble", 60, courses.detour, dribbling.ReachReferee),
    "turn": Protocol("dribble", "dribble", 48, courses.turn, dribbling.TurnReferee),
    "dribble-3": Protocol("dribble", "dribble", 60, courses.real_course, dribbling.CourseReferee),
    "recovery": Protocol("dribble", "dribble", 60, courses.recovery, dribbling.RecoveryReferee),
    "obstacle": Protocol("obstacle_dribble", "obstacle_dribble", 60, courses.obstacle, dribbling.ObstacleReferee),
    "soft-stop": Protocol("shoot", None, 60, _interrupted_shot, StopReferee),
    "dribble-stop": Protocol("dribble", None, 60, courses.interrupted, dribbling.DribbleStopReferee),
    "walk": Protocol("walk", "walk", 10 * len(GAITS), _walk, WalkReferee, furnished=False),
}


def find_protocol(name: str) -> Protocol:
    """Return the protocol of this name."""
    try:
        return PROTOCOLS[name]
    except KeyError:
        raise DavisError(f"there is no protocol named {name}; choose from {', '.join(PROTOCOLS)}") from None


def setup_of_run(settings: Mapping[str, Any]) -> Setup:
    """Return what a run with these launch arguments evaluates. A bag may lack any of them."""
    given = {name: value for name, value in settings.items() if value}
    own = (name for name, protocol in PROTOCOLS.items() if protocol.task == given.get("task", ""))
    return Setup(
        protocol=given.get("protocol", next(own, "unknown")),
        seed=given.get("seed", 0),
        sim=given.get("robot", "unknown"),
        conditions=given.get("conditions", "unknown"),
        scene=given.get("scene"),
        model=given.get("model"),
        walk_model=given.get("walk_model"),
        link=given.get("link", "unknown"),
    )
