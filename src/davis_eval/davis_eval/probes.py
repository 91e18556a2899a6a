"""Simple experiments with no policy in them, to run in each engine and explain a gap between their scores."""

from typing import NamedTuple

import numpy as np

from davis_core.depth import DepthGeometry
from davis_core.link import Setpoint
from davis_core.robot import Robot
from davis_core.starts import Start
from davis_sim.conditions import load_conditions
from davis_sim.engine import TICK, Engine, Truth
from davis_sim.world import World

DROP, ROLL_SPEED, STEP_SIZE = 1.0, 2.0, 0.3  # m, m/s, rad
STEPPED = ("left_knee_joint", "left_ankle_pitch_joint")
SWING = {"left_hip_pitch_joint": -0.8, "left_knee_joint": -0.4}  # rad added to the targets, to strike the ball
_START = Start(np.array([-3.5, 0.0]), 0.0, np.array([-1.5, 0.0]))
_OPEN, _AT_FOOT = np.array([-20.0, 5.0]), np.array([-3.18, 0.12])
_SETTLE = 1.0  # s on the gantry


class Trace(NamedTuple):
    """One quantity at every tick, and the figures read from it."""

    label: str
    values: list[float]
    figures: dict[str, float]


def depth(engine: Engine, robot: Robot) -> np.ndarray:
    """Return the noiseless frame of the ball and the goal from behind the spot, up to the policy's range."""
    World(engine, robot, load_conditions().nominal, _START, 0)
    return np.minimum(engine.look().depth, DepthGeometry().far)


def traces(engine: Engine, robot: Robot) -> dict[str, Trace]:
    """Run every experiment under nominal conditions, with the robot on its gantry."""
    steps = {f"{name} step": _step(engine, robot, name) for name in (*STEPPED, robot.joint_names[robot.head][0])}
    return steps | {"bounce": _bounce(engine, robot), "roll": _roll(engine, robot), "strike": _strike(engine, robot)}


def _hang(engine: Engine, robot: Robot) -> World:
    world = World(engine, robot, load_conditions().nominal, _START, 0, hanging=True)
    world.camera_on = False
    _watch(world, robot, _SETTLE, {})
    return world


def _watch(world: World, robot: Robot, seconds: float, offsets: dict[str, float]) -> list[Truth]:
    targets = robot.default + [offsets.get(name, 0.0) for name in robot.joint_names]
    world.send(Setpoint(targets, robot.kp, robot.kd))
    seen = []
    for _ in range(round(seconds / TICK)):
        world.tick()
        seen.append(world.truth)
    return seen


def _step(engine: Engine, robot: Robot, joint: str) -> Trace:
    world, index = _hang(engine, robot), robot.joint_names.index(joint)
    before = world.truth.q[index]
    moved = np.array([truth.q[index] - before for truth in _watch(world, robot, 0.6, {joint: STEP_SIZE})])
    rise = 1000 * TICK * (1 + int(np.argmax(moved > 0.9 * moved[-1])))
    return Trace("angle (rad)", moved.tolist(), {"time to 90 % (ms)": rise, "final angle (rad)": float(moved[-1])})


def _bounce(engine: Engine, robot: Robot) -> Trace:
    world = _hang(engine, robot)
    engine.move_ball(_OPEN, lift=DROP)
    heights = np.array([truth.ball[2] for truth in _watch(world, robot, 2.0, {})]) - world.draw.ball_radius
    rebound = heights[np.argmax(np.diff(heights) > 0) :].max()
    return Trace("height (m)", heights.tolist(), {"restitution": float(np.sqrt(rebound / DROP))})


def _roll(engine: Engine, robot: Robot) -> Trace:
    world = _hang(engine, robot)
    engine.move_ball(_OPEN, speed=ROLL_SPEED)
    seen = _watch(world, robot, 2.5, {})
    speeds, half = [float(truth.ball_velocity[0]) for truth in seen], round(0.5 / TICK)
    figures = {
        "drag (m/s^2)": 2 * (speeds[half] - speeds[2 * half]),
        "distance (m)": float(seen[-1].ball[0] - _OPEN[0]),
    }
    return Trace("speed (m/s)", speeds, figures)


def _strike(engine: Engine, robot: Robot) -> Trace:
    world = _hang(engine, robot)
    engine.move_ball(_AT_FOOT)
    speeds = [float(np.linalg.norm(truth.ball_velocity)) for truth in _watch(world, robot, 0.6, SWING)]
    return Trace("ball speed (m/s)", speeds, {"peak ball speed (m/s)": max(speeds)})
