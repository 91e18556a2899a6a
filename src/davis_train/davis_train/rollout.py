"""Plays one stretch of every world with the present weights."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between
from davis_core.model import Percept
from davis_train import belief
from davis_train.ablations import is_supervised
from davis_train.amp import Prior
from davis_train.environment import Environment
from davis_train.features import flatten
from davis_train.learner import Optimiser
from davis_train.memory import Memory
from davis_train.perception import Perception
from davis_train.physics import STEP
from davis_train.policy import Policy, Weights
from davis_train.recipe import Recipe
from davis_train.world import Bank, Knobs, World, choose

FRAMES, STEPS_PER_FRAME = 8, 3  # a frame every 60 ms, against the camera's 67
HORIZON = FRAMES * STEPS_PER_FRAME
GAMMA = 0.99
IN_FLIGHT = 3  # frames that may be on their way to the actor
_JITTER = (-0.01, 0.025)  # s added to the camera's latency: the wait for a beat, and the slower real camera
_SCORED_SHARE = 32  # one world in this many acts without noise, to be scored and not learnt from
_LARGEST_TERM = 20.0


class Players(NamedTuple):
    """All worlds, each with its latest percepts, newest first, and what its actor remembers."""

    worlds: World
    percepts: Percept
    memories: Memory


class Experience(NamedTuple):
    """What PPO learns from, by step and world. The two inputs are not yet normalised."""

    observation: Array
    privileged: Array
    velocity: Array
    action: Array
    mean: Array
    value: Array
    reward: Array
    done: Array
    frames_behind: Array  # how many frames newer than the actor's had been exposed
    style: Array  # the motion prior's view of where the step led, or None
    answers: Array  # what the belief should have guessed, or None


class Exposures(NamedTuple):
    """The last few worlds at the moment of each frame, and the keys of their noise."""

    worlds: World
    keys: Array


class Rollout:
    """Runs the worlds of one device."""

    def __init__(
        self, environment: Environment, policy: Policy, prior: Prior | None, recipe: Recipe, count: int
    ) -> None:
        self._environment, self._policy, self._rewards, self._count = environment, policy, recipe.rewards, count
        self._prior, self._supervised = prior, is_supervised(recipe.ablations)
        self.scored = max(count // _SCORED_SHARE, 2)
        self.perception = Perception(environment, min(recipe.encoder_batch, count - self.scored))
        index = np.arange(count)
        self._exploring = index >= self.scored
        self._groups = {"calm": index < self.scored // 2, "field": (index >= self.scored // 2) & ~self._exploring}
        self._groups["exploring"] = self._exploring

    def fresh(self, key: Array, bank: Bank, knobs: Knobs) -> Players:
        """Start an episode in every world."""
        difficulty = jnp.where(self._exploring, knobs["difficulty"], self._groups["field"])
        reset = jax.vmap(self._environment.reset, (0, 0, None, None))
        blank = jax.tree.map(lambda leaf: jnp.zeros((self._count, IN_FLIGHT, *leaf.shape)), self._policy.blank())
        empty = jax.tree.map(lambda leaf: jnp.zeros((self._count, *leaf.shape)), self._policy.empty_memory)
        return Players(reset(jax.random.split(key, self._count), difficulty, bank, knobs), blank, empty)

    def privileged(self, worlds: World) -> Array:
        """Return the critic's input for every world."""
        return jax.vmap(lambda world: flatten(self._environment.privileged(world)))(worlds)

    def run(
        self, weights: Weights, optimiser: Optimiser, players: Players, fresh: Players, key: Array, knobs: Knobs
    ) -> tuple[tuple[Weights, Optimiser, Players], Experience, Exposures, dict[str, Array]]:
        """Play HORIZON steps, teaching the encoder on the way. A world that ends starts again as its `fresh` twin.

        Each entry of the report is a sum and a count.
        """

        def frame(carry: tuple[Any, Any, Players], key: Array) -> tuple[Any, Any]:
            encoder, encoder_state, players = carry
            see_key, teach_key, jitter_key, step_key = jax.random.split(key, 4)
            errors: dict[str, Array] = {}
            keys = jax.random.split(see_key, self._count)
            exposures = jax.tree.map(lambda leaf: leaf[-self.perception.batch :], Exposures(players.worlds, keys))
            if encoder is not None:
                percept = self.perception.see(encoder, players.worlds, keys, knobs["beta"])
                queue = jax.tree.map(_push_front, percept, players.percepts)
                players = players._replace(percepts=queue)
            if encoder is not None and self._supervised:
                taught, errors = self.perception.teach(encoder, encoder_state, players.worlds, teach_key, knobs)
                encoder, encoder_state = taught
            jitter = between(_JITTER, jax.random.uniform(jitter_key, (self._count,)))
            players, (experience, report) = jax.lax.scan(
                lambda players, inputs: self._step(weights, players, fresh, inputs[0] - jitter, inputs[1], knobs),
                players,
                (np.arange(STEPS_PER_FRAME) * STEP, jax.random.split(step_key, STEPS_PER_FRAME)),
            )
            report = {name: tally.sum(0) for name, tally in report.items()}
            report |= {f"encoder/{name}": jnp.array([error.mean(), 1]) for name, error in errors.items()}
            return (encoder, encoder_state, players), (experience, exposures, report)

        if weights.encoder is not None:  # on the robot, a skill starts with a frame in hand
            key, first_key = jax.random.split(key)
            keys = jax.random.split(first_key, self._count)
            first = self.perception.see(weights.encoder, fresh.worlds, keys, knobs["beta"])
            fresh = fresh._replace(percepts=jax.tree.map(lambda leaf: leaf[:, None].repeat(IN_FLIGHT, 1), first))
        start = weights.encoder, optimiser.encoder, players
        (encoder, state, players), (experience, exposures, report) = jax.lax.scan(
            frame, start, jax.random.split(key, FRAMES)
        )
        experience = jax.tree.map(lambda leaf: leaf.reshape(HORIZON, *leaf.shape[2:]), experience)
        carry = weights._replace(encoder=encoder), optimiser._replace(encoder=state), players
        return carry, experience, exposures, {name: tally.sum(0) for name, tally in report.items()}

    def _step(
        self, weights: Weights, players: Players, fresh: Players, age: Array, key: Array, knobs: Knobs
    ) -> tuple[Players, tuple[Experience, dict[str, Array]]]:
        """Act once, `age` seconds after the newest frame was exposed."""
        policy, (networks, normalisers, *_), worlds = self._policy, weights, players.worlds
        action_key, world_key = jax.random.split(key)
        behind = jnp.ceil((worlds.draw.camera_latency - age) / (STEPS_PER_FRAME * STEP)).astype(int)
        behind = behind.clip(0, IN_FLIGHT - 1)
        percept = jax.tree.map(lambda queue: queue[np.arange(self._count), behind], players.percepts)
        respond, privileged = jax.vmap(partial(policy.respond, weights)), self.privileged(worlds)
        mean, observation, memories = respond(worlds.history, percept, players.memories)
        value = policy.value(networks, normalisers.critic.normalise(privileged))
        noise = jnp.exp(policy.log_std(networks)) * jax.random.normal(action_key, mean.shape)
        action = mean + self._exploring[:, None] * noise

        step = jax.vmap(self._environment.step, (0, 0, 0, None))
        steered = jax.vmap(policy.steer)(action, worlds.history, percept)
        after, (terms, done, cut_short, metrics) = step(
            worlds._replace(phase=memories.phase), steered, jax.random.split(world_key, self._count), knobs
        )
        earned = jnp.stack([terms[name] * knobs[f"reward/{name}"] * STEP for name in self._rewards])
        earned = jnp.nan_to_num(earned).clip(-_LARGEST_TERM, _LARGEST_TERM)
        reward = earned.sum(0) + GAMMA * value * cut_short
        velocity = jax.vmap(lambda world: world.local(world.velocity))(worlds)

        rates = zip(self._rewards, earned.mean(1) / STEP, strict=True)
        report = {f"reward/{name}": jnp.array([rate, 1]) for name, rate in rates}
        report["exploring/seconds"] = jnp.array([STEP, done.mean()])
        for group, members in self._groups.items():
            for name, (figure, counts) in metrics.items():
                counted = counts & members
                report[f"{group}/{name}"] = jnp.array([(jnp.nan_to_num(figure * 1.0) * counted).sum(), counted.sum()])
        style = jax.vmap(self._prior.describe)(after.motion, after.pose) if self._prior else None
        answers = jax.vmap(belief.answers)(worlds, memories.tracks) if policy.believes else None
        experience = Experience(
            observation, privileged, velocity, action, mean, value, reward, done, behind, style, answers
        )
        return jax.vmap(choose)(done, fresh, players._replace(worlds=after, memories=memories)), (experience, report)


def _push_front(newest: Array, queue: Array) -> Array:
    return jnp.concatenate([newest[:, None], queue[:, :-1]], axis=1)
