"""Builds a penalty scene and its ROS 2 graph in Isaac Sim 5, and runs it for `davis run penalty robot:=isaac`.

`davis isaac FOLDER` writes this script beside the URDF and the figures that it reads. Run it with Isaac Sim's own
Python: `python.sh FOLDER/isaac_scene.py [--headless]`. It follows NVIDIA's documentation and has never been run.
Stop and Play in the window put the robot back on its gantry.
"""

import argparse
import json
import math
import time
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).resolve().parent
BRIDGE, CORE = "isaacsim.ros2.bridge", "isaacsim.core.nodes"
TOPICS = {
    "joints": "/joint_states",
    "imu": "/imu",
    "command": "/joint_command",
    "clock": "/clock",
    "depth": "/camera/depth/image",
    "info": "/camera/depth/camera_info",
    "status": "/davis/status",
}
ROPE = (-0.03, 0.1)  # m below and above its standing height between which the gantry lets the pelvis move
PER_DEGREE = math.pi / 180  # USD gives an angular drive's gains per degree


def add_robot(stage: Any, figures: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Import the URDF and set its drives. Return the articulation's path and the links by name."""
    import omni.kit.commands
    from pxr import PhysxSchema, UsdGeom, UsdPhysics

    _, config = omni.kit.commands.execute("URDFCreateImportConfig")
    config.fix_base, config.import_inertia_tensor, config.merge_fixed_joints = False, True, False
    _, articulation = omni.kit.commands.execute(
        "URDFParseAndImportFile",
        urdf_path=str(FOLDER / figures["urdf"]),
        import_config=config,
        get_articulation_root=True,
    )
    links = {prim.GetName(): prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.RigidBodyAPI)}
    model = UsdGeom.Xformable(links[figures["root"]].GetParent())
    model.ClearXformOpOrder()
    model.AddTranslateOp(opSuffix="start").Set((figures["robot_x"], 0, figures["standing_height"] + 0.01))
    for prim in stage.Traverse():
        if prim.IsA(UsdPhysics.RevoluteJoint):
            motor, drive = figures["drives"][prim.GetName()], UsdPhysics.DriveAPI.Apply(prim, "angular")
            drive.CreateTypeAttr("force")
            drive.CreateStiffnessAttr(motor["kp"] * PER_DEGREE)
            drive.CreateDampingAttr(motor["kd"] * PER_DEGREE)
            drive.CreateMaxForceAttr(motor["torque"])
            drive.CreateTargetPositionAttr(math.degrees(motor["default"]))
            PhysxSchema.JointStateAPI.Apply(prim, "angular").CreatePositionAttr(math.degrees(motor["default"]))
            PhysxSchema.PhysxJointAPI.Apply(prim).CreateArmatureAttr(motor["armature"])
    return articulation, links


def add_gantry(stage: Any, pelvis: Any, figures: dict[str, Any]) -> Any:
    """Hold the pelvis upright and in place while the feet take the load. Return the attribute that lets go."""
    from pxr import UsdPhysics

    joint = UsdPhysics.Joint.Define(stage, "/World/gantry")
    joint.CreateBody1Rel().SetTargets([pelvis.GetPath()])
    joint.CreateLocalPos0Attr((figures["robot_x"], 0, figures["standing_height"]))
    joint.CreateExcludeFromArticulationAttr(True)
    for axis in ("transX", "transY", "transZ", "rotX", "rotY", "rotZ"):
        low, high = ROPE if axis == "transZ" else (1, -1)  # a low limit above the high one locks the axis
        limit = UsdPhysics.LimitAPI.Apply(joint.GetPrim(), axis)
        limit.CreateLowAttr(low)
        limit.CreateHighAttr(high)
    return joint.CreateJointEnabledAttr(True)


