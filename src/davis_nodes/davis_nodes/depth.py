"""The depth node: one camera in, the policy's image out, at the rate that the policy was trained on."""

import numpy as np

from davis_core.calibration import AS_DESCRIBED
from davis_core.events import Event, Findings, State
from davis_core.floor import floor_mismatch
from davis_core.messages import Beat, DepthFrame, Status
from davis_core.robot import load_robot
from davis_nodes import topics
from davis_nodes.cameras import Camera
from davis_nodes.host import Host, Node
from davis_nodes.links import calibration_of


class Depth(Node):
    """Frames are stamped on arrival, since a camera's own clock can be hours off.

    With a calibration, it also bars a skill from starting unless the floor lies where the robot's pose puts it.
    """

    def __init__(self, host: Host) -> None:
        super().__init__(host, "depth")
        self._robot, calibration = load_robot(), calibration_of(self.settings)
        self._publish = self.output(topics.DEPTH)
        self._frame: np.ndarray | None = None
        self._state, self._fault = State.PASSIVE, ""
        self._floor: Findings = {}
        if calibration and calibration is not AS_DESCRIBED:
            self._floor = {Event.FLOOR_MISMATCH: "it has not been seen yet"}
            self.listen(topics.POSE, self._check_floor)
            self.listen(topics.STATUS, self._follow)
        self._camera = Camera(self, (calibration or AS_DESCRIBED).camera_roll, self._see, self._tell)
        self._tell("")

    def close(self) -> None:
        """Release the camera."""
        self._camera.close()

    def _see(self, metres: np.ndarray) -> None:
        self._publish(DepthFrame(self.stamp(), metres))
        self._frame = metres
        self._tell("")

    def _tell(self, fault: str) -> None:
        self._fault = fault
        self.report(self._floor | ({Event.CAMERA_FAULT: fault} if fault else {}))

    def _follow(self, status: Status) -> None:
        self._state = status.state

    def _check_floor(self, beat: Beat) -> None:
        """Look while the head is held still: a skill moves it faster than the camera's latency allows for."""
        frame, self._frame = self._frame, None
        if frame is None or self._state is State.SKILL:
            return
        standing = self._state is State.WALK and not self.settings.dry_run
        mismatch = floor_mismatch(self._robot, frame, beat.q, beat.quaternion, standing)
        self._floor = {Event.FLOOR_MISMATCH: mismatch} if mismatch else {}
        self._tell(self._fault)
