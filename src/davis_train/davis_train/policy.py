"""The actor with its velocity estimator (the paper's HIM), and the privileged critic."""

from collections.abc import Collection
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from davis_core.arrays import Array
from davis_core.model import Percept
from davis_core.observation import HISTORY_STEPS
from davis_train import belief, gait
from davis_train.ablations import Ablation, has_geometry
from davis_train.encoder import LATENT, LATENT_MIRROR, Encoder, new_encoder
from davis_train.environment import Environment
from davis_train.features import EVEN, LEVEL, ODD, POLAR, Feature, Layout, flatten, join, joint_mirror
from davis_train.landmarks import GAZE_DROP
from davis_train.layers import Layer, Moments, mlp, new_mlp, quick_precision
from davis_train.memory import FIRST_JOINT, NEAR_GAIN, Memory, Tracks

GATE_FLOOR = 0.05
_HIDDEN, _ESTIMATOR_HIDDEN = (512, 256, 128), (128, 64)
_VALUE_SCALE, _VELOCITY_GAIN = 5.0, 2.0
_LEAST_SPREAD, _LATENT_SPREAD = 0.1, 2.0  # floors of the normaliser; the latent fades in, so its own spread is no guide


class Networks(NamedTuple):
    """The weights that PPO trains."""

    actor: list[Layer]
    estimator: list[Layer]
    critic: list[Layer]
    log_std: Array


class Normalisers(NamedTuple):
    """The running statistics of the two inputs."""

    actor: Moments
    critic: Moments


class Weights(NamedTuple):
    """What a model is made from."""

    networks: Networks
    normalisers: Normalisers
    encoder: Encoder | None
    belief: list[Layer] | None


