"""The calibration's steps: turn the head slowly through a few poses, look, and free it. The body is not driven."""

import math
from collections.abc import Callable

import numpy as np

from davis_core.arrays import heading, wrap
from davis_core.calibration import MAX_ROLL, MAX_ZERO, Calibration
from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.floor import find_floor
from davis_core.kinematics import camera_pose, link_poses
from davis_core.robot import Robot
from davis_hardware import head_fit
from davis_hardware.head_fit import Fit, Sighting
from davis_hardware.station import PATIENCE, POLL, Station
from davis_hardware.unitree import WRITER_TIMEOUT, HeadService

SPEED = 0.6  # rad/s at which the head is turned
SETTLE = 0.4  # s for the servo's lag and the camera's latency
PITCHES = (0.3, 0.15, -0.15, -0.3)  # rad from the service's zero; two of them see the floor even if that is level
YAWS = (-0.3, -0.1, 0.1, 0.3)  # rad; two of them see a ball that is up to 45 degrees off
SWEEP_AMPLITUDE, SWEEP_PERIOD = 0.15, 2.0  # rad, s
MAX_DISAGREEMENT = math.radians(1.5)  # between the views, and of the robot's heading from first to last


class Calibrator:
    """Angles here are those that the robot file assumes, as an uncalibrated link reports them."""

    def __init__(self, robot: Robot, station: Station, head: HeadService, say: Callable[[str], None]) -> None:
        """Work with a station's uncalibrated link and a writer to the head."""
        self._robot, self._station, self._head, self._say = robot, station, head, say
        self._target: np.ndarray = np.zeros(2)

    def run(self, spot: np.ndarray) -> Calibration:
        """Calibrate with a ball this many metres ahead and to the left of the point below the pelvis."""
        self._check_ready()
        self._target = self._station.motion().q[self._robot.head]
        try:
            self._say("sweeping the head")
            lags = self._sweep()
            self._say("looking at the floor")
            floors = self._survey([(0.0, pitch) for pitch in PITCHES])
            pitch = self._aim(self._agreed(floors, spot), floors[0], spot)
            self._say("looking at the ball")
            balls = self._survey([(yaw, pitch) for yaw in YAWS], float(np.hypot(*spot)))
            self._turn(np.zeros(2))
        finally:
            self._head.write(self._target, powered=False)
        if sum(sighting.ball is not None for sighting in balls) < 2:
            raise DavisError(
                f"no ball is seen {np.hypot(*spot):.2f} m away: put one at the spot, with half a metre of clear floor "
                "round it, and give its place with --ball"
            )
        found = self._agreed(floors + balls, spot)
        yaw, pitch, roll = found.angles.round(4).tolist()
        return Calibration(1, found.signs, (yaw, pitch), roll, tuple(lags.round(3).tolist()))  # type: ignore[arg-type]

    def _check_ready(self) -> None:
        station = self._station
        station.look()
        station.wait(PATIENCE, lambda: Event.HEAD_DEAD not in station.findings)
        station.wait(WRITER_TIMEOUT)
        for event in (Event.HEAD_DEAD, Event.SECOND_WRITER):
            if event in station.findings:
                raise DavisError(event.describe(station.findings[event]))
        if not np.isfinite(station.motion().q.sum() + station.motion().quaternion.sum()):
            raise DavisError(f"{Event.STATE_CORRUPT.text}: try davis doctor")

    def _follow(self, seconds: float, target: Callable[[float], np.ndarray]) -> np.ndarray:
        """Move the head along a path; return rows of the time and the two angles reported."""
        station, began, rows = self._station, self._station.now(), []
        while (time := station.now() - began) < seconds:
            if station.reading and station.reading.remote and station.reading.remote.stop:
                raise DavisError(Event.EMERGENCY_STOP.text)
            rows.append([time, *station.motion().q[self._robot.head]])
            self._target = target(time)
            self._head.write(self._target, powered=True)
            station.wait(POLL / 2)
        return np.array(rows)

    def _turn(self, goal: np.ndarray) -> None:
        start, seconds = self._target, max(np.abs(goal - self._target).max() / SPEED, POLL)
        self._follow(seconds + SETTLE, lambda time: start + (goal - start) * min(time / seconds, 1.0))

    def _sweep(self) -> np.ndarray:
        """Return each servo's lag. The first quarter of the sweep is left out, while the lag builds up."""
        frequency = 2 * math.pi / SWEEP_PERIOD
        self._turn(np.zeros(2))
        rows = self._follow(1.5 * SWEEP_PERIOD, lambda time: np.full(2, SWEEP_AMPLITUDE * math.sin(frequency * time)))
        rows = rows[len(rows) // 4 :]
        lags, amplitudes = head_fit.lag_and_gain(rows[:, 0], rows[:, 1:], frequency)
        for name, amplitude in zip(("yaw", "pitch"), amplitudes, strict=True):
            if amplitude < SWEEP_AMPLITUDE / 2:
                raise DavisError(
                    f"the head's {name} servo does not follow: check that nothing holds the head and no other program "
                    "commands it, check its cable, and restart g1_comp_servo_service"
                )
        return np.maximum(lags, 0.0)

    def _survey(self, poses: list[tuple[float, float]], ball_distance: float | None = None) -> list[Sighting]:
        sightings = [found for pose in poses if (found := self._sight(np.array(pose), ball_distance))]
        if len(sightings) < 2:
            raise DavisError("no floor is in view: uncover the lens, and clear 3 m of level floor before the robot")
        return sightings

    def _sight(self, angles: np.ndarray, ball_distance: float | None) -> Sighting | None:
        self._turn(angles)
        view, robot = self._station.look(), self._robot
        metres, motion = view.metres, view.motion
        floor = find_floor(metres, camera_pose(robot, link_poses(robot, motion.q, motion.quaternion)).rotation[2])
        if floor is None:
            return None
        balls = head_fit.find_balls(metres, floor, ball_distance) if ball_distance else []
        if len(balls) > 1:
            raise DavisError(f"{len(balls)} things look like the ball: take the others away")
        return Sighting(motion, floor, *balls)

    def _aim(self, found: Fit, sighting: Sighting, spot: np.ndarray) -> float:
        """Return the pitch that puts the ball in the middle of the image, or as near as the servo can."""
        robot, (position, rotation) = self._robot, found.camera(self._robot, sighting.motion)
        wanted = math.atan2(sighting.floor.height - head_fit.BALL_RADIUS, np.hypot(*(spot - position[:2])))
        pitch = sighting.motion.q[-1] + found.signs[1] * (wanted + math.asin(rotation[2, 0]))
        return float(np.clip(pitch, robot.lower[-1], robot.upper[-1]))

    def _agreed(self, sightings: list[Sighting], spot: np.ndarray) -> Fit:
        headings = np.array([heading(np, sighting.motion.quaternion) for sighting in sightings])
        if (turned := np.ptp(wrap(headings - headings[0]))) > MAX_DISAGREEMENT:
            raise DavisError(f"the robot turned by {math.degrees(turned):.0f} degrees: steady it, and try again")
        found = head_fit.fit(self._robot, sightings, spot)
        if found.error > MAX_DISAGREEMENT:
            raise DavisError(
                f"the views disagree by {math.degrees(found.error):.1f} degrees: steady the robot, tighten the "
                "camera's mount, and use a flat floor"
            )
        for name, angle, most in zip(
            ("yaw", "pitch", "roll"), found.angles, (MAX_ZERO, MAX_ZERO, MAX_ROLL), strict=True
        ):
            if abs(angle) > most:
                raise DavisError(
                    f"the camera's {name} is off by {math.degrees(angle):.0f} degrees, and at most "
                    f"{math.degrees(most):.0f} can be corrected: check its mount, and repeat Unitree's zeroing"
                )
        return found
