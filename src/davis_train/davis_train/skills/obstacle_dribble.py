"""Dribble round a post in the ball's path, which the policy sees through one more object head."""

import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between, direction
from davis_sim.conditions import Uniform
from davis_train.features import POLAR, Feature
from davis_train.skill import Metric, Verdict
from davis_train.skills.dribble import Dribble
from davis_train.world import Knobs, Terms, World

_AHEAD, _OFF_LINE = (2.2, 3.5), 0.5  # m along the command from the ball, and to either side
_RADIUS, _HEIGHT = (0.07, 0.22), (0.7, 1.7)  # m
_PASSED, _LEFT_BEHIND = 1.0, 4.5  # m behind the ball, or away from it, at which the post is put up anew
_INFLUENCE, _STEERING = 2.2, 1.1  # m, and the paper's kappa
_BODY = 0.3  # m from the pelvis to the furthest that a limb swings


class ObstacleDribble(Dribble):
    """The post is the scenery's first capsule. It is not solid here: touching it ends the episode."""

    objects = ("ball", "obstacle")
    hold = (2.0, 10.0)  # long enough to reach the post
    steered_share = 0.0
    trimmed = False  # it leaves the command's line on purpose

    def way(self, world: World) -> Array:
        """Deflect the command away from a post ahead, as the paper's potential field does."""
        command, offset = super().way(world), (world.scenery.start[0] - world.ball)[:2]
        distance, left = jnp.linalg.norm(offset), jnp.array([-command[1], command[0]])
        nearness = jnp.clip((_INFLUENCE - distance) / (_INFLUENCE / 2), 0, 1)
        in_path = jnp.clip((0.9 + world.scenery.radius[0] - jnp.abs(offset @ left)) / 0.6, 0, 1)
        push = _STEERING * nearness * in_path * jnp.maximum(offset @ command / distance, 0) * -jnp.sign(offset @ left)
        return (command + push * left) / jnp.hypot(1, push)

    def privileged(self, world: World) -> dict[str, Feature]:
        """Show the critic the post."""
        post = jnp.tanh(world.local(world.scenery.start[0] - world.position) / 2)
        return super().privileged(world) | {"obstacle": Feature(post, POLAR)}

    def judge(self, world: World, touched: Array, shared: Terms, uniform: Uniform, knobs: Knobs) -> Verdict:
        """Dribble as before, and fail on touching the post."""
        world = self._keep_post_ahead(world, uniform)
        verdict, post = super().judge(world, touched, shared, uniform, knobs), world.scenery.start[0, :2]
        gaps = jnp.linalg.norm(jnp.stack([world.ball[:2], world.position[:2]]) - post, axis=1) - world.scenery.radius[0]
        gap = (gaps - jnp.array([world.draw.ball_radius, _BODY])).min()
        terms = verdict.terms | {"crowding": jnp.clip(1 - gap / 0.25, 0, 1), "collision": gap < 0}
        results = verdict.results | {"collided": Metric(gap < 0, np.True_)}
        return verdict._replace(terms=terms, failed=verdict.failed | (gap < 0), results=results)

    def _keep_post_ahead(self, world: World, uniform: Uniform) -> World:
        """Move the post once it is passed, and at the start; other capsules, which look like it, are cleared away."""
        scenery, command = world.scenery, direction(jnp, world.task.stick.angle)
        offset, fresh = (scenery.start[0] - world.ball)[:2], scenery.radius[1] > 0
        due = fresh | (offset @ command < -_PASSED) | (jnp.linalg.norm(offset) > _LEFT_BEHIND)
        ahead, aside, radius, height = uniform((4,))
        left = jnp.array([-command[1], command[0]])
        place = world.ball[:2] + between(_AHEAD, ahead) * command + (2 * aside - 1) * _OFF_LINE * left
        start, end = jnp.append(place, 0), jnp.append(place, between(_HEIGHT, height))
        scenery = scenery._replace(
            start=scenery.start.at[0].set(jnp.where(due, start, scenery.start[0])),
            end=scenery.end.at[0].set(jnp.where(due, end, scenery.end[0])),
            radius=jnp.zeros_like(scenery.radius)
            .at[0]
            .set(jnp.where(due, between(_RADIUS, radius), scenery.radius[0])),
        )
        return world._replace(scenery=scenery)