class Policy:
    """Lays out the networks' inputs for one skill, and runs the networks on normalised inputs."""

    def __init__(self, environment: Environment, critic_layout: Layout, ablations: Collection[Ablation]) -> None:
        skill = environment.skill
        self._robot, self._ablations, self._trimmed = environment.robot, ablations, skill.trimmed
        self.objects, self._frame_mirror = skill.objects, environment.frame_mirror
        self.history_shape = HISTORY_STEPS, len(self._frame_mirror.order)
        self.action_mirror = joint_mirror(environment.robot)
        self.critic_layout = critic_layout
        remembers = self.objects and has_geometry(ablations) and "no-memory" not in ablations
        self.believes = bool(remembers) and skill.believes
        self.empty_memory = Memory(
            phase=np.zeros((), np.float32),
            tracks=Tracks.empty(len(self.objects)) if remembers else None,
            cells=np.zeros(belief.SIZE, np.float32) if self.believes else None,
            waited=np.zeros((), np.float32) if remembers and skill.picks_first_foot else None,
        )
        sensed = Layout.of(
            jax.eval_shape(self._features, np.zeros(self.history_shape), self.blank(), self.empty_memory)
        )
        self.actor_layout = sensed.followed_by(belief.LAYOUT) if self.believes else sensed
        self.sensed = slice(len(sensed.names))  # the part of the actor's input that `observe` makes
        latent = np.char.startswith(self.actor_layout.names, "latent")
        self.floors = np.where(latent, _LATENT_SPREAD, _LEAST_SPREAD), np.array(_LEAST_SPREAD)  # as in Normalisers
        self._history_size = HISTORY_STEPS * self.history_shape[1]
        self.input_names = {  # of the rows of each network's first layer
            "actor": (*self.actor_layout.names, "estimate.0", "estimate.1", "estimate.2"),
            "estimator": self.actor_layout.names[: self._history_size],
            "critic": critic_layout.names,
            "belief": sensed.names,
        }

    def new(self, random: np.random.Generator) -> Weights:
        """Draw untrained networks. The actor starts deaf to the latent, which it first meets when annealing begins."""
        sizes, joints = {name: len(rows) for name, rows in self.input_names.items()}, len(self.action_mirror.order)
        networks = Networks(
            actor=new_mlp(random, (sizes["actor"], *_HIDDEN, joints), 0.05),
            estimator=new_mlp(random, (sizes["estimator"], *_ESTIMATOR_HIDDEN, 3)),
            critic=new_mlp(random, (sizes["critic"], *_HIDDEN, 1), 0.1),
            log_std=np.zeros(joints, np.float32),
        )
        networks.actor[0].weight[np.char.startswith(self.input_names["actor"], "latent")] = 0
        return Weights(
            networks,
            Normalisers(Moments.new(len(self.actor_layout.names)), Moments.new(sizes["critic"])),
            encoder=new_encoder(random, self.objects) if self.objects else None,
            belief=belief.new_belief(random, sizes["belief"]) if self.believes else None,
        )

    def blank(self) -> Percept:
        """Return the percept of having seen nothing."""
        shapes = (LATENT if self.objects else 0,), (len(self.objects), 3), (len(self.objects),)
        return Percept(*(np.zeros(shape, np.float32) for shape in shapes))

    def observe(self, history: Array, percept: Percept, memory: Memory) -> Array:
        """Return one world's actor input, but for the belief's guesses."""
        return flatten(self._features(history, percept, memory))

    def respond(
        self, weights: Weights, history: Array, percept: Percept, memory: Memory
    ) -> tuple[Array, Array, Memory]:
        """Return one world's mean action, its input and its next memory. This is all that the robot will have."""
        tracks, cells, moments = memory.tracks, memory.cells, weights.normalisers.actor
        if tracks:
            believed = jnp.ones(len(self.objects)) if "no-gate" in self._ablations else percept.visibility
            tracks = tracks.updated(self._robot, self.objects, history, percept._replace(visibility=believed))
            history = tracks.trim(history) if self._trimmed else history
        memory = memory._replace(tracks=tracks).ticked(self._robot, history)
        observation = self.observe(history, percept, memory)
        if weights.belief:
            cells, guesses = belief.infer(weights.belief, cells, moments.part(self.sensed).normalise(observation))
            observation = jnp.concatenate([observation, guesses])
        mean, velocity = self.act(weights.networks, moments.normalise(observation))
        tracks = tracks and tracks._replace(own_velocity=velocity[:2])
        return mean, observation, memory._replace(tracks=tracks, cells=cells)

    def act(self, networks: Networks, observation: Array) -> tuple[Array, Array]:
        """Return the mean action, and the estimate of the pelvis's velocity that went into it."""
        velocity = mlp(networks.estimator, observation[..., : self._history_size])
        inputs = jnp.concatenate([observation, _VELOCITY_GAIN * jax.lax.stop_gradient(velocity)], axis=-1)
        return mlp(networks.actor, inputs), velocity

    def steer(self, action: Array, history: Array, percept: Percept) -> Array:
        """Return one world's action, with the head held still or aimed at the ball if an ablation asks for it."""
        robot = self._robot
        if "fixed-head" in self._ablations:
            return jnp.concatenate([action[robot.body], np.zeros(2, np.float32)])
        if "scripted-head" not in self._ablations or not self.objects:
            return action
        ahead, left, up = percept.centres[0]
        ahead, yaw = jnp.maximum(ahead, 0.1), history[-1, FIRST_JOINT + robot.head.start]
        pitch = -jnp.arctan(up / ahead) - robot.camera.tilt - GAZE_DROP - robot.default[-1]
        head = jnp.stack([yaw + jnp.arctan(left / ahead), pitch]) * percept.visibility[0]
        return jnp.concatenate([action[robot.body], head / robot.action_scale[robot.head]])

    def value(self, networks: Networks, privileged: Array) -> Array:
        """Return the critic's estimate."""
        return _VALUE_SCALE * mlp(networks.critic, privileged, quick_precision())[..., 0]

    def log_std(self, networks: Networks) -> Array:
        """Return the exploration noise, the same on both sides of the body."""
        return (networks.log_std + networks.log_std[np.array(self.action_mirror.order)]) / 2

    def _features(self, history: Array, percept: Percept, memory: Memory) -> dict[str, Feature]:
        """Name the inputs so that the history sorts first."""
        features = {f"history{step}": Feature(history[step], self._frame_mirror) for step in range(HISTORY_STEPS)}
        features["rhythm"] = Feature(gait.rhythm(memory.phase), ODD)
        if self.objects:
            features["latent"] = Feature(jnp.tanh(percept.latent), LATENT_MIRROR)
        for index, name in enumerate(() if "no-heads" in self._ablations else self.objects):
            gate, centre = jnp.clip(percept.visibility[index : index + 1], GATE_FLOOR, 1.0), percept.centres[index]
            gate = jnp.ones(1) if "no-gate" in self._ablations else gate
            centre = centre if has_geometry(self._ablations) else jnp.zeros(3)
            gated = jnp.concatenate([gate * centre, gate, gate * jnp.tanh(NEAR_GAIN * centre[:2])])
            features[f"object_{name}"] = Feature(gated, join(POLAR, EVEN, LEVEL))
        return features | memory.tracks.features(self.objects) if memory.tracks else features
