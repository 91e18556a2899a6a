"""The records of an evaluation: what `--json` writes, the referee publishes and reports read."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import sqrt
from pathlib import Path
from statistics import fmean, median
from typing import Literal

import msgspec

SUCCESS = "success"
DIFFICULTIES = ("easy", "medium", "hard")
NAMED_SEEDS = 8  # of each cause of failure, on the terminal
Z_95 = 1.959964  # standard deviations on each side of a 95 % interval

METRICS = {
    "e_ang_deg": "E_ang, heading error at first touch (deg)",
    "r_contact": "r_contact, share with a goalward foot touch",
    "ball_speed_m_s": "peak ball speed (m/s)",
    "time_to_kick_s": "time to first touch (s)",
    "e_vel_m_s": "E_vel, error of the ball's velocity (m/s)",
    "r_bib": "R_bib, share of the time with the ball in the band",
    "closest_m": "closest approach to the target (m)",
    "within_0_5_m": "came within 0.5 m",
    "within_1_m": "came within 1.0 m",
    "within_1_5_m": "came within 1.5 m",
    "time_to_target_s": "time to come within 1.0 m (s)",
    "turn_ratio": "achieved turn over commanded turn",
    "time_to_see_s": "time to see the ball again (s)",
    "time_to_regain_s": "time to regain the ball (s)",
    "drift_m": "drift while standing (m)",
    "velocity_error_m_s": "velocity error (m/s)",
    "yaw_rate_error_rad_s": "yaw rate error (rad/s)",
    "stop_distance_m": "distance to stop (m)",
    "rms_torque_nm": "RMS joint torque (N m)",
    "action_rate_rad_s": "RMS rate of the joint targets (rad/s)",
    "foot_impact_n": "peak force on one foot (N)",
    "step_rate_hz": "steps a second, while stepping",
    "foot_lift_m": "lift of the sole in a step (m)",
    "self_collision": "share of the time in self-collision",
}
SHARES = ("r_contact", "within_0_5_m", "within_1_m", "within_1_5_m")  # metrics that are 0 or 1 in a trial
# Those that are also shown for each stratum.
BY_STRATUM = ("e_vel_m_s", "r_bib", *SHARES[1:], "time_to_target_s", "turn_ratio", "step_rate_hz", "foot_lift_m")
FIGURES = {
    "median_ball_speed_m_s": "median of the peak ball speed (m/s)",
    "turn_bias_percent": "bias of the mean turn, averaged over the strata (%)",
}


class Trial(msgspec.Struct, frozen=True):
    """One trial. Positions are in metres from the goal line's centre, with the pitch at negative x."""

    seed: int  # `davis eval PROTOCOL --seed SEED --trials 1` runs this trial again
    stratum: str
    robot_start: tuple[float, float, float]  # x, y, yaw in rad
    ball_start: tuple[float, float]
    outcome: str  # SUCCESS, or the cause of the failure
    fell: bool
    seconds: float  # simulated
    metrics: dict[str, float]  # keys of METRICS; one that this trial does not define is absent
    robot_path: list[tuple[float, float]]  # at 10 Hz
    ball_path: list[tuple[float, float]]
    cell: str = ""  # the part of its stratum in which it started; a protocol samples its cells equally
    waypoints: list[tuple[float, float]] = []
    poles: list[tuple[float, float]] = []


class Rate(msgspec.Struct, frozen=True):
    """A share of trials, with its Wilson 95 % interval."""

    count: int
    trials: int
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        """For example `29/30 = 0.967 [0.833, 0.994]`."""
        return f"{self.count}/{self.trials} = {self.rate:.3f} [{self.low:.3f}, {self.high:.3f}]"


class Setup(msgspec.Struct, frozen=True):
    """What was evaluated, and how."""

    protocol: str
    seed: int = 0  # of the first trial; the others count up from it
    sim: str = "mujoco"
    conditions: str = "nominal"
    scene: str | None = None
    model: str | None = None  # folder of the model under test; None for the shipped one
    walk_model: str | None = None  # likewise, of the model that a skill starts from and ends in
    link: str | None = None  # set when the trials ran through the ROS graph
    foreign_depth: bool = False  # the policy was fed the depth frames of a different trial
    factor: tuple[str, float] | None = None  # one of `factors.FACTORS`, held at a value


class Evaluation(msgspec.Struct, frozen=True):
    """A set of trials and its summary."""

    version: Literal[1]
    setup: Setup
    trials: int
    success_rate: float
    success: Rate
    falls: Rate
    strata: dict[str, Rate]
    failures: dict[str, int]  # by cause, commonest first
    metrics: dict[str, float]  # means over the trials that define each
    shares: dict[str, Rate]  # those of SHARES, with their intervals
    figures: dict[str, float]  # keys of FIGURES
    stratum_metrics: dict[str, dict[str, float]]  # means of those of BY_STRATUM
    records: list[Trial]


