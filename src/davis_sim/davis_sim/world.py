"""One trial's world as the robot's computer meets it: late commands, offset encoders, late and noisy depth, shoves."""

from collections import deque
from collections.abc import Callable

import numpy as np

from davis_core.depth import DepthGeometry
from davis_core.link import Motion, Setpoint
from davis_core.pitch import load_pitch
from davis_core.robot import Robot
from davis_core.starts import Start
from davis_sim import depth_noise, gantry
from davis_sim.conditions import Conditions, Draw, draw, draw_push, load_conditions
from davis_sim.engine import TICK, Engine, Post, Stage, View
from davis_sim.scenery import WALL_AXES, WALL_SIDES, Scenery, draw_scenery, net_depth

_ROUNDING = 1e-9  # s
_GEOMETRY = DepthGeometry()
_RAYS = _GEOMETRY.rays().astype(np.float32)


class World:
    """Resets an engine and drives it. Everything random follows from the seed, whichever the engine."""

    def __init__(
        self,
        engine: Engine,
        robot: Robot,
        conditions: Conditions,
        start: Start,
        seed: int,
        *,
        hanging: bool = False,
        post: Post | None = None,
        area: np.ndarray | None = None,
        alter: Callable[[Draw], Draw] = lambda drawn: drawn,
    ) -> None:
        """Draw the trial's conditions, and stand the robot at its start or hang it above.

        Scenery stands round the shooting area, or round an `area` given by its lowest and highest corner.
        """
        self.engine, self._robot, self._conditions = engine, robot, conditions
        physics, furniture, self._shoves, self._noise = map(
            np.random.default_rng, np.random.SeedSequence(seed).spawn(4)
        )
        self.draw = alter(draw(np, conditions, robot, physics.random))
        scenery = draw_scenery(np, load_pitch(), furniture.random) if conditions.scenery else None
        if scenery and area is not None:
            scenery = _moved_round(scenery, area)
        self.stage = Stage(start, gantry.LIFT * hanging, self.draw, scenery, physics.random(2), post)
        self.truth = engine.reset(self.stage)
        self.view: View | None = None  # the newest exposure, before its noise
        self.gantry = gantry.Gantry(self.truth, hanging)
        self.ticks = 0
        self.camera_on = True  # a caller that has no use for frames saves their cost by clearing this
        self.command: Setpoint | None = None  # the newest one; None switches the motors off
        self._applied = self._limp = Setpoint(robot.default, 0 * robot.kp, 0 * robot.kd)
        self._commands: deque[tuple[int, Setpoint]] = deque()
        self._frames: deque[tuple[int, np.ndarray]] = deque()
        self._exposures = 0
        self._push = draw_push(conditions, self._shoves.random)
        self._unpushed = 0.0  # s off the gantry since the last shove
        x, y = self.draw.slope / 2  # the pitch's attitude in a level frame, for the IMU, as a product of quaternions
        lean = np.array([[1, -y, x, 0], [y, 1, 0, -x], [-x, 0, 1, -y], [0, x, y, 1]])
        self._lean = lean / np.linalg.norm(lean[0])

    @property
    def time(self) -> float:
        """Seconds since the trial's world was made."""
        return self.ticks * TICK

    def send(self, command: Setpoint | None) -> None:
        """Put a command on its way to the motors. It stays in force until another arrives."""
        if command is self.command:
            return
        self.command, errors = command, self.draw
        true = command and Setpoint(command.q - errors.joint_offset, command.kp * errors.kp, command.kd * errors.kd)
        self._commands.append((self.ticks + round(errors.command_latency / TICK), true or self._limp))

    def tick(self) -> None:
        """Advance by one tick."""
        if self.time + _ROUNDING >= self._exposures * self.engine.frame_period:
            self._exposures += 1
            if self.camera_on:
                self._frames.append((self.ticks + round(self.draw.camera_latency / TICK), self._expose()))
        while self._commands and self._commands[0][0] <= self.ticks:
            self._applied = self._commands.popleft()[1]
        self._unpushed += TICK * (not self.gantry.holding)
        if self._unpushed >= self._push.wait:
            self.engine.push(self._push.velocity)
            self._push, self._unpushed = draw_push(self._conditions, self._shoves.random), 0.0
        self.truth = self.engine.advance(self._applied, self.gantry.wrench(self.truth))
        self.ticks += 1

    def motion(self) -> Motion:
        """Return what the encoders and the IMU read now."""
        truth, reported = self.truth, self._robot.reports_speed
        return Motion(
            time=self.time,
            q=truth.q + self.draw.joint_offset,
            dq=truth.dq * reported,
            torque=truth.torque * reported,
            quaternion=self._lean @ truth.quaternion,
            gyro=truth.gyro,
            acceleration=truth.acceleration,
        )

    def frame(self) -> np.ndarray | None:
        """Return the newest depth frame that has left the camera since the last call: metres, 0 for no data."""
        newest = None
        while self._frames and self._frames[0][0] <= self.ticks:
            newest = self._frames.popleft()[1]
        return newest

    def in_view(self, point: np.ndarray) -> bool:
        """Tell whether a point was within the camera's field and range at the newest exposure."""
        return self.view is not None and bool(_GEOMETRY.sees(np, (point - self.view.origin) @ self.view.rotation))

    def _expose(self) -> np.ndarray:
        view, errors, net = self.engine.look(), self.draw, np.float32(np.inf)
        self.view = view
        if errors.net_density:
            x, y, z = np.tensordot(view.rotation.astype(np.float32), _RAYS, (1, 2))
            net = net_depth(np, load_pitch(), view.origin.astype(np.float32), (x, y, z))
        ball_pixel = _GEOMETRY.project(np, (self.truth.ball - view.origin) @ view.rotation)
        exposure = depth_noise.Exposure(view.depth, net, errors.net_density, ball_pixel, errors.blind_beyond)
        numbers = self._noise.random(depth_noise.RANDOM_NUMBERS)
        return depth_noise.corrupt(
            np, load_conditions().depth_noise, _GEOMETRY, self._robot.camera.baseline, exposure, numbers
        )


def _moved_round(scenery: Scenery, area: np.ndarray) -> Scenery:
    """Stretch the clear ground of the shooting area over another, moving everything that stands round it."""
    pitch = load_pitch()
    reach = pitch.penalty.distance[1]
    old = np.array([[-pitch.penalty.spot - reach, -reach], [0, reach]])
    shifts = area - old
    centres = (scenery.start + scenery.end) / 2
    moves = np.zeros_like(centres)
    for axis in (0, 1):
        moves[:, axis] = np.interp(centres[:, axis], old[:, axis], shifts[:, axis])
    walls = scenery.wall_position + shifts[(WALL_SIDES > 0).astype(int), WALL_AXES]
    return scenery._replace(wall_position=walls, start=scenery.start + moves, end=scenery.end + moves)
