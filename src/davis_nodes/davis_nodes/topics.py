"""Every topic of the graph: its name, standard message type, quality of service, and the value that it carries."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, Imu, JointState, Joy
from std_msgs.msg import Float64MultiArray, String

from davis_core import messages
from davis_core.pad import Pad, Request, Sticks
from davis_nodes import packing
from davis_nodes.records import Record
from davis_nodes.serialised import Codec, Frames, Repeated

T = TypeVar("T")

# A best-effort writer never waits for a frozen reader, and a depth of one leaves nothing stale to replay.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
RECENT = QoSProfile(depth=16, reliability=ReliabilityPolicy.BEST_EFFORT)
EVERY = QoSProfile(depth=32)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def _same(message: Any) -> Any:
    return message


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    """A topic that carries values of type T; without conversions, the values are the messages themselves."""

    name: str
    type: Any
    qos: QoSProfile
    pack: Callable[[T], Any] = _same
    unpack: Callable[[Any], T] = _same
    direct: bool = False  # it has one publisher, which calls the subscribers in its own process without DDS
    codec: Codec[T] | None = None  # if set, hosts send and receive it already serialised


def _record(name: str, kind: type[T]) -> Topic[T]:
    record: Record[T] = Record(kind)
    return Topic(name, Float64MultiArray, NEWEST, record.pack, record.unpack, direct=True, codec=record)


def _repeated(
    name: str, kind: Any, qos: QoSProfile, pack: Callable[[T], Any], unpack: Callable[[Any], T], direct: bool = False
) -> Topic[T]:
    return Topic(name, kind, qos, pack, unpack, direct, Repeated(kind, pack, unpack))


def _json(name: str, qos: QoSProfile) -> Topic[dict[str, Any]]:
    return Topic(name, String, qos, lambda value: String(data=json.dumps(value)), lambda text: json.loads(text.data))


def _request(name: str) -> Topic[Request]:
    return Topic(name, String, EVERY, lambda value: String(data=value.name.lower()), lambda m: Request[m.data.upper()])


# The chain. One message a hop keeps a beat whole and cheap.
STATE = _record("/davis/state", messages.Beat)  # bridge, 50 Hz
PROPRIOCEPTION = _record("/davis/proprioception", messages.Proprioception)
TARGET = _record("/davis/target", messages.Target)  # policy, every beat in every state
COMMAND = _record("/davis/command", messages.Command)  # watchdog, every beat and at once on a stop
DEPTH = Topic("/davis/depth", Image, NEWEST, packing.pack_depth, packing.unpack_depth, direct=True, codec=Frames())
ESTIMATE = _record("/davis/estimate", messages.Estimate)  # policy, every depth frame

# The operator.
REMOTE: Topic[Pad] = _repeated("/davis/remote", Joy, RECENT, packing.pack_pad, packing.unpack_pad)  # bridge
JOY: Topic[Joy] = Topic("/joy", Joy, RECENT)  # a pad's driver, the keyboard or the scripted operator
STICKS = _record("/davis/sticks", Sticks)  # joystick
PRESSED = _request("/davis/pressed")  # joystick
REQUEST = _request("/davis/request")  # watchdog: each request that it granted, from a pad or a service

# Health.
REPORT = _repeated("/davis/report", DiagnosticStatus, EVERY, packing.pack_report, packing.unpack_report)  # Node.report
STATUS = _repeated("/davis/status", DiagnosticStatus, LATCHED, packing.pack_status, packing.unpack_status, direct=True)
DIAGNOSTICS: Topic[DiagnosticArray] = Topic("/diagnostics", DiagnosticArray, EVERY)
MODELS = _json("/davis/models", LATCHED)  # policy: {name: {"folder", "sha256", "objects", "command"}}
ENDING: Topic[String] = Topic("/davis/ending", String, LATCHED)  # any process: the run is to end

# The state again, for standard tools. The bridge sends the last two already serialised.
POSE = _record("/davis/pose", messages.Beat)  # 4 Hz, for those who must not wake on every beat
JOINTS_OUT: Topic[JointState] = Topic("/davis/joint_states", JointState, NEWEST)
IMU_OUT: Topic[Imu] = Topic("/davis/imu", Imu, NEWEST)

# The `topics` link and the simulated camera. `camera:=` names another image topic; its camera_info lies beside it.
JOINT_STATES: Topic[JointState] = Topic("/joint_states", JointState, NEWEST)
IMU: Topic[Imu] = Topic("/imu", Imu, NEWEST)
JOINT_COMMAND: Topic[JointState] = Topic("/joint_command", JointState, QoSProfile(depth=1))
CAMERA_IMAGE: Topic[Image] = Topic("/camera/depth/image", Image, NEWEST)
CAMERA_INFO: Topic[CameraInfo] = Topic("/camera/depth/camera_info", CameraInfo, NEWEST)

# The simulator and its referee.
TRUTH = _record("/davis/sim/truth", messages.Truth)
TRIAL = _json("/davis/sim/trial", EVERY)  # one finished trial

RECORDED: tuple[Topic[Any], ...] = (
    *(STATE, PROPRIOCEPTION, TARGET, COMMAND, DEPTH, ESTIMATE, REMOTE, JOY, STICKS, PRESSED, REQUEST),
    *(STATUS, DIAGNOSTICS, MODELS, JOINTS_OUT, IMU_OUT, TRUTH, TRIAL),
)
