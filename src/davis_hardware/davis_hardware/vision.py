"""Shows what a model's encoder makes of a still scene, beside where its objects were measured to be."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np

from davis_core.arrays import bearing
from davis_core.errors import DavisError
from davis_core.floor import GEOMETRY, find_floor
from davis_core.kinematics import Y, Z, camera_pose, link_poses, turn
from davis_core.model import Model
from davis_core.pitch import load_pitch
from davis_core.progress import SEEN
from davis_core.robot import Robot
from davis_hardware.head_fit import BALL_RADIUS
from davis_hardware.preflight import Row, Verdict
from davis_hardware.station import View

# The level error allowed for each object: so many metres, plus this share of its distance.
TOLERANCES = {"ball": (0.1, 0.05), "goal": (0.2, 0.1)}
ZOOM = 6
_LINE = 24  # px for a line of text
_WHITE, _MAGENTA = (255, 255, 255), (255, 0, 255)


class Vision:
    """Spots are metres ahead and to the left of the point below the pelvis; the goal's is the middle of its line."""

    def __init__(self, robot: Robot, model: Model, view: View, spots: Mapping[str, np.ndarray]) -> None:
        """Run the encoder on each frame of a view."""
        objects = model.spec.objects
        if unknown := [name for name in spots if name not in objects]:
            raise DavisError(f"the {model.spec.skill} model does not estimate a {unknown[0]}: leave --{unknown[0]} out")
        self._view, self._spots = view, spots
        self._camera = camera = camera_pose(robot, link_poses(robot, view.motion.q, view.motion.quaternion))
        left, percepts = camera.rotation @ Y, [model.encode(frame) for frame in view.frames]
        origin, axes = camera.position - robot.camera.position[1] * left, turn(Z, bearing(np, left) - np.pi / 2)
        centres = origin + np.median([percept.centres for percept in percepts], axis=0) @ axes.T
        visibility = np.median([percept.visibility for percept in percepts], axis=0)
        self._estimates = dict(zip(objects, zip(centres, visibility, strict=True), strict=True))

    def rows(self) -> Iterator[Row]:
        """Give each estimate, and its error where the object's spot was measured."""
        for name, (centre, visibility) in self._estimates.items():
            spot = self._spots.get(name)
            if not visibility > SEEN:
                remedy = "turn the free head by hand until the picture shows it, both posts for a goal, within 5 m"
                verdict = Verdict.WARNING if spot is None else Verdict.FAILED
                yield Row.of(name, False, f"not seen (visibility {visibility:.2f})", remedy, verdict)
                continue
            text = f"{centre[0]:.2f} m ahead, {centre[1]:.2f} m left (visibility {visibility:.2f})"
            if spot is None:
                yield Row(name, Verdict.OK, text)
                continue
            error, allowed = np.hypot(*(centre[:2] - spot)), TOLERANCES[name] @ np.array([1, np.hypot(*spot)])
            remedy = f"over {allowed:.2f} m, so measure again, run davis calibrate, and clear away what looks like it"
            yield Row.of(name, error <= allowed, f"{text}; error {error:.2f} m", remedy)

    def save(self, path: Path) -> None:
        """Write the newest frame as a PNG: black has no data, a cross is an estimate, a ring a measured spot."""
        metres = self._view.frames[-1]
        picture = cv2.applyColorMap(np.uint8(255 - 255 * metres / GEOMETRY.far), cv2.COLORMAP_TURBO)  # type: ignore[call-overload]
        picture[metres == 0] = 0
        picture = cv2.resize(picture, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_NEAREST)
        floor = find_floor(self._view.metres, self._camera.rotation[2])
        heights = {"ball": BALL_RADIUS, "goal": load_pitch().goal.height / 2}
        for name, spot in self._spots.items() if floor else ():
            centre = np.append(spot, self._camera.position[2] - floor.height + heights[name])  # type: ignore[union-attr]
            cv2.circle(picture, self._pixel(centre), 2 * ZOOM, _WHITE, 2, cv2.LINE_AA)
        for centre, visibility in self._estimates.values():
            if visibility > SEEN:
                cv2.drawMarker(picture, self._pixel(centre), _MAGENTA, cv2.MARKER_CROSS, 4 * ZOOM, 2)
        lines = [f"{row.name}: {row.text.partition(': ')[0]}" for row in self.rows()]
        lines.append("cross: estimate    ring: measured    black: no data    red to blue: 0 to 5 m")
        caption = np.zeros((_LINE * len(lines) + _LINE // 2, *picture.shape[1:]), np.uint8)
        for number, line in enumerate(lines, 1):
            cv2.putText(caption, line, (ZOOM, _LINE * number), cv2.FONT_HERSHEY_SIMPLEX, 0.55, _WHITE, 1, cv2.LINE_AA)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".png", np.vstack([picture, caption]))[1].tobytes())

    def _pixel(self, point: np.ndarray) -> list[int]:
        pixel = GEOMETRY.project(np, (point - self._camera.position) @ self._camera.rotation)
        return np.rint(ZOOM * (np.nan_to_num(pixel).clip(-1e4, 1e4) + 0.5)).astype(int).tolist()
