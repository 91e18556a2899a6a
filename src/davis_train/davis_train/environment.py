"""Starts and steps one world of a skill, and says what the actor and the critic are told about it."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between
from davis_core.observation import HISTORY_STEPS, ActionMap, Sample, frames
from davis_core.rules import fallen
from davis_sim.conditions import Draw, Push, Uniform, draw, draw_push, load_conditions
from davis_sim.scenery import draw_scenery
from davis_train import gait, landmarks
from davis_train.bank import lay
from davis_train.chance import dice
from davis_train.features import AXIAL, EVEN, LEVEL, ODD, POLAR, Feature, join, joint_mirror, scalars, sides
from davis_train.physics import STEP, Motion, Physics
from davis_train.skill import Metric, Skill
from davis_train.world import Bank, Knobs, Terms, World, choose

_SENSOR_NOISE = Sample(gyro=0.14, gravity=0.025, position=0.01, speed=0.75, target=0.0, command=0.0)  # uniform, +-
_START_SPREAD, _START_SPEED, _START_DROP = 0.07, 0.2, 0.012  # rad, m/s, m
_ASTRAY_SHARE = 0.4  # of starts with the head anywhere, and more often down, so that a skill learns to look round
_GRADUAL = ("joint_offset", "torso_com", "torso_mass", "ground_softness", "slope", "unevenness", "friction", "kp", "kd")
_BARE_SHARE, _OUT_OF_SIGHT = 0.2, 50.0  # of worlds without scenery, or a net to see, and m that scenery is moved
_FRESH_GROUND = 0.03  # m; a foot that is higher comes down on a new bump
_FORESIGHT = np.array([1.5, 0.4])  # s
_BLOWN_UP = 300.0  # m/s or rad/s


class Transition(NamedTuple):
    """What one step earned."""

    terms: Terms
    done: Array
    cut_short: Array  # done, but not by failure
    metrics: dict[str, Metric]


class Environment:
    """A skill on the robot's physics, under the field's randomisation."""

    def __init__(self, skill: Skill) -> None:
        self.skill, self.robot, self.pitch = skill, skill.robot, skill.pitch
        robot, self._conditions = self.robot, load_conditions()
        self.physics = Physics(robot, self.pitch, skill.solid_goal)
        self.actions = ActionMap(robot.default, robot.action_scale, robot.lower, robot.upper)
        self.frame_mirror = join(AXIAL, POLAR, *[joint_mirror(robot)] * 3, skill.command_mirror)

    def reset(self, key: Array, difficulty: Array, bank: Bank, knobs: Knobs) -> World:
        """Start an episode, from rest or from one of the bank's moments."""
        uniform = dice(key, 640)
        start, task = self.skill.start(uniform, knobs)
        errors = self._draw(uniform, difficulty)
        joints = self.robot.default + _START_SPREAD * (2 * uniform(self.robot.default.shape) - 1)
        head, astray = self.robot.head, uniform(()) < _ASTRAY_SHARE
        glance = between((self.robot.lower[head], self.robot.upper[head]), uniform((2,)) ** np.array([1, 0.5]))
        joints = joints.at[head].set(jnp.where(astray, glance, joints[head]))
        pelvis = [self.physics.standing_height + _START_DROP, jnp.cos(start.yaw / 2), 0, 0, jnp.sin(start.yaw / 2)]
        ball = jnp.array([errors.ball_radius, 1, 0, 0, 0])
        qpos = jnp.concatenate([start.robot, jnp.array(pelvis), joints, start.ball, ball])
        qvel = jnp.zeros(self.physics.source.nv).at[:2].set(_START_SPEED * (2 * uniform((2,)) - 1))
        moment, banked = lay(bank, uniform(()), start), uniform(()) < knobs["banked_starts"]
        if self.skill.objects:  # a skill that plays the ball places it itself
            moment = Bank(moment.qpos.at[-7:].set(qpos[-7:]), moment.qvel.at[-6:].set(0), moment.target)
        qpos, qvel, target = choose(banked, moment, Bank(qpos, qvel, joints))
        scenery, away = draw_scenery(jnp, self.pitch, uniform), _OUT_OF_SIGHT * (uniform(()) < _BARE_SHARE)
        errors = errors._replace(net_density=errors.net_density * (uniform(()) > _BARE_SHARE))
        push, feet = self._push(uniform, difficulty), jnp.zeros(2)
        world = World(
            motion=Motion(qpos, qvel, jnp.zeros_like(qvel)),
            pose=self.physics.pose(qpos, errors, feet),
            draw=errors,
            scenery=scenery._replace(
                wall_height=scenery.wall_height - away, start=scenery.start - away, end=scenery.end - away
            ),
            bumps=feet,
            push=push._replace(wait=push.wait * uniform(())),
            difficulty=difficulty,
            target=target,
            history=None,
            phase=jnp.zeros(()),
            time_left=self.pitch.rules.time_limit * between((0.6, 1.0), uniform(())),  # so that worlds end apart
            since_touch=jnp.float32(self.pitch.rules.time_limit),
            air_time=feet,
            ground_time=feet,
            task=task,
        )
        return world._replace(history=jnp.tile(self._sense(world, uniform), (HISTORY_STEPS, 1)))

    def step(self, before: World, action: Array, key: Array, knobs: Knobs) -> tuple[World, Transition]:
        """Advance by one control step. The caller sets `phase` to the actor's, and replaces a world that is done."""
        uniform, due = dice(key, 128), before.push.wait <= 0
        motion = before.motion._replace(qvel=before.motion.qvel.at[:6].add(due * before.push.velocity))
        waiting = before.push._replace(wait=before.push.wait - STEP * knobs["shoves"])
        push = choose(due, self._push(uniform, before.difficulty), waiting)
        bumps = jnp.where(before.pose.sole_height > _FRESH_GROUND, before.draw.unevenness * uniform((2,)), before.bumps)
        target = self.actions.targets(jnp, action)
        motion, effort = self.physics.advance(motion, before.draw, bumps, before.target, target)
        pose = self.physics.pose(motion.qpos, before.draw, bumps)
        grounded = pose.sole_height < gait.GROUNDED
        world = before._replace(
            motion=motion,
            pose=pose,
            bumps=bumps,
            push=push,
            target=target,
            time_left=before.time_left - STEP,
            since_touch=(before.since_touch + STEP) * ~effort.touched_ball,
            air_time=(before.air_time + STEP) * ~grounded,
            ground_time=(before.ground_time + STEP) * grounded,
        )
        fell = fallen(self.pitch, world.position[2], world.gravity) | ~(jnp.abs(motion.qvel).max() < _BLOWN_UP)
        terms = gait.terms(self.robot, self.physics.standing_height, before, world, self.skill.guide(before), effort)
        terms |= {
            "fall": fell,
            "overreach": ((action - (target - self.actions.default) / self.actions.scale) ** 2).sum(),
        }
        world, own, failed, finished, results = self.skill.judge(world, effort.touched_ball, terms, uniform, knobs)
        failed |= fell
        done = failed | finished | (world.time_left <= 0)
        metrics = {name: Metric(value, counts & done) for name, (value, counts) in results.items()}
        metrics |= gait.metrics(before, world) | {"falls": Metric(fell, done)}
        history = jnp.concatenate([world.history[1:], self._sense(world, uniform)[None]])
        return world._replace(history=history), Transition(terms | own, done, done & ~failed, metrics)

    def privileged(self, world: World) -> dict[str, Feature]:
        """Return the critic's input. It sees a shove coming, so that PPO does not blame the last actions for one."""
        guide, errors, feet = self.skill.guide(world), world.draw, sides(EVEN)
        seen = [landmarks.sees(self.pitch, name, world) for name in self.skill.objects]
        due = jnp.exp(-world.push.wait / _FORESIGHT)
        return {
            "body": Feature(self._frame(self._sample(world)), self.frame_mirror),
            "velocity": Feature(world.local(world.velocity), POLAR),
            "guide_velocity": Feature(world.local(guide.velocity), LEVEL),
            "guide_turn": Feature(jnp.array([jnp.cos(guide.turn), jnp.sin(guide.turn)]), LEVEL),
            "rhythm": Feature(gait.rhythm(world.phase), ODD),
            "height": scalars(3 * world.position[2]),
            "soles": Feature(5 * world.pose.sole_height, feet),
            "air_time": Feature(jnp.minimum(world.air_time, 1), feet),
            "ground_time": Feature(jnp.minimum(world.ground_time, 1), feet),
            "torso_com": Feature(10 * errors.torso_com, POLAR),
            "draw": scalars(errors.torso_mass / 5, errors.friction, 50 * errors.command_latency, errors.rolling_drag),
            "slope": Feature(50 * world.local(errors.slope), LEVEL),
            "hindrances": scalars(5 * errors.restitution, 20 * errors.camera_latency),
            "shove": Feature(3 * due[0] * world.local(world.push.velocity[:2]), LEVEL),
            "shove_due": scalars(*(3 * due)),
            **{f"{name}_seen": scalars(value) for name, value in zip(self.skill.objects, seen, strict=True)},
            **self.skill.privileged(world),
        }

    def _draw(self, uniform: Uniform, difficulty: Array) -> Draw:
        """Draw from the field, eased towards nominal in what makes balance hard. Sight is never eased."""
        easy = draw(np, self._conditions.nominal, self.robot, np.zeros)
        hard = draw(jnp, self._conditions.field, self.robot, uniform)
        eased = {name: between((getattr(easy, name), getattr(hard, name)), difficulty) for name in _GRADUAL}
        return hard._replace(**eased)

    def _push(self, uniform: Uniform, difficulty: Array) -> Push:
        wait, velocity = draw_push(self._conditions.field, uniform)
        return Push(wait, difficulty * velocity)

    def _sample(self, world: World) -> Sample:
        position = world.joints + world.draw.joint_offset
        return Sample(world.gyro, world.gravity, position, world.joint_speeds, world.target, self.skill.order(world))

    def _sense(self, world: World, uniform: Uniform) -> Array:
        """Return the newest row of the history, as noisy sensors give it."""
        pairs = zip(self._sample(world), _SENSOR_NOISE, strict=True)
        sample = Sample(*(value + noise * (2 * uniform(value.shape) - 1) if noise else value for value, noise in pairs))
        return self._frame(sample._replace(speed=sample.speed * self.robot.reports_speed))

    def _frame(self, sample: Sample) -> Array:
        return frames(jnp, sample, self.actions, self.skill.command != "none")
