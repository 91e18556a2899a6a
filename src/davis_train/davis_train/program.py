"""One training iteration as a single compiled program, with the worlds split over all devices."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from davis_core.arrays import Array
from davis_core.errors import DavisError
from davis_train import ppo
from davis_train.encoder import new_encoder
from davis_train.environment import Environment
from davis_train.features import Layout
from davis_train.learner import DEVICES, Optimiser, Weights
from davis_train.policy import Policy
from davis_train.recipe import Recipe
from davis_train.rollout import Players, Rollout, choose
from davis_train.skill import Skill
from davis_train.world import Bank, Knobs

BANK_SIZE = 1024


class State(NamedTuple):
    """What an iteration takes and gives."""

    weights: Weights
    optimiser: Optimiser
    players: Players


class Program:
    """Joins a skill's environment, networks, rollout and PPO."""

    def __init__(self, skill: Skill, recipe: Recipe) -> None:
        self.environment = environment = Environment(skill)
        self._recipe, model = recipe, environment.physics.source
        self.empty_bank = Bank(
            *(np.zeros((BANK_SIZE, size), np.float32) for size in (model.nq, model.nv, model.nv - 12))
        )
        features = jax.eval_shape(
            lambda bank, knobs: environment.privileged(environment.reset(jax.random.key(0), 0.0, bank, knobs)),
            self.empty_bank,
            recipe.knobs(0),
        )
        self.policy = Policy(environment, Layout.of(features))

    def new_weights(self, seed: int) -> Weights:
        """Draw untrained weights."""
        random, objects = np.random.default_rng(seed), self.policy.objects
        return Weights(*self.policy.new(random), new_encoder(random, objects) if objects else None)

    def build(self, weights: Weights, optimiser: Optimiser, bank: Bank) -> tuple[jax.stages.Compiled, State]:
        """Compile `iterate(state, bank, seeds, restart, knobs) -> (state, report)`, and place its first state.

        The first call must set `restart`, which begins an episode in every world.
        """
        count, spare = divmod(self._recipe.worlds, jax.device_count())
        if spare or count < 4:
            raise DavisError(f"{self._recipe.worlds} worlds do not split into 4 or more for each of the devices")
        rollout = Rollout(self.environment, self.policy, self._recipe, count)

        def iterate(state: State, bank: Bank, seeds: Array, restart: Array, knobs: Knobs) -> tuple[State, dict]:
            key = jax.random.fold_in(jax.random.wrap_key_data(seeds), jax.lax.axis_index(DEVICES))
            fresh_key, play_key, learn_key = jax.random.split(key, 3)
            fresh = rollout.fresh(fresh_key, bank, knobs)
            players = choose(jnp.full(count, restart), fresh, state.players)
            (weights, optimiser, players), steps, played = rollout.run(*state[:2], players, fresh, play_key, knobs)
            steps = jax.tree.map(lambda leaf: leaf[:, rollout.scored :], steps)
            last = rollout.privileged(players.worlds)[rollout.scored :]
            weights, optimiser, learnt = ppo.learn(self.policy, weights, optimiser, steps, last, learn_key, knobs)
            return State(weights, optimiser, players), jax.lax.psum(played | learnt, DEVICES)

        mesh, shared, split = Mesh(jax.devices(), (DEVICES,)), PartitionSpec(), PartitionSpec(DEVICES)
        knobs, places = self._recipe.knobs(0) | {"beta": np.float32(0)}, State(shared, shared, split)  # type: ignore[arg-type]
        shapes = jax.eval_shape(rollout.fresh, jax.random.key(0), bank, knobs)
        players = jax.tree.map(lambda leaf: np.zeros((self._recipe.worlds, *leaf.shape[1:]), leaf.dtype), shapes)
        parts = zip((weights, optimiser, players), places, strict=True)
        state = State(*(jax.device_put(part, NamedSharding(mesh, place)) for part, place in parts))
        spread = jax.shard_map(
            iterate, mesh=mesh, in_specs=(places, *[shared] * 4), out_specs=(places, shared), check_vma=False
        )
        lowered = jax.jit(spread, donate_argnums=0).lower(state, bank, np.zeros(2, np.uint32), np.True_, knobs)
        return lowered.compile(), state
