"""Walk round the ball and score with one kick: penalties, free kicks, and close starts that teach the kick."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from davis_core import rules, starts
from davis_core.arrays import Array, bearing, between, direction, wrap
from davis_sim.conditions import Uniform
from davis_train import landmarks
from davis_train.features import POLAR, Feature, scalars
from davis_train.gait import FAIR_STRIDE
from davis_train.physics import STEP
from davis_train.skill import Guide, Metric, Skill, Verdict
from davis_train.world import Knobs, Terms, World

CLOSE, PENALTY, FREE_KICK = range(3)
_CLOSE_DISTANCE, _CLOSE_ANGLE = (0.55, 1.45), 0.9  # m from the ball, rad off the line of the shot
_WIDE_BIAS = 0.6  # a power under 1 starts more penalties near the sector's edges, where most are missed
_BERTH = 0.8  # m by which the guide passes the ball on its way round
_FOLLOW_THROUGH, _AFTER_KICK = 0.5, 1.2  # s after the touch until the robot should stand, and that it plays at least
_FAIR_AIM = 0.1  # a worse kick forfeits the rewards of the approach, or any touch would pay


class Shot(NamedTuple):
    """The task's state."""

    kind: Array
    kick: rules.Kick
    speed: Array  # m/s at which the ball left


class Shoot(Skill):
    """The skill behind `penalty` and `free_kick`."""

    objects = ("ball", "goal")
    solid_goal = True

    def start(self, uniform: Uniform, knobs: Knobs) -> tuple[starts.Start, Shot]:
        """Mix the three set-ups in the recipe's shares."""
        share, (first, second, ahead, across), area = uniform(()), uniform((4,)), self.pitch.free_kick
        kind = (share > knobs["close_starts"]).astype(int) + (share > 1 - knobs["free_kick_starts"])
        ball = jnp.array([between(area.ahead, ahead) - area.start, (2 * across - 1) * area.half_width])
        close = starts.behind(jnp, ball, between(_CLOSE_DISTANCE, first), (2 * second - 1) * _CLOSE_ANGLE)
        aside = jnp.sign(second - 0.5) * jnp.abs(2 * second - 1) ** _WIDE_BIAS
        choices = (
            close,
            starts.penalty(jnp, self.pitch, first, (1 + aside) / 2),
            starts.free_kick(jnp, self.pitch, ahead, across),
        )
        start = jax.tree.map(lambda *values: jnp.stack(values)[kind], *choices)
        return start, Shot(kind, rules.no_kick(jnp), jnp.zeros(()))

    def guide(self, world: World) -> Guide:
        """Go round to behind the ball, then through it; after the kick, stand."""
        offset, shot = (world.ball - world.position)[:2], bearing(jnp, -world.ball)
        distance, towards = jnp.linalg.norm(offset), bearing(jnp, offset)
        off_line = wrap(towards - shot)
        swerve = jnp.arcsin(jnp.minimum(_BERTH / distance, 1)) + jnp.clip(0.7 - distance, 0, 0.5)
        course = towards + jnp.sign(off_line) * jnp.clip((jnp.abs(off_line) - 0.12) / 0.45, 0, 1) * swerve
        facing, approaching = bearing(jnp, offset + 0.25 * direction(jnp, shot)), ~world.task.kick.touched
        speed = 0.5 + 0.4 * jnp.maximum(jnp.cos(course - world.yaw), 0) ** 2 * jnp.clip(distance - 0.3, 0.4, 1)
        return Guide(approaching * speed * direction(jnp, course), approaching * wrap(facing - world.yaw))

    def privileged(self, world: World) -> dict[str, Feature]:
        """Show the critic the goal and how the kick stands."""
        kick = world.task.kick
        striking = kick.touched & (kick.since < self.pitch.rules.one_kick)
        speed = jnp.linalg.norm(world.ball_velocity)
        return landmarks.ball_features(world) | {
            "goal": Feature(world.local(-world.position), POLAR),
            "kick": scalars(kick.touched, kick.since, striking, kick.scored, kick.fouled, kick.crossed),
            "flight": scalars(kick.touched * self._accuracy(world), speed),
        }

    def judge(self, world: World, touched: Array, shared: Terms, uniform: Uniform, knobs: Knobs) -> Verdict:
        """Pay for the approach until the touch, then for the kick's aim, the goal and a quiet stand."""
        kind, before, speed = world.task
        kick = rules.judge(jnp, self.pitch, before, touched, world.ball, world.draw.ball_radius, STEP)
        struck = jnp.abs(kick.since - self.pitch.rules.one_kick) < STEP / 2
        ball_speed = jnp.linalg.norm(world.ball_velocity)
        aim = self._accuracy(world) * jnp.minimum(ball_speed / knobs["full_speed"], 1)
        fair = (kick.scored | (aim > _FAIR_AIM) & ~kick.crossed) & ~kick.fouled
        terms = (
            shared | landmarks.watching(self.pitch, world) | {"goal_seen": landmarks.sees(self.pitch, "goal", world)}
        )
        settled = kick.since > _FOLLOW_THROUGH
        after = dict.fromkeys(("heading", "gaze", "ball_seen", "goal_seen"), fair)
        after |= {"progress": 1.0, "stride": FAIR_STRIDE, "velocity": jnp.where(settled, shared["velocity"], 1.0)}
        terms |= {name: jnp.where(kick.touched, value, terms[name]) for name, value in after.items()}
        terms |= {
            "stand": settled * shared["stand"],
            "aim": struck * aim,
            "goal": kick.scored & ~before.scored,
            "second_touch": kick.fouled & ~before.fouled,
        }
        speed, success, always = jnp.where(struck, ball_speed, speed), kick.scored & ~shared["fall"], np.True_
        results = {
            "close": Metric(success, kind == CLOSE),
            "penalty": Metric(success, kind == PENALTY),
            "free_kick": Metric(success, kind == FREE_KICK),
            "kicked": Metric(kick.touched, always),
            "fouled": Metric(kick.fouled, always),
            "ball_speed": Metric(speed, speed > 0),
        }
        over = (kick.since > _AFTER_KICK) & before.crossed | (kick.since > self.pitch.rules.stay_upright)
        return Verdict(world._replace(task=Shot(kind, kick, speed)), terms, np.False_, over, results)

    def _accuracy(self, world: World) -> Array:
        """Rate the ball's direction from 0 to 1, sharply near the goal's centre and gently further off."""
        error = wrap(bearing(jnp, world.ball_velocity) - bearing(jnp, -world.ball))
        return 0.7 * jnp.exp(-((error / 0.22) ** 2)) + 0.3 * jnp.exp(-((error / 0.7) ** 2))
