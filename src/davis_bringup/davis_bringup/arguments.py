"""Turns a run's `name:=value` arguments into settings, refusing what is unknown, mistyped or contradictory."""

import difflib
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec

from davis_bringup.options import dashed, output_file
from davis_core.errors import DavisError
from davis_core.safety import load_safety
from davis_nodes.settings import Settings
from davis_nodes.tasks import TASKS, model_folders

FIELDS = {field.name: field for field in msgspec.structs.fields(Settings) if field.name != "task"}
_PATHS = ("scene", "results", "model", "walk_model", "calibration", "safety", "record")
_REFEREES = ("protocol", "trials", "seed", "conditions", "scene", "results")
_HARDWARE_DEFAULTS: dict[str, Any] = {"link": "unitree", "operator": "pad", "camera": "realsense", "record": "runs"}
_NO = ("off", "false", "no", "none")


def choices(name: str) -> tuple[str, ...]:
    """Return the values that an argument admits, if they are few."""
    kind = get_args(FIELDS[name].type)[0]
    return ("true", "false") if kind is bool else get_args(kind)


def describe(name: str) -> str:
    """Return an argument's help."""
    field, among = FIELDS[name], ", ".join(choices(name))
    default = f" [{str(field.default).lower()}]" if field.default != "" else ""
    return get_args(field.type)[1].description + (f": {among}" if among else "") + default


def split(words: Iterable[str]) -> dict[str, str]:
    """Read `name:=value` words."""
    arguments: dict[str, str] = {}
    for word in words:
        name, separator, value = word.partition(":=")
        if not (name and separator):
            raise DavisError(f"{word!r} is not an argument: write name:=value")
        if arguments.setdefault(name, value) != value:
            raise DavisError(f"{name}:= is given twice, as {arguments[name]!r} and {value!r}")
    return arguments


def read_arguments(task: str, arguments: Mapping[str, str]) -> Settings:
    """Return the settings of a run whose files exist and whose arguments agree. An empty value is the default."""
    if (known := task.lower().removesuffix(".launch.py").replace("-", "_")) not in TASKS:
        raise _unknown("task", task, TASKS)
    if unknown := [name for name in arguments if name not in FIELDS]:
        raise _unknown("argument", unknown[0], FIELDS)
    given = {name: _value(name, text.strip()) for name, text in arguments.items() if text.strip()}
    settings = Settings(known, **(_HARDWARE_DEFAULTS if given.get("robot") == "g1" else {}) | given)
    if reason := _contradiction(settings, given):
        raise DavisError(reason)
    load_safety(settings.safety, hardware=settings.robot == "g1")
    model_folders(settings)
    for name in ("scene", "calibration"):
        if name in given and not Path(given[name]).is_file():
            raise DavisError(f"{name}:={given[name]} is not a file")
    if settings.results:
        output_file(settings.results)
    if settings.protocol:
        _check_protocol(settings)
    return settings


def _check_protocol(settings: Settings) -> None:
    from davis_eval.protocols import find_protocol  # not at the top, since every process of a robot imports this module

    tested, loaded = find_protocol(settings.protocol).model, TASKS[settings.task]
    if tested != loaded:
        raise DavisError(f"protocol:={settings.protocol} scores {tested}, and the {settings.task} task runs {loaded}")


def _unknown(kind: str, name: str, known: Collection[str]) -> DavisError:
    close = difflib.get_close_matches(name.lower(), known, 1)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
    return DavisError(f"unknown {kind} {name!r}; {hint}")


def _value(name: str, text: str) -> Any:
    if name == "record" and text.lower() in (*_NO, "true", "on", "yes"):
        return "" if text.lower() in _NO else _HARDWARE_DEFAULTS["record"]
    if name == "protocol":
        return dashed(text)
    if name in _PATHS:
        return os.path.expanduser(text)  # noqa: PTH111, since Path raises on an unknown user
    try:
        return msgspec.convert(text.lower() if choices(name) else text, FIELDS[name].type, strict=False)
    except msgspec.ValidationError as error:
        reason = f"choose from {', '.join(choices(name))}" if choices(name) else str(error).removesuffix(", got `str`")
        raise DavisError(f"{name}:={text} is refused: {reason}") from None


def _contradiction(settings: Settings, given: Mapping[str, Any]) -> str:
    robot = f"robot:={settings.robot}"
    if settings.robot in ("g1", "isaac") and (idle := [name for name in _REFEREES if name in given]):
        return f"{idle[0]}:= is for the referee of mujoco and gazebo, and {robot} has none"
    if settings.robot == "g1":
        rules = {
            f"{robot} needs interface:=NAME, the network interface that leads to the robot": "interface" in given,
            f"{robot} speaks only link:=unitree": settings.link == "unitree",
            f"{robot} refuses operator:={settings.operator}: a person must hold a pad": settings.operator == "pad",
        }
    else:
        rules = {
            f"interface:={settings.interface} needs robot:=g1: simulations stay on lo": settings.interface == "lo",
            "domain:=0 is the real robot's: a simulation needs another": given.get("domain") != 0,
            "domain:= needs link:=unitree; ROS_DOMAIN_ID sets ROS's": settings.link == "unitree" or not settings.domain,
            "calibration:= is for the head of link:=unitree": settings.link == "unitree" or not settings.calibration,
            f"{robot} speaks only link:=topics": settings.robot != "isaac" or settings.link == "topics",
        }
    return next((reason for reason, kept in rules.items() if not kept), "")
