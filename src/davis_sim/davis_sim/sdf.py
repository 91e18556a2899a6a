"""Writes a Gazebo world with the bodies, joints and shapes of a MuJoCo model. No solver setting crosses over."""

import math
from itertools import combinations
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from davis_core.depth import DepthGeometry
from davis_core.errors import DavisError
from davis_sim import dynamics, mjcf
from davis_sim.conditions import Draw
from davis_sim.engine import SIGHT, STEP

FRAME_PERIOD = 0.065  # s; the whole number of ticks that is nearest to the real camera's period
_GRIP = 2.0  # friction of the robot; DART takes the lesser of two, so the ground or the ball decides
_EVERYTHING, _BALL_ONLY = 0xFFFF, 0x8000  # collision bits
_SHAPES = mujoco.mjtGeom


def write_world(model: mujoco.MjModel, draw: Draw) -> str:
    """Return the SDF of a world in which the models `robot` and `ball` have yet to be put in place."""
    data = mujoco.MjData(model)
    data.qpos[:3] = 0
    mujoco.mj_kinematics(model, data)
    root = Element("sdf", version="1.11")
    world = _add(root, "world", {"gravity": model.opt.gravity}, name="pitch")
    _add(world, "physics", {"max_step_size": STEP, "real_time_factor": 0}, name="free", type="dart")
    _add(world, "plugin", {}, filename="gz-sim-physics-system", name="gz::sim::systems::Physics")
    sensors = {"filename": "gz-sim-sensors-system", "name": "gz::sim::systems::Sensors"}
    _add(world, "plugin", {"render_engine": "ogre2"}, **sensors)

    ground = SubElement(_add(world, "model", {"static": "true"}, name="ground"), "link", name="ground")
    pelvis, ball = model.joint("root").bodyid[0], model.body("ball").id
    for geom in np.flatnonzero(~np.isin(model.body_rootid[model.geom_bodyid], (pelvis, ball))).tolist():
        if model.body_weldid[model.geom_bodyid[geom]]:
            raise DavisError("in Gazebo a scene stands still: remove its joints")
        pose = _pose(data.geom_xpos[geom], _quaternion(data.geom_xmat[geom]))
        friction = model.geom_friction[geom, 0]
        _add_shape(ground, model, geom, pose, _surface(friction, 0, _EVERYTHING))
        # DART multiplies two surfaces' restitutions. So that feet do not bounce, the ball has a second copy to itself.
        if model.geom_group[geom] != mjcf.NET_GROUP:
            twin = {"pose": pose, **_geometry(model, geom), **_surface(friction, draw.restitution, _BALL_ONLY)}
            _add(ground, "collision", twin, name=f"lively_{geom}")

    link = _add_link(_add(world, "model", {"pose": (-2, 0, 1, 0, 0, 0)}, name="ball"), model, ball, np.zeros(6))
    _add_shape(link, model, model.geom("ball").id, np.zeros(6), _surface(dynamics.BALL_FRICTION, 1, _EVERYTHING))
    robot = _add(world, "model", {"pose": (-4, 0, 1, 0, 0, 0), "self_collide": "true"}, name="robot")
    _add_robot(robot, model, data, np.flatnonzero(model.body_rootid == pelvis).tolist(), draw)
    return tostring(root, encoding="unicode")


def _add_robot(robot: Element, model: mujoco.MjModel, data: mujoco.MjData, bodies: list[int], draw: Draw) -> None:
    masks = _collision_masks(model, [body for body in bodies if model.body_geomnum[body]])
    for index in bodies:
        body, joint = model.body(index), model.joint(model.body_jntadr[index])
        link = _add_link(robot, model, index, _pose(data.xpos[index], data.xquat[index]))
        for geom in np.flatnonzero(model.geom_bodyid == index).tolist():
            pose = _pose(model.geom_pos[geom], model.geom_quat[geom])
            surface = _surface(_GRIP, draw.restitution, masks[index])
            _add_shape(link, model, geom, pose, surface)
            if "_sole_" in model.geom(geom).name:
                _add_sole_ends(link, model, geom, surface)
        if index == model.site("camera").bodyid[0]:
            _add_camera(link, model, draw)
        if joint.type == mujoco.mjtJoint.mjJNT_HINGE:
            ends = {"parent": model.body(body.parentid[0]).name, "child": body.name}
            axis = {"axis/xyz": joint.axis, "axis/limit/lower": joint.range[0], "axis/limit/upper": joint.range[1]}
            _add(robot, "joint", ends | axis, name=joint.name, type="revolute")
            # SDF has no rotor inertia. The nearest thing is inertia about the joint's axis that has no weight.
            rotor = model.dof_armature[joint.dofadr[0]] * np.square(joint.axis)
            _add(link.findall("inertial")[0], "fluid_added_mass", dict(zip(("pp", "qq", "rr"), rotor, strict=True)))


def _add_link(parent: Element, model: mujoco.MjModel, index: int, pose: np.ndarray) -> Element:
    body, turn = model.body(index), np.empty(9)
    mujoco.mju_quat2Mat(turn, body.iquat)
    inertia = turn.reshape(3, 3) * body.inertia @ turn.reshape(3, 3).T
    link = _add(parent, "link", {"pose": pose}, name=body.name)
    moments = {f"inertia/i{'xyz'[i]}{'xyz'[j]}": inertia[i, j] for i in range(3) for j in range(i, 3)}
    _add(link, "inertial", {"pose": (*body.ipos, 0, 0, 0), "mass": body.mass, **moments})
    return link


