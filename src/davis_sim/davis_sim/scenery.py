"""What stands round a real pitch: walls, people, benches and poles. Also the goal's net, as a camera sees it."""

from typing import NamedTuple

import numpy as np

from davis_core.arrays import Array, Namespace, between, direction
from davis_core.pitch import Pitch
from davis_sim.conditions import Uniform

MARGIN = 0.8  # m of clear ground round every start
WALL_AXES, WALL_SIDES = (0, 0, 1, 1), np.array([1, -1, 1, -1])
WALL_HEIGHT = (0.4, 4.5)  # m
# Each row is a capsule: the bounds of its radius and of its length in m, and whether it stands or lies.
_PERSON, _POLE, _BENCH = (0.1, 0.25, 0.9, 1.6, 1), (0.03, 0.1, 0.2, 2.0, 1), (0.15, 0.25, 1.0, 3.0, 0)
_THINGS = np.array([_PERSON] * 4 + [_POLE] * 3 + [_BENCH])


class Scenery(NamedTuple):
    """Four endless walls, each square to its axis in WALL_AXES, and some capsules."""

    wall_position: Array  # m along that axis
    wall_height: Array
    start: Array  # (capsules, 3)
    end: Array
    radius: Array


def draw_scenery(xp: Namespace, pitch: Pitch, uniform: Uniform) -> Scenery:
    """Furnish a hall, clear of the goal and of wherever a trial starts."""
    goal, reach = pitch.goal, pitch.penalty.distance[1]
    side = max(reach, pitch.free_kick.half_width) + MARGIN
    back = max(pitch.penalty.spot + reach, pitch.free_kick.start) + MARGIN
    walls = WALL_SIDES * (np.array([goal.depth + 0.05, back, side, side]) + 7 * uniform((4,)) ** 2)

    count, upright = len(_THINGS), _THINGS[:, 4]
    radius = between((_THINGS[:, 0], _THINGS[:, 1]), uniform((count,)))
    length = between((_THINGS[:, 2], _THINGS[:, 3]), uniform((count,)))
    along, away, flank = uniform((count,)), 4 * uniform((count,)) ** 1.5, uniform((count,))
    half = (1 - upright) * length / 2
    across = side * (2 * along - 1)
    beside_goal = xp.abs(across) > goal.width / 2 + 0.4 + half
    behind = xp.stack([away + 0.35 + xp.where(beside_goal, 0.0, goal.depth), across], -1)
    beside = xp.stack([-back * along, xp.sign(flank - 0.85) * (side + away / 2)], -1)
    centre = xp.where((flank < 0.7)[:, None], behind, beside)
    lying = half[:, None] * direction(xp, xp.where(flank < 0.7, np.pi / 2, 0.0))
    low = (1 - upright) * radius
    start = xp.concatenate([centre - lying, low[:, None]], axis=1)
    end = xp.concatenate([centre + lying, (low + upright * length)[:, None]], axis=1)
    return Scenery(walls, between(WALL_HEIGHT, uniform((4,))), start, end, radius)


def net_depth(xp: Namespace, pitch: Pitch, origin: Array, rays: tuple[Array, Array, Array]) -> Array:
    """Return how far along each ray, given by its world x, y and z, the net's back or a side lies; else infinity."""
    goal = pitch.goal
    half = goal.width / 2 + goal.post_radius
    nearest = xp.inf
    for axis, place in ((0, goal.depth), (1, half), (1, -half)):
        depth = (place - origin[axis]) / (rays[axis] + 1e-9)
        x, y, z = (origin[i] + depth * rays[i] for i in range(3))
        across = xp.abs(y) < half if axis == 0 else (x > 0) & (x < goal.depth)
        nearest = xp.where((depth > 0) & across & (z > 0) & (z < goal.height), xp.minimum(nearest, depth), nearest)
    return nearest
