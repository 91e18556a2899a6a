"""One training iteration as a single compiled program, with the worlds split over all devices."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from davis_core.arrays import Array
from davis_core.errors import DavisError
from davis_train import end_to_end, ppo, tutor
from davis_train.ablations import is_end_to_end
from davis_train.amp import REPLAY, Prior
from davis_train.bank import empty_bank
from davis_train.clips import Clip
from davis_train.environment import Environment
from davis_train.features import Layout
from davis_train.learner import DEVICES, Optimiser
from davis_train.policy import Policy, Weights
from davis_train.recipe import Recipe
from davis_train.reference import retarget
from davis_train.rollout import HORIZON, Players, Rollout
from davis_train.skill import Skill
from davis_train.world import Bank, Knobs, choose

_FEWEST_WORLDS = 4  # on a device


class State(NamedTuple):
    """What an iteration takes and gives."""

    weights: Weights
    optimiser: Optimiser
    players: Players
    replay: Array  # frames that the motion prior, if there is one, has seen played


class Program:
    """Joins a skill's environment, networks, rollout and PPO, and a motion prior if it is given clips."""

    def __init__(self, skill: Skill, recipe: Recipe, clips: Sequence[Clip] = ()) -> None:
        self.environment = environment = Environment(skill)
        self._recipe, self.empty_bank = recipe, empty_bank(environment.physics.source)
        features = jax.eval_shape(
            lambda bank, knobs: environment.privileged(environment.reset(jax.random.key(0), 0.0, bank, knobs)),
            self.empty_bank,
            recipe.knobs(0),
        )
        self.policy = Policy(environment, Layout.of(features), recipe.ablations)
        self.reference = retarget(clips, environment.physics) if clips else None
        self.prior = Prior(environment.physics, self.reference) if self.reference else None

    def new_learner(self, seed: int) -> tuple[Weights, Optimiser]:
        """Draw untrained weights."""
        random = np.random.default_rng(seed)
        weights = self.policy.new(random)
        return weights, Optimiser.new(weights, self.prior.new(random) if self.prior else None)

    def build(self, weights: Weights, optimiser: Optimiser, bank: Bank) -> tuple[jax.stages.Compiled, State]:
        """Compile `iterate(state, bank, seeds, restart, knobs) -> (state, report)`, and place its first state.

        The first call must set `restart`, which begins an episode in every world.
        """
        worlds, devices = self._recipe.worlds, jax.device_count()
        if worlds % devices or worlds < _FEWEST_WORLDS * devices:
            raise DavisError(
                f"{worlds} worlds do not split into {_FEWEST_WORLDS} or more for each of {devices} devices"
            )
        rollout = Rollout(self.environment, self.policy, self.prior, self._recipe, worlds // devices)

        def iterate(state: State, bank: Bank, seeds: Array, restart: Array, knobs: Knobs) -> tuple[State, Any]:
            key = jax.random.fold_in(jax.random.wrap_key_data(seeds), jax.lax.axis_index(DEVICES))
            fresh_key, key = jax.random.split(key)
            fresh = rollout.fresh(fresh_key, bank, knobs)
            players = choose(restart, fresh, state.players)
            state, report = self._play_and_learn(rollout, state._replace(players=players), fresh, key, knobs)
            return state, jax.lax.psum(report, DEVICES)

        knobs = self._recipe.knobs(0) | {"beta": np.float32(0)}
        shapes = jax.eval_shape(rollout.fresh, jax.random.key(0), bank, knobs)
        players = jax.tree.map(lambda leaf: np.zeros((worlds, *leaf.shape[1:]), leaf.dtype), shapes)
        remembered = min(REPLAY * devices, worlds * HORIZON)
        replay = np.zeros((remembered, self.prior.frames.shape[1]), np.float32) if self.prior else None
        mesh, shared, split = Mesh(jax.devices(), (DEVICES,)), PartitionSpec(), PartitionSpec(DEVICES)
        places = State(shared, shared, split, split)
        parts = zip((weights, optimiser, players, replay), places, strict=True)
        state = State(*(jax.device_put(part, NamedSharding(mesh, place)) for part, place in parts))
        spread = jax.shard_map(
            iterate, mesh=mesh, in_specs=(places, *[shared] * 4), out_specs=(places, shared), check_vma=False
        )
        lowered = jax.jit(spread, donate_argnums=0).lower(state, bank, np.zeros(2, np.uint32), np.True_, knobs)
        return lowered.compile(), state

    def _play_and_learn(
        self, rollout: Rollout, state: State, fresh: Players, key: Array, knobs: Knobs
    ) -> tuple[State, dict[str, Array]]:
        play_key, prior_key, learn_key = jax.random.split(key, 3)
        (weights, optimiser, players), steps, exposures, report = rollout.run(*state[:3], fresh, play_key, knobs)
        steps, replay = jax.tree.map(lambda leaf: leaf[:, rollout.scored :], steps), state.replay
        if self.prior:
            style = self.prior.reward(optimiser.discriminator, steps.style, knobs) * ~steps.done
            discriminator, replay, gap = self.prior.learn(
                optimiser.discriminator, replay, steps.style, prior_key, knobs
            )
            steps, optimiser = (
                steps._replace(reward=steps.reward + style),
                optimiser._replace(discriminator=discriminator),
            )
            report |= gap
        last = weights.normalisers.critic.normalise(rollout.privileged(players.worlds)[rollout.scored :])
        advantage = ppo.advantages(steps.reward, steps.value, steps.done, self.policy.value(weights.networks, last))
        if weights.encoder is not None and is_end_to_end(self._recipe.ablations):
            exposed, gains = jax.tree.map(
                lambda leaf: leaf[:, -rollout.perception.batch :], (steps, ppo.whiten(advantage))
            )
            weights, optimiser = end_to_end.learn(
                self.policy, rollout.perception, weights, optimiser, exposures, exposed, gains, knobs
            )
        if self.policy.believes:
            cells = state.players.memories.cells[rollout.scored :]
            weights, optimiser, errors = tutor.teach(self.policy, weights, optimiser, cells, steps)
            report |= errors
        weights, optimiser, learnt = ppo.learn(
            self.policy, weights, optimiser, steps, advantage, learn_key, knobs, self._recipe.orthogonal_steps
        )
        return State(weights, optimiser, players, replay), report | learnt