def add_pitch(world: Any, figures: dict[str, Any]) -> Any:
    """Add the ground, the goal's frame and the ball. Return the ball."""
    from isaacsim.core.api.materials import PhysicsMaterial
    from isaacsim.core.api.objects import DynamicSphere
    from pxr import PhysxSchema, UsdGeom, UsdLux, UsdPhysics

    stage, goal, ball, grip = world.stage, figures["goal"], figures["ball"], figures["ground_friction"]
    UsdLux.DomeLight.Define(stage, "/World/sky").CreateIntensityAttr(1000)
    ground = world.scene.add_ground_plane(size=200, static_friction=grip, dynamic_friction=grip, restitution=0)
    PhysxSchema.PhysxMaterialAPI.Apply(ground.get_applied_physics_material().prim).CreateFrictionCombineModeAttr("max")
    y, z = goal["width"] / 2 + goal["post_radius"], goal["height"] + goal["post_radius"]
    frame = {"left": ("Z", z, (0, y, z / 2)), "right": ("Z", z, (0, -y, z / 2)), "bar": ("Y", 2 * y, (0, 0, z))}
    for name, (axis, length, centre) in frame.items():
        post = UsdGeom.Capsule.Define(stage, f"/World/goal/{name}")
        post.CreateAxisAttr(axis)
        post.CreateHeightAttr(length)
        post.CreateRadiusAttr(goal["post_radius"])
        post.AddTranslateOp().Set(centre)
        UsdPhysics.CollisionAPI.Apply(post.GetPrim())
    skin = PhysicsMaterial("/World/skin", "skin", ball["friction"], ball["friction"], ball["restitution"])
    PhysxSchema.PhysxMaterialAPI.Apply(skin.prim).CreateRestitutionCombineModeAttr("max")
    place, radius = np.array([ball["x"], 0, ball["radius"]]), ball["radius"]
    sphere = DynamicSphere("/World/ball", position=place, radius=radius, mass=ball["mass"], physics_material=skin)
    moment = ball["shell_inertia"] * ball["mass"] * radius**2
    UsdPhysics.MassAPI.Apply(sphere.prim).CreateDiagonalInertiaAttr((moment, moment, moment))
    return world.scene.add(sphere)


def add_sensors(stage: Any, links: dict[str, Any], figures: dict[str, Any]) -> tuple[str, str]:
    """Add the IMU and the camera, and return their paths."""
    from isaacsim.sensors.physics import IMUSensor
    from pxr import Gf, UsdGeom

    imu, lens = f"{links[figures['root']].GetPath()}/imu", figures["camera"]
    IMUSensor(imu, translation=np.array(figures["imu_position"]))
    camera = UsdGeom.Camera.Define(stage, links[lens["link"]].GetPath().AppendChild("camera"))
    camera.AddTranslateOp().Set(Gf.Vec3d(*lens["position"]))
    camera.AddRotateYOp().Set(math.degrees(lens["tilt"]))
    camera.AddOrientOp().Set(Gf.Quatf(0.5, 0.5, -0.5, -0.5))  # a USD camera looks along -z, with y up
    camera.CreateFocalLengthAttr(lens["focal"])  # only its ratios to the apertures count
    camera.CreateHorizontalApertureAttr(lens["width"])
    camera.CreateVerticalApertureAttr(lens["height"])
    camera.CreateClippingRangeAttr((0.05, 100))
    return imu, str(camera.GetPath())


