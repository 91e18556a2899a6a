"""The simulator's node with a referee at the pitch side, and a scripted operator unless a person has the pad."""

from pathlib import Path

import msgspec
import numpy as np

from davis_core import messages
from davis_core.safety import load_safety
from davis_eval import results
from davis_eval.match import Match
from davis_eval.protocols import setup_of_run
from davis_eval.referee import TICKS_PER_BEAT
from davis_eval.scripted_operator import ScriptedOperator
from davis_nodes import topics
from davis_nodes.host import Host
from davis_sim.simulator_node import Simulator


class Referee(Simulator):
    """Prints each verdict and the final score, and ends the run after `trials`."""

    def __init__(self, host: Host) -> None:
        """Set out the first trial and start the clock."""
        super().__init__(host)
        settings = self.settings
        self._setup = setup_of_run(msgspec.structs.asdict(settings))
        safety, scripted = load_safety(settings.safety), settings.operator == "script"
        self.operator = ScriptedOperator(safety) if scripted else None
        speed = np.array(safety.operator.walk_speed)
        self.match = Match(self.engine, self.robot, self._setup, speed, scripted=scripted, driven=not settings.dry_run)
        self._truths, self._trials = self.output(topics.TRUTH), self.output(topics.TRIAL)
        self.listen(topics.STATUS, self.match.hear)
        self.run(lambda: self.match.world, self._after_tick)

    def close(self) -> None:
        """Give the score of the trials that were finished, however the run ended."""
        super().close()
        if self.match.records:
            evaluation = results.summarise(self._setup, self.match.records)
            print(results.describe(evaluation), flush=True)
            print(f"the simulator ran at {self.real_time_factor:.3f} times real time", flush=True)
            if self.settings.results:
                results.save(evaluation, Path(self.settings.results))

    def _after_tick(self) -> None:
        match = self.match
        if self.host.exit_code is None and (trial := match.step()):
            self._announce(trial)
        if match.world.ticks % TICKS_PER_BEAT:
            return
        if self.operator:
            status = match.status or messages.Status()
            self.hold(self.operator.pad(status, match.wanted, self.operator.sticks(match.referee), self.now()))
        if self._truths.heard:
            truth = match.world.truth
            pose = (truth.position, truth.quaternion, truth.ball, truth.ball_velocity)
            self._truths(messages.Truth(self.stamp(), match.seed, *pose))

    def _announce(self, trial: results.Trial) -> None:
        self._trials(msgspec.to_builtins(trial))
        done = len(self.match.records)
        won = sum(record.outcome == results.SUCCESS for record in self.match.records)
        print(f"trial {done} (seed {trial.seed}, {trial.stratum}): {trial.outcome}; score {won}/{done}", flush=True)
        if done == self.settings.trials:
            self.host.finish(0)
