"""Runs a protocol's trials without ROS, as fast as the cores allow."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import cycle
from pathlib import Path

import numpy as np
from tqdm import tqdm

from davis_core.config import MODELS
from davis_core.errors import DavisError
from davis_core.model import Model, load_model
from davis_core.robot import load_robot
from davis_eval import factors
from davis_eval.pilot import Pilot
from davis_eval.protocols import COMMANDS, find_protocol
from davis_eval.referee import SETTLE, TICKS_PER_BEAT, Placement, Referee, ShotReferee, StopReferee
from davis_eval.results import Evaluation, Setup, Trial, summarise
from davis_sim.engine import open_engine
from davis_sim.world import World

MAX_TRIALS = 100_000
_CAMERA_LEAD = 0.25  # s of depth before the skill starts

Spectator = Callable[[World, Pilot, np.ndarray | None], None]
"""Called after every tick, with the depth frame that reached the policy in it, if one did."""


class Runner:
    """An engine and the models, ready for any trial of one set-up."""

    def __init__(self, setup: Setup) -> None:
        """Load everything, or say what is wrong."""
        self.setup, self.protocol, self._robot = setup, find_protocol(setup.protocol), load_robot()
        self.conditions = self.protocol.conditions(setup.conditions)
        walking = self.protocol.model == "walk"
        self._walk = self._load("walk", (walking and setup.model) or setup.walk_model)
        self._skill = self._walk if walking else self._load(self.protocol.model, setup.model)
        if setup.foreign_depth and self.protocol.referee is not ShotReferee:
            raise DavisError(f"foreign depth is a test of shooting; {setup.protocol} does not score shots")
        simulated, self._alter = factors.hold(self._robot, setup.factor)
        self.engine = open_engine(setup.sim, simulated, Path(setup.scene) if setup.scene else None)

    def trial(self, seed: int, spectator: Spectator | None = None) -> Trial:
        """Run the trial with this seed."""
        placement, referee = self.protocol.place(seed), self.protocol.referee
        if referee is StopReferee:
            placement = StopReferee.timed(placement, self._play(placement, ShotReferee))
        foreign = self._frames_of_another(seed) if self.setup.foreign_depth else None
        return self._play(placement, referee, spectator, foreign)

    def close(self) -> None:
        """Stop the engine."""
        self.engine.close()

    def _load(self, skill: str, folder: str | None) -> Model:
        """Load any model that is steered as this skill is. Its name may differ, as an imported one's does."""
        if not (folder or (MODELS / skill).is_dir()):
            raise DavisError(f"no {skill} model is shipped: name the folder of your own with --model")
        model = load_model(Path(folder) if folder else MODELS / skill, self._robot)
        if model.spec.command != COMMANDS[skill] or (skill == "walk" and model.spec.depth):
            raise DavisError(f"{folder} holds a {model.spec.skill} model where a {skill} model is needed")
        return model

    def _frames_of_another(self, seed: int) -> Iterator[np.ndarray]:
        frames: list[np.ndarray | None] = []
        other = self.protocol.place(int(np.random.default_rng([seed, 2]).integers(1 << 31)))
        self._play(other, ShotReferee, lambda _world, _pilot, frame: frames.append(frame))
        return cycle(frame for frame in frames if frame is not None)

    def _play(
        self,
        placement: Placement,
        kind: type[Referee],
        spectator: Spectator | None = None,
        foreign: Iterator[np.ndarray] | None = None,
    ) -> Trial:
        world = placement.world(self.engine, self._robot, self.conditions, alter=self._alter)
        pilot, sighted = Pilot(self._walk, self._skill, world.motion()), self._skill.spec.depth is not None
        referee: Referee | None = None
        while referee is None or referee.outcome is None:
            if world.ticks % TICKS_PER_BEAT == 0:
                if referee is None and world.time >= SETTLE:
                    referee = kind(placement, world)
                world.send(pilot.act(world.motion(), referee))
                needed = referee.wants_skill if referee else world.time >= SETTLE - _CAMERA_LEAD
                world.camera_on = (sighted and needed) or (spectator is not None and referee is not None)
            world.tick()
            frame = world.frame()
            if frame is not None and sighted:
                pilot.see(frame := next(foreign) if foreign else frame, world.time)
            if referee:
                referee.watch()
            if spectator:
                spectator(world, pilot, frame)
        return referee.record()


def play(setup: Setup, trials: int, workers: int | None = None) -> Iterator[Trial]:
    """Run consecutive seeds on so many processes, by default one a core. Their number changes no result."""
    if not 0 < trials <= MAX_TRIALS:
        raise DavisError(f"the number of trials must be from 1 to {MAX_TRIALS}")
    seeds, workers = range(setup.seed, setup.seed + trials), min(workers or len(os.sched_getaffinity(0)), trials)
    progress = partial(tqdm, desc=setup.protocol, total=trials, unit="trial", leave=False, disable=None)
    with closing(Runner(setup)) as runner:  # so that a fault in the set-up is reported before any process starts
        if workers == 1:
            yield from progress(map(runner.trial, seeds))
            return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        with _ctrl_c(signal.SIG_BLOCK):  # the workers inherit this, or an idle one would answer with a traceback
            records = pool.map(partial(_work, setup), seeds)
        yield from progress(records)
    except BrokenProcessPool as error:
        raise DavisError("a worker was killed, perhaps for lack of memory: try fewer --workers") from error
    finally:
        pool.shutdown(cancel_futures=True)


def evaluate(setup: Setup, trials: int, workers: int | None = None) -> Evaluation:
    """Play the trials and summarise them."""
    return summarise(setup, list(play(setup, trials, workers)))


@contextmanager
def _ctrl_c(how: signal.Sigmasks) -> Iterator[None]:
    before = signal.pthread_sigmask(how, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_runner_of_process = cache(Runner)


def _work(setup: Setup, seed: int) -> Trial:
    try:
        with _ctrl_c(signal.SIG_UNBLOCK):
            return _runner_of_process(setup).trial(seed)
    except KeyboardInterrupt:
        signal.raise_signal(signal.SIGINT)  # it waits, blocked, for each trial that is already queued
        raise
