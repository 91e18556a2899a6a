"""The adversarial motion prior (Peng et al., 2021), with the paper's Wasserstein discriminator on single frames."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array, between, unrotate
from davis_core.observation import projected_gravity
from davis_sim.conditions import draw, load_conditions
from davis_train.features import AXIAL, EVEN, POLAR, Feature, Layout, Mirror, flatten, joint_mirror, sides
from davis_train.gait import GROUNDED
from davis_train.layers import Layer, mlp, new_mlp
from davis_train.learner import descend, new_adam
from davis_train.physics import STEP, Motion, Physics, Pose
from davis_train.reference import Reference
from davis_train.world import Knobs

REPLAY = 200_000  # frames per device
_HIDDEN = (1024, 512)
_UPDATES, _BATCH = 8, 2048  # per iteration
_SOFTNESS, _GRADIENT_PENALTY = 0.4, 10.0
_LEAST_SPREAD = 0.1


class Discriminator(NamedTuple):
    """The network, and its optimiser."""

    layers: list[Layer]
    adam: Any


class Prior:
    """Rewards frames that the discriminator takes for the clips'."""

    def __init__(self, physics: Physics, reference: Reference) -> None:
        """Describe the clips' frames, each also in the mirror."""
        self._physics, self._is_kick = physics, np.tile(reference.is_kick, 2)
        robot, joints = physics.robot, joint_mirror(physics.robot)
        self._body_mirror = Mirror(joints.order[robot.body], joints.sign[robot.body])
        nominal = draw(np, load_conditions().nominal, robot, np.zeros)

        def features(qpos: Array, qvel: Array) -> dict[str, Feature]:
            return self._features(Motion(qpos, qvel, qvel), physics.pose(qpos, nominal, jnp.zeros(2)))

        qpos, qvel, _ = reference.moments
        frames = np.asarray(jax.jit(jax.vmap(lambda *state: flatten(features(*state))))(qpos, qvel))
        frames = np.concatenate([frames, Layout.of(jax.eval_shape(features, qpos[0], qvel[0])).mirror(frames)])
        self._mean, self._spread = frames.mean(0), np.maximum(frames.std(0), _LEAST_SPREAD)
        self.frames = (frames - self._mean) / self._spread

    def new(self, random: np.random.Generator) -> Discriminator:
        """Draw an untrained discriminator."""
        layers = new_mlp(random, (self.frames.shape[1], *_HIDDEN, 1), 0.1)
        return Discriminator(layers, new_adam(layers))

    def describe(self, motion: Motion, pose: Pose) -> Array:
        """Return one world's frame as the discriminator sees it. The head is left out: it is there to look."""
        return jnp.nan_to_num((flatten(self._features(motion, pose)) - self._mean) / self._spread).clip(-10, 10)

    def reward(self, discriminator: Discriminator, frames: Array, knobs: Knobs) -> Array:
        """Return the reward for each frame, from 0 to the recipe's weight per second."""
        return knobs["prior/style"] * STEP * (1 + _score(discriminator.layers, frames)) / 2

    def learn(
        self, discriminator: Discriminator, replay: Array, frames: Array, key: Array, knobs: Knobs
    ) -> tuple[Discriminator, Array, dict[str, Array]]:
        """Tell the clips from the newest frames and from older ones, then remember some of the newest."""
        frames, kick = frames.reshape(-1, frames.shape[-1]), self._is_kick
        size, share = min(_BATCH, len(frames)), knobs["prior/kick_share"]
        chances = jnp.where(kick, share / max(kick.sum(), 1), (1 - share) / max((~kick).sum(), 1)) + 1e-12

        def loss(layers: list[Layer], key: Array) -> tuple[Array, Array]:
            keys = jax.random.split(key, 4)
            real = jax.random.choice(keys[0], jnp.asarray(self.frames), (size,), p=chances)
            halves = [jax.random.choice(k, pool, (size // 2,)) for k, pool in ((keys[1], frames), (keys[2], replay))]
            played = jnp.concatenate(halves)
            mixed = between((real, played), jax.random.uniform(keys[3], (size, 1)))
            slopes = jax.grad(lambda inputs: mlp(layers, inputs).sum())(mixed)
            steepness = jnp.maximum(jnp.sqrt((slopes**2).sum(1) + 1e-9) - 1, 0)
            gap = _score(layers, real).mean() - _score(layers, played).mean()
            return _GRADIENT_PENALTY * (steepness**2).mean() - gap, gap

        def update(discriminator: Discriminator, key: Array) -> tuple[Discriminator, Array]:
            gradients, gap = jax.grad(loss, has_aux=True)(discriminator.layers, key)
            return Discriminator(
                *descend(discriminator.layers, gradients, discriminator.adam, knobs["prior/rate"])
            ), gap

        learn_key, pick_key, fill_key = jax.random.split(key, 3)
        newest = jax.random.choice(pick_key, frames, (len(replay),))
        stale = (jax.random.uniform(fill_key, (len(replay), 1)) < 0.1) | ~replay.any(1, keepdims=True)
        replay = jnp.where(stale, newest, replay)
        discriminator, gaps = jax.lax.scan(update, discriminator, jax.random.split(learn_key, _UPDATES))
        return discriminator, replay, {"prior/gap": jnp.array([gaps.mean(), 1])}

    def _features(self, motion: Motion, pose: Pose) -> dict[str, Feature]:
        (qpos, qvel, _), body = motion, self._physics.robot.body

        def local(vectors: Array) -> Array:
            return unrotate(jnp, qpos[3:7], vectors.T).T

        return {
            "joints": Feature(qpos[7:-7][body], self._body_mirror),
            "joint_speeds": Feature(qvel[6:-6][body], self._body_mirror),
            "feet": Feature(local(pose.feet - qpos[:3]), sides(POLAR)),
            "hands": Feature(local(pose.centres[self._physics.hands] - qpos[:3]), sides(POLAR)),
            "gravity": Feature(projected_gravity(jnp, qpos[3:7]), POLAR),
            "velocity": Feature(local(qvel[:3]), POLAR),
            "gyro": Feature(qvel[3:6], AXIAL),
            "contacts": Feature(1.0 * (pose.sole_height < GROUNDED), sides(EVEN)),
        }


def _score(layers: list[Layer], frames: Array) -> Array:
    return jnp.tanh(_SOFTNESS * mlp(layers, frames)[..., 0])