def _add_shape(link: Element, model: mujoco.MjModel, geom: int, pose: np.ndarray, surface: dict[str, object]) -> None:
    shape = {"pose": pose, **_geometry(model, geom)}
    _add(link, "collision", shape | surface, name=f"solid_{geom}")
    if model.geom_group[geom] == mjcf.SEEN_GROUP:
        _add(link, "visual", shape, name=f"seen_{geom}")


def _add_sole_ends(link: Element, model: mujoco.MjModel, geom: int, surface: dict[str, object]) -> None:
    """Repeat a capsule's round ends as spheres: the capsule alone would stand on one point."""
    (radius, half, _), along = model.geom_size[geom], np.empty(3)
    mujoco.mju_rotVecQuat(along, np.array([0, 0, half]), model.geom_quat[geom])
    for side in (-1, 1):
        sphere = {"pose": (*model.geom_pos[geom] + side * along, 0, 0, 0), "geometry/sphere/radius": radius}
        _add(link, "collision", sphere | surface, name=f"solid_{geom}_{side + 1}")


def _add_camera(link: Element, model: mujoco.MjModel, draw: Draw) -> None:
    site, geometry, turn = model.site("camera"), DepthGeometry(), np.empty(9)
    mujoco.mju_quat2Mat(turn, site.quat)
    position, rotation = dynamics.camera_pose(np, draw, site.pos, turn.reshape(3, 3))
    camera = {
        "pose": _pose(position, _quaternion(rotation)),
        "topic": "depth",
        "update_rate": 1 / (FRAME_PERIOD + 1e-10),  # Gazebo rounds the period down to whole milliseconds
        "camera/horizontal_fov": 2 * math.atan(geometry.width / 2 / (geometry.focal + draw.camera_intrinsics[0])),
        "camera/image/width": geometry.width,
        "camera/image/height": geometry.height,
        "camera/clip/near": 0.02,
        "camera/clip/far": SIGHT,
    }
    _add(link, "sensor", camera, name="depth", type="depth_camera")


def _geometry(model: mujoco.MjModel, geom: int) -> dict[str, object]:
    size, kind = model.geom_size[geom], _SHAPES(model.geom_type[geom])
    if kind == _SHAPES.mjGEOM_PLANE:
        return {"geometry/plane/normal": (0, 0, 1), "geometry/plane/size": np.where(size[:2], 2 * size[:2], 200)}
    if kind == _SHAPES.mjGEOM_SPHERE:
        return {"geometry/sphere/radius": size[0]}
    if kind == _SHAPES.mjGEOM_BOX:
        return {"geometry/box/size": 2 * size}
    if kind == _SHAPES.mjGEOM_ELLIPSOID:
        return {"geometry/ellipsoid/radii": size}
    name = kind.name.removeprefix("mjGEOM_").lower()
    if kind in (_SHAPES.mjGEOM_CAPSULE, _SHAPES.mjGEOM_CYLINDER):
        return {f"geometry/{name}/radius": size[0], f"geometry/{name}/length": 2 * size[1]}
    raise DavisError(f"in Gazebo a scene cannot hold a {name}: build it from boxes, spheres, capsules and cylinders")


def _surface(friction: float, restitution: float, mask: int) -> dict[str, object]:
    return {
        "surface/friction/ode/mu": friction,
        "surface/friction/ode/mu2": friction,
        "surface/bounce/restitution_coefficient": restitution,
        "surface/contact/collide_bitmask": mask,
    }


def _collision_masks(model: mujoco.MjModel, bodies: list[int]) -> dict[int, int]:
    """Give each body bits, so that two share one unless the model lets them overlap."""
    overlapping = {frozenset(divmod(int(signature), 1 << 16)) for signature in model.exclude_signature}
    masks, bit = dict.fromkeys(bodies, 0), 1
    for first, second in combinations(bodies, 2):
        if {first, second} not in overlapping and not masks[first] & masks[second]:
            group = [first, second]
            for body in sorted(bodies, key=lambda body: masks[body].bit_count()):
                if all({body, member} not in overlapping for member in group):
                    group.append(body)
            masks, bit = {body: mask | bit * (body in group) for body, mask in masks.items()}, bit << 1
    if bit > _BALL_ONLY:
        raise DavisError("the robot has too many shaped links for Gazebo's 16 collision bits")
    return masks


def _quaternion(rotation: np.ndarray) -> np.ndarray:
    quaternion = np.empty(4)
    mujoco.mju_mat2Quat(quaternion, rotation.ravel())
    return quaternion


def _pose(position: np.ndarray, quaternion: np.ndarray) -> np.ndarray:
    return np.concatenate([position, np.roll(quaternion, -1)])


def _add(parent: Element, tag: str, values: dict[str, object], **attributes: str) -> Element:
    """Add an element, with a descendant for each path in `values`."""
    element = SubElement(parent, tag, attributes)
    for path, value in values.items():
        leaf = element
        for name in path.split("/"):
            leaf = found if (found := leaf.find(name)) is not None else SubElement(leaf, name)
        words = [value] if isinstance(value, str) else np.ravel(np.array(value) + 0)  # equal worlds have no -0.0
        leaf.text = " ".join(map(str, words))
        if path == "pose" and len(words) == 7:
            leaf.set("rotation_format", "quat_xyzw")
    return element