def wilson(outcomes: Sequence[bool]) -> Rate:
    """The share of true outcomes, of which there must be at least one."""
    count, n = sum(outcomes), len(outcomes)
    centre = count + Z_95**2 / 2
    spread = Z_95 * sqrt(count * (n - count) / n + Z_95**2 / 4)
    low, high = ((centre + side * spread) / (n + Z_95**2) for side in (-1, 1))
    return Rate(count, n, count / n, low if count else 0.0, high if count < n else 1.0)


def summarise(setup: Setup, records: Sequence[Trial]) -> Evaluation:
    """Rates, causes and mean metrics of one or more trials."""
    success = wilson([trial.outcome == SUCCESS for trial in records])
    values, strata = _values(records, METRICS), _rates(records, lambda trial: trial.stratum)
    means = {name: _means([trial for trial in records if trial.stratum == name], BY_STRATUM) for name in strata}
    figures = {}
    if "ball_speed_m_s" in values:
        figures["median_ball_speed_m_s"] = median(values["ball_speed_m_s"])
    if "turn_ratio" in values:
        figures["turn_bias_percent"] = 100 * fmean(
            abs(m["turn_ratio"] - 1) for m in means.values() if "turn_ratio" in m
        )
    return Evaluation(
        version=1,
        setup=setup,
        trials=len(records),
        success_rate=success.rate,
        success=success,
        falls=wilson([trial.fell for trial in records]),
        strata=strata,
        failures=dict(Counter(trial.outcome for trial in records if trial.outcome != SUCCESS).most_common()),
        metrics=_means(records, METRICS),
        shares={key: wilson([bool(value) for value in values[key]]) for key in SHARES if key in values},
        figures=figures,
        stratum_metrics=means,
        records=sorted(records, key=lambda trial: trial.seed),
    )


def save(evaluation: Evaluation, path: Path) -> None:
    """Write an evaluation as JSON."""
    path.write_bytes(msgspec.json.encode(evaluation) + b"\n")


def load(path: Path) -> Evaluation:
    """Read what `save` wrote."""
    return msgspec.json.decode(path.read_bytes(), type=Evaluation)


def film_command(setup: Setup, seed: int) -> str:
    """The command line that films one trial of a set-up."""
    default = Setup(setup.protocol)
    chosen = {name: getattr(setup, name) for name in ("sim", "conditions", "scene", "model", "walk_model")}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in chosen.items() if value != getattr(default, name)]
    return shlex.join(
        ["davis", "film", setup.protocol, f"--seed={seed}", *flags, *["--foreign-depth"] * setup.foreign_depth]
    )


def describe(evaluation: Evaluation) -> str:
    """The summary as a table for the terminal."""
    setup = evaluation.setup
    route = f"through the ROS graph, {setup.link} link" if setup.link else "in process"
    cells = _rates(evaluation.records, lambda trial: trial.cell)
    weakest = min(cells, key=lambda cell: cells[cell].rate)
    route += ", fed the depth of other trials" * setup.foreign_depth
    rows = [
        ("success [Wilson 95 %]", str(evaluation.success)),
        *(
            (f"  {name}", f"{rate}{_inline(evaluation.stratum_metrics[name])}")
            for name, rate in evaluation.strata.items()
        ),
        *([(f"  weakest cell: {weakest}", str(cells[weakest]))] if weakest and evaluation.failures else []),
        ("falls", str(evaluation.falls)),
        *((f"failed: {cause}", _seeds(evaluation.records, cause)) for cause in evaluation.failures),
        *((FIGURES[key], f"{value:.3f}") for key, value in evaluation.figures.items()),
        *((METRICS[key], str(evaluation.shares.get(key, f"{mean:.3f}"))) for key, mean in evaluation.metrics.items()),
    ]
    width = max(len(label) for label, _ in rows)
    title = f"{setup.protocol}: {setup.sim}, {setup.conditions} conditions, {route}, from seed {setup.seed}"
    return "\n".join([title, *(f"  {label:<{width}}  {value}" for label, value in rows)])


def _seeds(records: Sequence[Trial], outcome: str) -> str:
    seeds = [str(trial.seed) for trial in records if trial.outcome == outcome]
    return f"{len(seeds)}: seed {', '.join(seeds[:NAMED_SEEDS])}{', ...' * (len(seeds) > NAMED_SEEDS)}"


def _inline(means: dict[str, float]) -> str:
    return "".join(f"  {key} {mean:.3g}" for key, mean in means.items())


def _values(records: Sequence[Trial], keys: Iterable[str]) -> dict[str, list[float]]:
    values = {key: [trial.metrics[key] for trial in records if key in trial.metrics] for key in keys}
    return {key: found for key, found in values.items() if found}


def _means(records: Sequence[Trial], keys: Iterable[str]) -> dict[str, float]:
    return {key: fmean(found) for key, found in _values(records, keys).items()}


def _rates(records: Sequence[Trial], group: Callable[[Trial], str]) -> dict[str, Rate]:
    """Success by group, the difficulties in their own order and other groups by name."""
    names = {group(trial) for trial in records}
    ordered = [name for name in DIFFICULTIES if name in names] + sorted(names.difference(DIFFICULTIES))
    return {name: wilson([trial.outcome == SUCCESS for trial in records if group(trial) == name]) for name in ordered}
