"""The randomisation table of config/conditions.yaml, and one trial's draw from it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from davis_core.arrays import Array, Namespace, between, direction
from davis_core.config import CONFIG, NonNegative, NonNegativeRange, PositiveRange, Range, Section, Share, load
from davis_core.motor import Curve
from davis_core.robot import Robot
from davis_sim.depth_noise import DepthNoise

Uniform = Callable[[tuple[int, ...]], Array]
"""Gives fresh numbers in [0, 1) of a shape, as `numpy.random.Generator.random` does."""
_NEVER = 1e9  # m


class Conditions(Section, frozen=True):
    """One column of the table; the file gives each unit."""

    camera_latency: NonNegativeRange
    camera_position: NonNegative
    camera_rotation: NonNegative
    camera_intrinsics: NonNegative
    far_dropout_chance: Share
    far_dropout_range: NonNegativeRange
    command_latency: NonNegativeRange
    joint_offset: NonNegative
    torso_com: NonNegative
    torso_mass: NonNegative
    gains: PositiveRange
    head_lag: PositiveRange
    head_speed: PositiveRange
    friction: PositiveRange
    ground_softness: PositiveRange
    slope: NonNegative
    unevenness: NonNegative
    ball_mass: PositiveRange
    ball_radius: PositiveRange
    restitution: NonNegativeRange
    rolling_drag: NonNegativeRange
    push_interval: PositiveRange
    push_sideways: NonNegative
    push_vertical: NonNegative
    push_spin: NonNegative
    net_density: NonNegativeRange
    scenery: bool


class Table(Section, frozen=True):
    """The whole file."""

    depth_noise: DepthNoise
    nominal: Conditions
    field: Conditions


class Draw(NamedTuple):
    """The world of one trial. Names and units follow the table."""

    camera_latency: Array
    camera_position: Array  # (3,), in the camera's frame
    camera_rotation: Array  # (3,), about the camera's own axes
    camera_intrinsics: Array  # errors of the focal length, the centre column and the centre row
    blind_beyond: Array  # m; the camera has no data for anything further
    command_latency: Array
    joint_offset: Array  # each encoder reads this much more than the true angle
    torso_com: Array
    torso_mass: Array
    kp: Array  # factors, per joint; the head's lag is in these
    kd: Array
    motor_speed: Array  # factor on each curve's speeds
    friction: Array
    ground_softness: Array
    slope: Array  # (2,): the ground's rise per metre along x and y
    unevenness: Array
    ball_mass: Array
    ball_radius: Array
    restitution: Array
    rolling_drag: Array
    net_density: Array

    def curve(self, robot: Robot) -> Curve:
        """Return this trial's torque-speed curves."""
        return robot.curve._replace(
            full_torque_speed=robot.curve.full_torque_speed * self.motor_speed,
            no_load_speed=robot.curve.no_load_speed * self.motor_speed,
        )


class Push(NamedTuple):
    """The next shove."""

    wait: Array  # s
    velocity: Array  # (6,), added to the pelvis's linear and angular velocity


@cache
def load_conditions() -> Table:
    """Load config/conditions.yaml."""
    return load(CONFIG / "conditions.yaml", Table)


def draw(xp: Namespace, conditions: Conditions, robot: Robot, uniform: Uniform) -> Draw:
    """Draw one trial's world."""
    joints, head = len(robot.joints), robot.reports_speed == 0

    def within(bounds: Range, *shape: int) -> Array:
        return between(bounds, uniform(shape))

    def around(spread: float, *shape: int) -> Array:
        return within((-spread, spread), *shape)

    drops_far = uniform(()) < conditions.far_dropout_chance
    return Draw(
        camera_latency=within(conditions.camera_latency),
        camera_position=around(conditions.camera_position, 3),
        camera_rotation=around(conditions.camera_rotation, 3),
        camera_intrinsics=around(conditions.camera_intrinsics, 3),
        blind_beyond=xp.where(drops_far, within(conditions.far_dropout_range), _NEVER),
        command_latency=within(conditions.command_latency),
        joint_offset=around(conditions.joint_offset, joints),
        torso_com=around(conditions.torso_com, 3),
        torso_mass=around(conditions.torso_mass),
        kp=xp.where(head, 1 / within(conditions.head_lag), within(conditions.gains, joints)),
        kd=xp.where(head, 1.0, within(conditions.gains, joints)),
        motor_speed=xp.where(head, within(conditions.head_speed), 1.0),
        friction=within(conditions.friction),
        ground_softness=within(conditions.ground_softness),
        slope=conditions.slope * uniform(()) * direction(xp, around(np.pi)),
        unevenness=conditions.unevenness * uniform(()),
        ball_mass=within(conditions.ball_mass),
        ball_radius=within(conditions.ball_radius),
        restitution=within(conditions.restitution),
        rolling_drag=within(conditions.rolling_drag),
        net_density=within(conditions.net_density),
    )


def draw_push(conditions: Conditions, uniform: Uniform) -> Push:
    """Draw the wait before the next shove, and the shove."""
    most = np.array([conditions.push_sideways] * 2 + [conditions.push_vertical] + [conditions.push_spin] * 3)
    return Push(between(conditions.push_interval, uniform(())), most * (2 * uniform((6,)) - 1))
