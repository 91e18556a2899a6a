"""Writes the robot's description as URDF, and the figures that URDF cannot hold as JSON, for other simulators."""

import json
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec
import numpy as np

from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.pitch import load_pitch
from davis_core.robot import Link, Robot, Shape
from davis_sim import dynamics, mjcf
from davis_sim.conditions import load_conditions
from davis_sim.engine import TICK

FIGURES_FORMAT = 1
_MOMENTS = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")


def write_urdf(robot: Robot) -> str:
    """Return the URDF. Each capsule is a cylinder and two spheres; what houses the camera is solid but unseen."""
    root = Element("robot", name=robot.name)
    for link in robot.links:
        _add_link(root, link)
        if joint := link.joint:
            motor = robot.description.motors[joint.motor]
            element = _add(root, "joint", name=joint.name, type="revolute")
            _add(element, "origin", xyz=joint.position, rpy=joint.rpy)
            _add(element, "parent", link=joint.parent)
            _add(element, "child", link=link.name)
            _add(element, "axis", xyz=joint.axis)
            lower, upper = joint.range
            _add(element, "limit", lower=lower, upper=upper, effort=motor.torque_limit, velocity=motor.speed_limit)
    indent(root)
    return f'<?xml version="1.0"?>\n<!-- Written by `davis isaac`. -->\n{tostring(root, encoding="unicode")}\n'


def write_figures(robot: Robot) -> str:
    """Return the drives, the sensors, the goal and the nominal ball and ground, in SI units."""
    pitch, nominal = load_pitch(), load_conditions().nominal
    drive = {"default": robot.default, "kp": robot.kp, "kd": robot.kd, "armature": robot.armature}
    drive["torque"] = robot.curve.drive_torque
    figures = {
        "format": FIGURES_FORMAT,
        "urdf": f"{robot.name}.urdf",
        "tick": TICK,
        "root": robot.links[0].name,
        "standing_height": round(mjcf.standing_height(mjcf.build(robot, pitch, TICK).compile(), robot), 4),
        "drives": {name: {key: drive[key][index] for key in drive} for index, name in enumerate(robot.joint_names)},
        "imu_position": robot.description.imu_position,
        "camera": msgspec.to_builtins(robot.camera) | msgspec.to_builtins(DepthGeometry()) | {"rate": DEPTH_RATE},
        "goal": msgspec.to_builtins(pitch.goal),
        "robot_x": -pitch.penalty.spot - float(np.mean(pitch.penalty.distance)),
        "ground_friction": nominal.friction[0],
        "ball": {
            "x": -pitch.penalty.spot,
            "radius": nominal.ball_radius[0],
            "mass": nominal.ball_mass[0],
            "shell_inertia": round(dynamics.SHELL_INERTIA, 6),
            "friction": dynamics.BALL_FRICTION,
            "restitution": nominal.restitution[0],
            "rolling_drag": nominal.rolling_drag[0],
        },
    }
    return json.dumps(figures, indent=1) + "\n"


def _add_link(root: Element, link: Link) -> None:
    element = _add(root, "link", name=link.name)
    inertial = _add(element, "inertial")
    _add(inertial, "origin", xyz=link.com)
    _add(inertial, "mass", value=link.mass)
    _add(inertial, "inertia", **dict(zip(_MOMENTS, link.inertia, strict=True)))
    for shape in link.shapes:
        for role in ("visual", "collision") if shape.seen else ("collision",):
            _add_capsule(element, role, shape)


def _add_capsule(link: Element, role: str, shape: Shape) -> None:
    x, y, z = along = np.subtract(shape.end, shape.start)
    upright = (0, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x))
    parts = [(np.add(shape.start, along / 2), "cylinder", {"length": np.linalg.norm(along)})]
    for centre, kind, size in [*parts, (shape.start, "sphere", {}), (shape.end, "sphere", {})]:
        part = _add(link, role)
        _add(part, "origin", xyz=centre, rpy=upright)
        _add(_add(part, "geometry"), kind, radius=shape.radius, **size)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: _text(value) for name, value in attributes.items()})


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return " ".join(map(_text, value)) if isinstance(value, Iterable) else f"{value:.7g}"
