"""Reads a user's venue from an MJCF file. Its origin is the goal line's centre, with the pitch at negative x."""

from pathlib import Path
from xml.etree import ElementTree

import mujoco

from davis_core.config import read_small
from davis_core.errors import DavisError
from davis_sim.mjcf import SEEN_GROUP

MAX_ELEMENTS = 1000  # in the worldbody, counting each copy that <replicate> makes
MAX_NESTING = 32
_KEPT = {"compiler", "default", "asset", "worldbody"}  # a scene cannot change the physics of the robot or the ball
_REFUSED = {"include", "attach", "model", "composite", "flexcomp", "plugin"}  # their size is unknown until built


def load_scene(path: Path) -> mujoco.MjSpec:
    """Return the file's worldbody with every geom in sight of the depth camera, or say what is wrong with it."""
    try:
        spec = mujoco.MjSpec.from_string(_reduced(ElementTree.fromstring(read_small(path))))
        spec.modelfiledir = str(path.resolve().parent)
        if not spec.geoms:
            raise ValueError("its <worldbody> holds no <geom>")
        for geom in spec.geoms:
            geom.group, geom.contype = SEEN_GROUP, 1
        for coloured in (*spec.geoms, *spec.materials):
            coloured.rgba[3] = coloured.rgba[3] or 1  # rays pass through what is wholly transparent
        spec.compile()
    except (ElementTree.ParseError, ValueError) as error:
        raise DavisError(f"cannot use the scene {path}: {' '.join(str(error).split())}") from error
    return spec


def _reduced(root: ElementTree.Element) -> str:
    """Return the parts of a file that describe things, once their size is known to be within the limits."""
    if root.tag != "mujoco":
        raise ValueError(f"it starts with <{root.tag}>; a scene is <mujoco><worldbody>...</worldbody></mujoco>")
    sizes = [(part.tag, _count(part, 1)) for part in root]
    if sum(size for tag, size in sizes if tag == "worldbody") > MAX_ELEMENTS:
        raise ValueError(f"its <worldbody> holds over {MAX_ELEMENTS} elements")
    root[:] = [part for part in root if part.tag in _KEPT]
    return ElementTree.tostring(root, encoding="unicode")


def _count(element: ElementTree.Element, depth: int) -> int:
    if depth > MAX_NESTING:
        raise ValueError(f"it is nested more than {MAX_NESTING} deep")
    if element.tag in _REFUSED:
        raise ValueError(f"<{element.tag}> is not supported; write the bodies and geoms out")
    copies = max(int(element.get("count", 1)), 1) if element.tag == "replicate" else 1
    return copies * (1 + sum(_count(child, depth + 1) for child in element))