def graphs(articulation: str, imu: str, camera: str, lens: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return each graph's nodes: a type, and inputs that are values or, after `<`, another node's outputs."""
    step, stamp = {"execIn": "<step.step"}, {"timeStamp": "<time.simulationTime"}
    targets = {name: f"<command.{name}" for name in ("jointNames", "positionCommand")}
    inertial = {
        "orientation": "<imu.orientation",
        "angularVelocity": "<imu.angVel",
        "linearAcceleration": "<imu.linAcc",
    }
    image = {"execIn": "<render.execOut", "renderProductPath": "<render.renderProductPath", "frameId": "camera"}
    size = {"width": lens["width"], "height": lens["height"]}
    body = {
        "step": (f"{CORE}.OnPhysicsStep", {}),
        "time": (f"{CORE}.IsaacReadSimulationTime", {"resetOnStop": True}),
        "clock": (f"{BRIDGE}.ROS2PublishClock", {"topicName": TOPICS["clock"], **step, **stamp}),
        "joints": (
            f"{BRIDGE}.ROS2PublishJointState",
            {"topicName": TOPICS["joints"], "targetPrim": [articulation], **step, **stamp},
        ),
        "imu": ("isaacsim.sensors.physics.IsaacReadIMU", {"imuPrim": [imu], "useLatestData": True, **step}),
        "imu_out": (
            f"{BRIDGE}.ROS2PublishImu",
            {"topicName": TOPICS["imu"], "execIn": "<imu.execOut", **inertial, **stamp},
        ),
        "command": (f"{BRIDGE}.ROS2SubscribeJointState", {"topicName": TOPICS["command"], "queueSize": 1, **step}),
        "drives": (f"{CORE}.IsaacArticulationController", {"robotPath": articulation, **targets, **step}),
    }
    sight = {
        "tick": ("omni.graph.action.OnPlaybackTick", {}),
        "render": (f"{CORE}.IsaacCreateRenderProduct", {"execIn": "<tick.tick", "cameraPrim": [camera], **size}),
        "depth": (f"{BRIDGE}.ROS2CameraHelper", {"topicName": TOPICS["depth"], "type": "depth", **image}),
        "info": (f"{BRIDGE}.ROS2CameraInfoHelper", {"topicName": TOPICS["info"], **image}),
    }
    return {"body": body, "sight": sight}


def add_graph(name: str, nodes: dict[str, Any]) -> None:
    """Create one of `graphs`. One that hangs on the physics step must be evaluated on demand."""
    import omni.graph.core as og
    import usdrt

    values, connections = [], []
    for node, (_, inputs) in nodes.items():
        for port, value in inputs.items():
            if isinstance(value, str) and value.startswith("<"):
                connections.append((value[1:].replace(".", ".outputs:"), f"{node}.inputs:{port}"))
            else:
                paths = isinstance(value, list)
                values.append((f"{node}.inputs:{port}", [usdrt.Sdf.Path(path) for path in value] if paths else value))
    stages, keys = og.GraphPipelineStage, og.Controller.Keys
    stage = stages.GRAPH_PIPELINE_STAGE_ONDEMAND if "step" in nodes else stages.GRAPH_PIPELINE_STAGE_SIMULATION
    created = [(node, kind) for node, (kind, _) in nodes.items()]
    og.Controller.edit(
        {"graph_path": f"/World/{name}_graph", "evaluator_name": "execution", "pipeline_stage": stage},
        {keys.CREATE_NODES: created, keys.SET_VALUES: values, keys.CONNECT: connections},
    )


def slow_ball(ball: Any, figures: dict[str, Any]) -> None:
    """Take one tick of the grass's drag from a rolling ball."""
    velocity, loss = ball.get_linear_velocity(), figures["ball"]["rolling_drag"] * figures["tick"]
    if ball.get_world_pose()[0][2] < figures["ball"]["radius"] + 0.005 and (speed := math.hypot(*velocity[:2])):
        kept = max(1 - loss / speed, 0)
        ball.set_linear_velocity(velocity * (kept, kept, 1))
        ball.set_angular_velocity(ball.get_angular_velocity() * kept)


def run(app: Any, figures: dict[str, Any]) -> None:
    """Build the scene, and step it no faster than real time. The gantry lets go once the robot balances."""
    import rclpy
    from diagnostic_msgs.msg import DiagnosticStatus
    from isaacsim.core.api import World

    world = World(physics_dt=figures["tick"], rendering_dt=figures["tick"])
    articulation, links = add_robot(world.stage, figures)
    holding, ball = add_gantry(world.stage, links[figures["root"]], figures), add_pitch(world, figures)
    for name, nodes in graphs(articulation, *add_sensors(world.stage, links, figures), figures["camera"]).items():
        add_graph(name, nodes)
    rclpy.init()
    node = rclpy.create_node("gantry")

    def follow(status: Any) -> None:
        if status.message in ("walk", "skill"):
            holding.Set(False)

    node.create_subscription(DiagnosticStatus, TOPICS["status"], follow, 1)
    world.reset()
    ticks, due, stopped = 0, time.monotonic(), False
    while app.is_running():
        if not world.is_playing():
            stopped |= world.is_stopped()
            world.render()
            continue
        if stopped:
            holding.Set(True)
            world.reset()
            stopped = False
        rclpy.spin_once(node, timeout_sec=0)
        slow_ball(ball, figures)
        world.step(render=False)
        if (ticks := ticks + 1) % round(1 / figures["camera"]["rate"] / figures["tick"]) == 0:
            world.render()
        due = max(due + figures["tick"], time.monotonic() - figures["tick"])
        time.sleep(max(due - time.monotonic(), 0))


def main() -> None:
    """Start Isaac Sim, whose other modules can be imported only after that."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--headless", action="store_true")
    headless = parser.parse_args().headless
    from isaacsim import SimulationApp

    app = SimulationApp({"headless": headless})
    from isaacsim.core.utils.extensions import enable_extension

    enable_extension(BRIDGE)
    app.update()
    run(app, json.loads((FOLDER / "figures.json").read_text()))
    app.close()


if __name__ == "__main__":
    main()
