"""Animates trials: the robot seen from the pitch side, beside the depth image that its policy was given."""

import math
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from tqdm import tqdm

from davis_core.arrays import bearing
from davis_core.depth import DEPTH_RATE, DepthGeometry
from davis_core.errors import DavisError
from davis_core.robot import load_robot
from davis_eval.pilot import Pilot
from davis_eval.referee import Placement
from davis_eval.results import Setup, Trial
from davis_eval.runner import Runner
from davis_sim import staging
from davis_sim.world import World

FORMATS: dict[str, dict[str, Any]] = {".webp": {"quality": 55, "method": 4}, ".gif": {"optimize": True}}
MAX_TRIALS = 10
FULL = 90.0  # s of film from which no trial is added; each second holds 18 MB until it is saved
_GEOMETRY, _ZOOM = DepthGeometry(), 3
_VIEW = (456, 320)  # px
_SIZE = (_VIEW[0] + _ZOOM * _GEOMETRY.width, _VIEW[1])
_NOTES = 330  # px from the depth image's left edge to the seed and the verdict
_LAST_FRAME = 1000  # ms for which a verdict stays
_FOLLOW = 0.12  # share of the way to its subject that the camera moves in a frame
_BALL_PULL = 1.2  # m by which the ball may draw the camera's aim away from the robot


class Cameraman:
    """A spectator of one trial, who takes a picture whenever a depth frame reaches the policy."""

    def __init__(self, setup: Setup, placement: Placement) -> None:
        """Wait for the trial to begin."""
        self._setup, self._placement, self._font = setup, placement, ImageFont.load_default(15)
        self._progress = tqdm(desc=f"seed {placement.seed}", unit=" pictures", leave=False, disable=None)
        self._renderer: mujoco.Renderer | None = None
        self.pictures: list[Image.Image] = []

    def __call__(self, world: World, pilot: Pilot, depth: np.ndarray | None) -> None:
        """Look at one tick."""
        if depth is None:
            return
        truth = world.truth
        towards = truth.ball[:2] - truth.position[:2]
        aim = np.append(truth.position[:2] + towards * min(0.5, _BALL_PULL / (math.hypot(*towards) + 1e-6)), 0.6)
        if self._renderer is None:
            self._renderer = self._set_up(world, aim)
        self._camera.lookat += _FOLLOW * (aim - self._camera.lookat)
        self._data.qpos[:-4] = np.concatenate([truth.position, truth.quaternion, truth.q, truth.ball])
        mujoco.mj_kinematics(self._data.model, self._data)
        mujoco.mj_comPos(self._data.model, self._data)  # which the sun follows
        mujoco.mj_camlight(self._data.model, self._data)
        self._renderer.update_scene(self._data, self._camera)
        picture = Image.new("RGB", _SIZE, (22, 25, 30))
        picture.paste(Image.fromarray(self._renderer.render()))
        picture.paste(_coloured(depth), (_VIEW[0], 40))
        seer = "camera" if self._setup.protocol == "walk" else "policy"  # `walk` is blind
        self.write(picture, 12, f"What the {seer} sees: depth, {_GEOMETRY.width} x {_GEOMETRY.height}")
        self.write(
            picture, _SIZE[1] - 28, f"{self._setup.protocol}, {self._setup.sim}   {world.time:.1f} s   {pilot.model}"
        )
        self.write(picture, 12, f"seed {self._placement.seed}", left=_NOTES)
        self.pictures.append(picture)
        self._progress.update()

    def write(self, picture: Image.Image, top: int, text: str, left: int = 10) -> None:
        """Put a caption in the depth image's margin."""
        ImageDraw.Draw(picture).text((_VIEW[0] + left, top), text, font=self._font, fill=(230, 233, 238))

    def close(self) -> None:
        """Release the renderer."""
        self._progress.close()
        if self._renderer:
            self._renderer.close()

    def _set_up(self, world: World, aim: np.ndarray) -> mujoco.Renderer:
        scene = Path(self._setup.scene) if self._setup.scene else None
        spec = staging.furnish(staging.describe(load_robot(), scene), world.stage)
        _dress(spec)
        _mark(spec, self._placement)
        model = spec.compile()
        self._data, self._camera = mujoco.MjData(model), mujoco.MjvCamera()
        self._camera.azimuth = math.degrees(bearing(np, -world.truth.ball)) + 35
        self._camera.lookat, self._camera.distance, self._camera.elevation = aim, 4.2, -17
        return mujoco.Renderer(model, _VIEW[1], _VIEW[0])


