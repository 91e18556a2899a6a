"""How a policy that was trained elsewhere orders and scales what it reads and answers."""

from collections import Counter
from typing import Literal, get_args

import numpy as np

from davis_core import model_spec
from davis_core.config import Positive, Range, Section, Vector
from davis_core.errors import DavisError
from davis_core.model_spec import ModelSpec
from davis_core.observation import COMMAND_SIZE, HISTORY_STEPS
from davis_core.robot import Robot

Term = Literal["gyro", "gravity", "joint_offset", "joint_speed", "last_action", "command"]
_BALL_COMMANDS = ((-1.0, -1.0, 0.0), (1.0, 1.0, 1.0))  # the lowest and the highest


class Manifest(Section, frozen=True):
    """The file that `davis import` reads; docs/own-policies.md explains each key."""

    format: Literal[1]
    graph: str
    joint_names: tuple[str, ...]
    default: float | tuple[float, ...]
    action_scale: Positive | tuple[Positive, ...]
    kp: Positive | tuple[Positive, ...]
    kd: Positive | tuple[Positive, ...]
    reversed: tuple[str, ...] = ()
    action: str = ""
    action_limit: Positive | None = None
    terms: tuple[Term, ...] = get_args(Term)
    scales: dict[Term, float | Vector] = {}  # noqa: RUF012, since msgspec copies it
    newest_first: bool = False
    by_term: bool = False
    depth_range: Range = (-1.0, 1.0)
    command: model_spec.Command = "none"
    command_range: tuple[Vector, Vector] | None = None
    objects: tuple[Literal["ball", "goal", "obstacle"], ...] = ()
    centres: tuple[str, ...] = ()
    visibility: tuple[str, ...] = ()
    visibility_is_logit: bool = True

    def __post_init__(self) -> None:
        """Refuse what contradicts itself."""
        super().__post_init__()
        for key in ("joint_names", "terms", "objects"):
            if twice := [name for name, count in Counter(getattr(self, key)).items() if count > 1]:
                raise ValueError(f"`{key}` has {twice[0]} twice")
        for key in ("default", "action_scale", "kp", "kd"):
            if isinstance(values := getattr(self, key), tuple) and len(values) != len(self.joint_names):
                raise ValueError(f"`{key}` has {len(values)} values for {len(self.joint_names)} joints")
        if strangers := set(self.reversed) - set(self.joint_names):
            raise ValueError(f"`reversed` has {min(strangers)}, which is not in `joint_names`")
        if missing := set(model_spec.LAYOUT) - set(self.terms):
            raise ValueError(f"`terms` lacks {min(missing)}")
        for term, scale in self.scales.items():
            if not np.isfinite(scale).all() or (np.ndim(scale) and term not in ("gyro", "gravity", "command")):
                raise ValueError(f"`scales.{term}` must be one finite number")
        if self.command == "velocity" and self.command_range is None:
            raise ValueError("`command_range` must give the lowest and highest velocities that it was trained on")
        if self.command_range and not np.all(np.less_equal(*self.command_range)):
            raise ValueError("`command_range` must give the lowest command and then the highest")
        if not bool(self.objects) == bool(self.centres) == bool(self.visibility):
            raise ValueError("`objects`, `centres` and `visibility` go together")


class Translation:
    """A manifest laid against a robot: where each of the policy's values is found among ours, and its factor."""

    def __init__(self, manifest: Manifest, robot: Robot) -> None:
        """Match the joints by name."""
        names = manifest.joint_names
        if set(names) != set(robot.joint_names):
            unknown, missing = set(names) - set(robot.joint_names), set(robot.joint_names) - set(names)
            parts = (("has the unknown", unknown), ("lacks", missing))
            raise DavisError(
                "`joint_names` " + " and ".join(f"{verb} {', '.join(sorted(x))}" for verb, x in parts if x)
            )
        self.manifest, self._robot = manifest, robot
        self.order = np.array([names.index(name) for name in robot.joint_names])  # their place for each of our joints
        self.signs = np.array([-1.0 if name in manifest.reversed else 1.0 for name in robot.joint_names])
        theirs = np.argsort(self.order)
        joints, three = (theirs, self.signs[theirs]), (np.arange(COMMAND_SIZE), np.ones(COMMAND_SIZE))
        self._terms: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.width = 0  # of one row of our history
        for term in model_spec.LAYOUT if manifest.command == "none" else (*model_spec.LAYOUT, "command"):
            places, signs = three if term in ("gyro", "gravity", "command") else joints
            self._terms[term] = self.width + places, signs * manifest.scales.get(term, 1.0)  # type: ignore[call-overload]
            self.width += len(places)

    def history(self, commanded: bool) -> tuple[np.ndarray, np.ndarray]:
        """Return the places in our flattened history, and the factors, that make the policy's own."""
        terms = [
            self._terms[term]
            for term in self.manifest.terms
            if term in self._terms and (commanded or term != "command")
        ]
        steps = range(HISTORY_STEPS)[:: -1 if self.manifest.newest_first else 1]
        parts = [(step, term) for step in steps for term in terms]
        if self.manifest.by_term:
            parts = [(step, term) for term in terms for step in steps]
        places = np.concatenate([step * self.width + places for step, (places, _) in parts])
        return places, np.concatenate([factors for _, (_, factors) in parts])

    def command(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the same for a policy that takes the newest command as an input of its own."""
        places, factors = self._terms["command"]
        return (HISTORY_STEPS - 1) * self.width + places, factors

    def spec(self, skill: str, sees: bool) -> ModelSpec:
        """Describe the imported model. The head's servos have fixed gains, so those are the robot's."""
        manifest, robot = self.manifest, self._robot
        default, scale, kp, kd = (
            np.broadcast_to(values, self.order.shape)[self.order]
            for values in (manifest.default, manifest.action_scale, manifest.kp, manifest.kd)
        )
        kp[robot.head], kd[robot.head] = robot.kp[robot.head], robot.kd[robot.head]
        low, high = ((), ()) if manifest.command == "none" else manifest.command_range or _BALL_COMMANDS
        return ModelSpec.for_robot(
            robot,
            sees,
            skill=skill,
            default=tuple((default * self.signs).tolist()),
            action_scale=tuple(scale.tolist()),
            kp=tuple(kp.tolist()),
            kd=tuple(kd.tolist()),
            command=manifest.command,
            command_low=low,
            command_high=high,
            objects=manifest.objects,
            training=(),
        )
