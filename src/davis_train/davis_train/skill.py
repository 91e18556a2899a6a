"""What a skill has to say: its objects, its command, its starts and its rewards."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import jax.numpy as jnp

from davis_core.arrays import Array
from davis_core.model_spec import Command
from davis_core.observation import COMMAND_SIZE
from davis_core.pitch import Pitch
from davis_core.robot import Robot
from davis_core.starts import Start
from davis_sim.conditions import Uniform
from davis_train.features import Feature, Mirror, signs
from davis_train.world import Knobs, Terms, World


class Guide(NamedTuple):
    """How a good player would move now. It shapes the reward and informs the critic; the actor never sees it."""

    velocity: Array  # (2,) m/s in the world's frame
    turn: Array  # rad from the present heading


class Metric(NamedTuple):
    """A value to be averaged over the steps at which it counts."""

    value: Array
    counts: Array


class Verdict(NamedTuple):
    """A skill's account of one step."""

    world: World  # with its task brought up to date
    terms: Terms  # the skill's own, and any shared ones that it replaces
    failed: Array  # the episode ends, with nothing more to earn
    finished: Array  # the episode ends, though the robot could have gone on
    results: dict[str, Metric]  # read when an episode ends


class Skill(ABC):
    """The base of every module in `skills`. All methods handle one world and are traced by JAX."""

    objects: ClassVar[tuple[str, ...]] = ()  # from `landmarks`; none makes the policy blind
    command: ClassVar[Command] = "none"
    command_low: ClassVar[tuple[float, ...]] = ()
    command_high: ClassVar[tuple[float, ...]] = ()
    command_mirror: ClassVar[Mirror] = signs()
    solid_goal: ClassVar[bool] = False
    believes: ClassVar[bool] = False  # the actor is also given the guesses of `belief`
    picks_first_foot: ClassVar[bool] = False  # by the ball's side: see `Memory.ticked`
    trimmed: ClassVar[bool] = False  # a `ball` command is turned against the ball's drift: see `Tracks.trim`

    def __init__(self, robot: Robot, pitch: Pitch) -> None:
        self.robot, self.pitch = robot, pitch

    @abstractmethod
    def start(self, uniform: Uniform, knobs: Knobs) -> tuple[Start, Any]:
        """Return where an episode starts, and its task: any tuple of arrays."""

    @abstractmethod
    def guide(self, world: World) -> Guide:
        """Return the motion to reward."""

    @abstractmethod
    def privileged(self, world: World) -> dict[str, Feature]:
        """Return what the critic should know of the task."""

    @abstractmethod
    def judge(self, world: World, touched: Array, shared: Terms, uniform: Uniform, knobs: Knobs) -> Verdict:
        """Score the step that led to `world`, given whether the ball was touched and the terms of `gait`."""

    def order(self, world: World) -> Array:
        """Return the command that the actor is given."""
        return jnp.zeros(COMMAND_SIZE)
