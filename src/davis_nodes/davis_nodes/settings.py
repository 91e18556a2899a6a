"""The settings of one run. Each field is a launch argument, and every node sees them all."""

from typing import Annotated, Literal

from msgspec import Meta

from davis_core.config import Section


class Settings(Section, frozen=True):
    """Launch arguments. An empty text means that the description's default applies."""

    task: Annotated[str, Meta(description="the launch file's name")] = "penalty"
    protocol: Annotated[str, Meta(description="the referee's protocol; the task's own by default")] = ""
    robot: Annotated[Literal["mujoco", "gazebo", "isaac", "g1"], Meta(description="what to drive")] = "mujoco"
    link: Annotated[Literal["topics", "unitree"], Meta(description="the bridge's link; unitree for g1")] = "topics"
    interface: Annotated[str, Meta(description="network interface of the robot; g1 needs it")] = "lo"
    domain: Annotated[int, Meta(ge=0, le=232, description="DDS domain of the Unitree link; free one if simulated")] = 0
    operator: Annotated[
        Literal["script", "pad", "keyboard"], Meta(description="who presses the buttons; pad for g1")
    ] = "script"
    trials: Annotated[int, Meta(ge=0, description="end a simulation after this many trials; 0 never ends it")] = 0
    seed: Annotated[int, Meta(ge=0, description="seed of the first simulated trial")] = 0
    conditions: Annotated[Literal["nominal", "field"], Meta(description="simulated conditions")] = "nominal"
    scene: Annotated[str, Meta(description="MJCF file whose worldbody is added to the simulated pitch")] = ""
    results: Annotated[str, Meta(description="JSON file for the referee's results")] = ""
    model: Annotated[str, Meta(description="folder of the skill's model; the shipped one by default")] = ""
    walk_model: Annotated[str, Meta(description="folder of the walking model; the shipped one by default")] = ""
    directions: Annotated[int, Meta(ge=0, le=360, description="ring that dribbling snaps to; 0 is any angle")] = 12
    provider: Annotated[Literal["cpu", "cuda", "tensorrt"], Meta(description="where inference runs")] = "cpu"
    camera: Annotated[str, Meta(description="realsense, or the name of a depth image topic")] = "/camera/depth/image"
    calibration: Annotated[str, Meta(description="this robot's file from davis calibrate")] = ""
    safety: Annotated[str, Meta(description="file of safety thresholds; config/safety.yaml by default")] = ""
    record: Annotated[str, Meta(description="folder for the bag; runs for g1, and off records nothing")] = ""
    view: Annotated[bool, Meta(description="serve the live view on loopback")] = False
    view_port: Annotated[int, Meta(ge=1024, le=65535, description="port of the live view, or the next free one")] = 8080
    dry_run: Annotated[bool, Meta(description="run the sensors and the policy, but never command the robot")] = False

    @property
    def drives_hardware(self) -> bool:
        """Whether ending the run at the wrong moment could drop a real robot."""
        return self.robot == "g1" and not self.dry_run
