"""Drive the ball in a commanded direction and at a commanded speed, let it stop, and find it again when it is lost."""

from typing import ClassVar, NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, bearing, between, direction, wrap
from davis_core.starts import Start
from davis_sim.conditions import Uniform
from davis_train import landmarks
from davis_train.features import LEVEL, Feature, scalars, signs
from davis_train.gait import FAIR_STRIDE
from davis_train.physics import STEP
from davis_train.skill import Guide, Metric, Skill, Verdict
from davis_train.stick import SLOW, Stick
from davis_train.world import Knobs, Terms, World

TARGET, BAND, FAR_FIELD = 0.42, 0.10, 0.80  # m from the pelvis to the ball: the paper's band, and its limit
_BAND_SPEEDS = (0.2, 1.5)  # m/s
_AREA = (-12.0, -3.0), (-4.0, 4.0)  # m; starts from which the goal and the walls come into view now and then
_FIRST_DISTANCE, _FIRST_ANGLE = (0.42, 0.7), 0.4  # m, rad
_MOVED = (0.7, 3.0)  # m from the robot to a ball that has been moved
_WARNING = 0.02  # of `grace`: the critic sees the move coming about a second ahead
_REGAINED, _REGAIN_TIME = 0.6, 10.0  # m, s
_SEARCH_AFTER, _SEARCH_RATE = 0.4, 1.6  # s unseen, rad/s
_OFF_COURSE = 0.2  # rad at which `on_course` pays 1 / e
_OFF_PACE = 0.3  # m/s; without it, hard kicks pay, as they set the direction best
_TOP_SPEED, _ORBIT_SPEED = 1.6, 1.0  # m/s of the guide, and of its way round the ball


class Course(NamedTuple):
    """The task's state. Times are in s."""

    stick: Stick
    grace: Array  # runs down by `losses_per_second`, and at 0 the ball is moved
    out_of_band: Array
    unseen: Array
    loose: Array  # the ball has been moved away and not yet regained
    strayed: Array  # it has been beyond the far field while in the robot's care
    error: Array  # the integral of the ball's velocity error
    in_band: Array
    driven: Array


