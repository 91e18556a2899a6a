"""One module for each skill, holding one class: `power_shot.PowerShot`."""

import importlib
import pkgutil

from davis_core.errors import DavisError
from davis_core.pitch import load_pitch
from davis_core.robot import load_robot
from davis_train.skill import Skill


def load_skill(name: str) -> Skill:
    """Return a skill on the configured robot and pitch."""
    known = sorted(module.name for module in pkgutil.iter_modules(__path__))
    if name not in known:
        raise DavisError(f"there is no skill named {name}; choose from {', '.join(known)}")
    kind: type[Skill] = getattr(importlib.import_module(f"{__name__}.{name}"), name.title().replace("_", ""))
    return kind(load_robot(), load_pitch())
