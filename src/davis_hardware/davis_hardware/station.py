"""The robot and its camera as the tools that run before the graph meet them: one step after another, with waits."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from davis_core.clock import Clock
from davis_core.errors import DavisError
from davis_core.events import Findings
from davis_core.link import Motion, Reading

if TYPE_CHECKING:  # the camera can be checked without the SDK
    from davis_hardware.unitree import UnitreeLink

POLL = 0.005  # s between readings
PATIENCE = 4.0  # s in which the robot and the camera must be heard
STILL_FRAMES = 5  # whose median removes a still scene's noise
CAMERA_LATENCY = 0.06  # s from the scene to this computer, for a D400 camera at 60 Hz


class View(NamedTuple):
    """A still scene, and the pose that it was seen from."""

    frames: list[np.ndarray]
    motion: Motion

    @property
    def metres(self) -> np.ndarray:
        """Each pixel's median depth."""
        return np.median(self.frames, axis=0)


class Station:
    """Holds the newest news of the robot and the camera. Time passes only in its waits, and each has an end."""

    def __init__(self, link: "UnitreeLink | None", now: Clock, idle: Callable[[float], None]) -> None:
        """Listen on a link, if there is one. `idle` lets so many seconds pass while the camera delivers."""
        self.link, self.now, self._idle = link, now, idle
        self.reading: Reading | None = None
        self.findings: Findings = {}  # of the link
        self.frames: list[np.ndarray] = []  # since this was last cleared
        self.camera_fault = ""
        self._read_at = now()

    def see(self, metres: np.ndarray) -> None:
        """Take a frame from the camera."""
        self.frames.append(metres)
        self.camera_fault = ""

    def blame_camera(self, fault: str) -> None:
        """Take the reason why the camera has no frame."""
        self.camera_fault = fault

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Keep listening for this long, or until a condition holds; tell whether it does."""
        end = self.now() + seconds
        while not (met := bool(until())) and self.now() < end:
            self._idle(POLL)
            if self.link:
                if reading := self.link.read():
                    self.reading, self._read_at = reading, self.now()
                self.findings = self.link.check(self.now())
        return met

    def motion(self) -> Motion:
        """Return the robot's newest measurements."""
        self.wait(PATIENCE, lambda: self.reading)
        if self.reading is None or self.now() - self._read_at > PATIENCE:
            raise DavisError(f"no robot is heard: nothing on {self.link and self.link.address}. Try davis doctor")
        return self.reading.motion

    def look(self) -> View:
        """Return what the camera sees from now on, with the pose at its middle frame: a limp waist drifts."""
        self.motion()
        self.frames = []
        poses: dict[float, tuple[int, Motion]] = {}

        def enough() -> bool:
            poses[self.now()] = len(self.frames), self.motion()
            return len(self.frames) >= STILL_FRAMES

        if not self.wait(PATIENCE, enough):
            raise DavisError(f"the camera gives too few frames: {self.camera_fault or 'try davis doctor'}")
        exposed = next(time for time, (count, _) in poses.items() if count > STILL_FRAMES // 2) - CAMERA_LATENCY
        return View(list(self.frames), poses[min(poses, key=lambda time: abs(time - exposed))][1])