class Dribble(Skill):
    """The skill behind `dribble`."""

    objects: ClassVar[tuple[str, ...]] = ("ball",)
    command = "ball"
    command_low, command_high = (-1.0, -1.0, 0.0), (1.0, 1.0, 1.0)
    command_mirror = signs(1, -1, 1)
    believes = picks_first_foot = trimmed = True
    hold = (0.5, 4.0)  # s for which a command lasts
    steered_share = 0.55  # of commands at full speed

    def start(self, uniform: Uniform, knobs: Knobs) -> tuple[Start, Course]:
        """Stand behind the ball, facing anywhere."""
        robot, yaw = between(np.array(_AREA).T, uniform((2,))), between((-np.pi, np.pi), uniform(()))
        ahead, turn = 2 * uniform((2,)) - 1
        ball = robot + between(_FIRST_DISTANCE, uniform(())) * direction(jnp, yaw + _FIRST_ANGLE * ahead)
        zero, no = jnp.zeros(()), jnp.zeros((), bool)
        stick = Stick.held(yaw + turn**3, between(self.hold, uniform(())), uniform)
        return Start(robot, yaw, ball), Course(stick, _grace(uniform(())), zero, zero, no, no, zero, zero, zero)

    def order(self, world: World) -> Array:
        """Return the command's direction from the robot's heading, and its speed."""
        return jnp.append(direction(jnp, world.task.stick.angle - world.yaw), world.task.stick.speed)

    def way(self, world: World) -> Array:
        """Return the direction in which the ball should roll."""
        return direction(jnp, world.task.stick.angle)

    def guide(self, world: World) -> Guide:
        """Keep up with the ball, on the side from which a touch would correct its velocity."""
        offset, rolling, way = (world.ball - world.position)[:2], world.ball_velocity[:2], self.way(world)
        distance, towards, driving = jnp.linalg.norm(offset), bearing(jnp, offset), world.task.stick.speed > 0
        off_line = driving * wrap(
            towards - bearing(jnp, way - 0.5 * rolling / jnp.maximum(jnp.linalg.norm(rolling), 1))
        )
        push = driving * jnp.exp(-((off_line / 0.6) ** 2)) * jnp.clip(1.1 - rolling @ way / self._pace(world), 0, 1)
        inward = between((jnp.clip(2.5 * (distance - 0.45), -0.3, 0.8), 0.75), push)
        round_it = _ORBIT_SPEED * jnp.clip(1.4 * off_line, -1, 1) * jnp.clip(1.8 - distance, 0, 1)
        velocity = 0.85 * rolling + inward * direction(jnp, towards) + round_it * direction(jnp, towards + np.pi / 2)
        velocity *= jnp.minimum(1, _TOP_SPEED / (jnp.linalg.norm(velocity) + 1e-6)) * ~_searching(world.task)
        return Guide(velocity, wrap(towards - jnp.clip(0.3 * off_line, -0.4, 0.4) - world.yaw))

    def privileged(self, world: World) -> dict[str, Feature]:
        """Show the critic where the ball should go, and how near the episode is to failing."""
        course, moving_soon = world.task, 3 * jnp.exp(-world.task.grace / _WARNING)
        return {
            **landmarks.ball_features(world),
            **course.stick.features(world),
            "way": Feature(world.local(self.way(world)), LEVEL),
            "course": scalars(course.out_of_band / 2, jnp.minimum(course.unseen, 2), course.loose, moving_soon),
        }

    def judge(self, world: World, touched: Array, shared: Terms, uniform: Uniform, knobs: Knobs) -> Verdict:
        """Pay for nearness only while the ball moves as commanded, or standing beside a still ball would pay."""
        course, rolling, way, wanted = world.task, world.ball_velocity[:2], self.way(world), world.task.stick.speed
        distance, speed = jnp.linalg.norm((world.ball - world.position)[:2]), jnp.linalg.norm(rolling)
        error, driving, close = jnp.linalg.norm(rolling - wanted * way), wanted > 0, distance < FAR_FIELD
        forwards = (speed > _BAND_SPEEDS[0]) & (speed < _BAND_SPEEDS[1]) & (rolling @ way >= 0)
        in_band = (jnp.abs(distance - TARGET) < BAND) & (forwards | ~driving)
        progress = jnp.where(driving, jnp.clip(rolling @ way / self._pace(world), -1, 1), jnp.exp(-3 * speed))
        sight, searching, at_rest = landmarks.watching(self.pitch, world), _searching(course), ~driving & (speed < 0.1)
        off_course = driving * jnp.abs(wrap(bearing(jnp, rolling) - bearing(jnp, way)))
        engaged = driving & ~course.loose & (world.since_touch < self.pitch.rules.time_limit)
        course = course._replace(
            out_of_band=(course.out_of_band + STEP) * ~(in_band | ~driving | course.loose & (distance < _REGAINED)),
            unseen=(course.unseen + STEP) * ~sight["ball_seen"],
            loose=course.loose & (distance >= _REGAINED),
            strayed=course.strayed | engaged & ~close,
            error=course.error + STEP * engaged * error,
            in_band=course.in_band + STEP * (engaged & in_band),
            driven=course.driven + STEP * engaged,
        )
        slipped = (distance > knobs["leash"]) | (course.out_of_band > knobs["patience"])
        lost = jnp.where(course.loose, course.out_of_band > _REGAIN_TIME, slipped)
        terms = sight | {
            "heading": jnp.where(searching, jnp.minimum(jnp.abs(world.gyro[2]) / _SEARCH_RATE, 1), shared["heading"]),
            "velocity": jnp.where(searching, 0.3, 1) * shared["velocity"],
            "progress": jnp.where(at_rest & close, shared["stand"], shared["progress"]),
            "stride": jnp.where(at_rest & close, FAIR_STRIDE, shared["stride"]),
            "ball_velocity": ~course.loose * (close * jnp.exp(-(error**2) / 0.25) + 1 - jnp.minimum(error, 2)) / 2,
            "ball_progress": close * progress,
            "on_course": close * jnp.exp(-off_course / _OFF_COURSE - ((speed - wanted) / _OFF_PACE) ** 2),
            "near": jnp.clip(2 * progress, 0, 1) * jnp.exp(-(((distance - TARGET) / 0.15) ** 2)),
            "in_band": in_band,
            "too_far": ~course.loose * jnp.clip((distance - 0.6) / 0.2, 0, 1),
            "late": course.stick.late & ~course.loose,
            "strain": at_rest * shared["torque"],
            "lost": lost,
        }
        played = course.driven > 1
        results = {
            "kept": Metric(~(lost | shared["fall"] | course.strayed), np.True_),
            "lost": Metric(lost & ~course.loose, np.True_),
            "not_found": Metric(lost & course.loose, np.True_),
            "velocity_error": Metric(course.error / course.driven, played),
            "in_band": Metric(course.in_band / course.driven, played),
        }
        stick = course.stick.moved(world.ball[:2], self.hold, self.steered_share, uniform)
        world = self._move_ball(world._replace(task=course._replace(stick=stick)), uniform, knobs)
        return Verdict(world, terms, lost, np.False_, results)

    def _pace(self, world: World) -> Array:
        return jnp.maximum(world.task.stick.speed, SLOW[0])

    def _move_ball(self, world: World, uniform: Uniform, knobs: Knobs) -> World:
        """Now and then, put the ball down somewhere else."""
        chance, distance, angle = uniform((3,))
        grace = world.task.grace - knobs["losses_per_second"] * STEP
        moved, (qpos, qvel, _) = grace < 0, world.motion
        place = world.position[:2] + between(_MOVED, distance) * direction(jnp, 2 * np.pi * angle)
        motion = world.motion._replace(
            qpos=qpos.at[-7:-5].set(jnp.where(moved, place, qpos[-7:-5])), qvel=qvel.at[-6:].multiply(1.0 - moved)
        )
        course = world.task._replace(
            grace=jnp.where(moved, _grace(chance), grace),
            loose=world.task.loose | moved,
            out_of_band=world.task.out_of_band * ~moved,
        )
        return world._replace(motion=motion, task=course)


def _grace(chance: Array) -> Array:
    """Turn a uniform draw into an exponential one, so that every step is as likely to move the ball."""
    return -jnp.log1p(-chance)


def _searching(course: Course) -> Array:
    """Tell whether the robot cannot know where the ball is, and should turn on the spot."""
    return course.loose & (course.unseen > _SEARCH_AFTER)