def film(setup: Setup, trials: int, path: Path) -> list[Trial]:
    """Play consecutive seeds, and save them as one looping animation in real time."""
    if path.suffix.lower() not in FORMATS or trials > MAX_TRIALS:
        raise DavisError(f"a film is a {' or '.join(FORMATS)} file of at most {MAX_TRIALS} trials")
    pictures, durations, records = [], [], []
    with closing(Runner(setup)) as runner:
        for seed in range(setup.seed, setup.seed + trials):
            with closing(Cameraman(setup, runner.protocol.place(seed))) as cameraman:
                records.append(runner.trial(seed, cameraman))
            if not cameraman.pictures:
                raise DavisError(f"trial {seed} was over before the first depth frame: {records[-1].outcome}")
            cameraman.write(cameraman.pictures[-1], _SIZE[1] - 28, records[-1].outcome, left=_NOTES)
            pictures += cameraman.pictures
            durations += [round(1000 / DEPTH_RATE)] * (len(cameraman.pictures) - 1) + [_LAST_FRAME]
            if len(pictures) >= FULL * DEPTH_RATE:
                break
    options = FORMATS[path.suffix.lower()]
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=durations, loop=0, **options)
    return records


def _coloured(metres: np.ndarray) -> Image.Image:
    """Show near as warm, far as cool, and no data as black."""
    shades = cv2.applyColorMap((250 - 235 * metres / _GEOMETRY.far).astype(np.uint8), cv2.COLORMAP_TURBO)[..., ::-1]
    return Image.fromarray((shades * (metres > 0)[..., None]).repeat(_ZOOM, 0).repeat(_ZOOM, 1))


def _mark(spec: mujoco.MjSpec, placement: Placement) -> None:
    """Paint on the grass what only the operator knows of: waypoints in white, and poles in red."""
    for points, colour in ((placement.waypoints, (1, 1, 1, 1)), (placement.poles, (0.85, 0.15, 0.1, 1))):
        for point in points:
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_CYLINDER, pos=(*point, 0), size=(0.15, 0.005, 0), rgba=colour
            )


def _dress(spec: mujoco.MjSpec) -> None:
    """Add a sky, mown grass and a sun that follows the robot."""
    kinds, patterns = mujoco.mjtTexture, mujoco.mjtBuiltin
    sky = {"rgb1": (0.45, 0.62, 0.85), "rgb2": (0.92, 0.95, 1), "width": 64, "height": 64}
    spec.add_texture(name="sky", type=kinds.mjTEXTURE_SKYBOX, builtin=patterns.mjBUILTIN_GRADIENT, **sky)
    grass = {"rgb1": (0.25, 0.5, 0.25), "rgb2": (0.22, 0.45, 0.22), "width": 64, "height": 64}
    spec.add_texture(name="grass", type=kinds.mjTEXTURE_2D, builtin=patterns.mjBUILTIN_CHECKER, **grass)
    material = spec.add_material(name="grass", texuniform=True, specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "grass"
    spec.geom("floor").material, spec.geom("floor").rgba = "grass", (1, 1, 1, 1)
    sun = {"type": mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, "mode": mujoco.mjtCamLight.mjCAMLIGHT_TRACKCOM}
    spec.joint("root").parent.add_light(pos=(-1, -2, 5), dir=(0.2, 0.4, -1), diffuse=(0.5, 0.5, 0.5), **sun)
    spec.stat.extent, spec.visual.quality.shadowsize, spec.visual.headlight.ambient = 5, 2048, (0.3, 0.3, 0.3)
