"""The live view's page: the robot in 3D, the depth image with the policy's estimates on it, and the checks."""

import contextlib
import html
from collections.abc import Sequence

import cv2
import mujoco
import numpy as np
import trimesh
import viser

from davis_core.arrays import unturn
from davis_core.depth import DepthGeometry
from davis_core.events import Reaction
from davis_core.messages import Beat, DepthFrame, Estimate, Status, Truth
from davis_core.pitch import load_pitch
from davis_core.progress import SEEN
from davis_core.robot import Robot
from davis_sim import mjcf

ZOOM = 3  # of the depth image
COLOURS = ((255, 60, 200), (0, 230, 255), (255, 230, 0))  # of the model's objects, in order
INKS = {
    Reaction.HARD_STOP: "#c92a2a",
    Reaction.SOFT_STOP: "#d9480f",
    Reaction.BLOCK: "#555",
    Reaction.WARNING: "#a67c00",
}


class _LoopbackServer(viser.ViserServer):
    """A server that no page can ask to open a tunnel to the internet."""

    def request_share_url(self, verbose: bool = True) -> None:
        return None


class LiveView:
    """A read-only page on loopback, drawn from the robot's point of view: it always stands at the origin."""

    def __init__(self, robot: Robot, port: int) -> None:
        """Serve the page on `port`, or on the next free one."""
        with contextlib.redirect_stdout(None):  # it prints a banner even when told to be quiet
            self._server = server = _LoopbackServer("127.0.0.1", port, label="DAVIS", verbose=False)
        self.url = f"http://127.0.0.1:{server.get_port()}"
        server.gui.configure_theme(show_share_button=False)
        server.gui.main_panel.dock_right()
        server.gui.main_panel.set_width(ZOOM * DepthGeometry().width + 20)
        server.initial_camera.position, server.initial_camera.look_at = (-2.2, -2.4, 1.9), (0.7, 0.0, 0.5)
        self._image = server.gui.add_image(np.zeros((1, 2, 3), np.uint8), format="jpeg")
        self._text = server.gui.add_html("")
        self._model = model = mjcf.build(robot, load_pitch(), 1.0).compile()
        self._data = mujoco.MjData(model)
        pelvis = model.body(robot.links[0].name).id
        self._limbs = np.flatnonzero(model.body_rootid[model.geom_bodyid] == pelvis).tolist()
        self._ground = server.scene.add_frame("/ground", show_axes=False)
        server.scene.add_grid("/ground/grid", 80, 80, cell_size=1, plane_color=(205, 228, 205), plane_opacity=1.0)
        self._pitch = server.scene.add_frame("/ground/pitch", show_axes=False, visible=False)
        self._ball = server.scene.add_icosphere("/ground/pitch/ball", model.geom("ball").size[0], color=(255, 140, 25))
        self._shapes = [self._capsule("/robot", geom) for geom in self._limbs]
        mujoco.mj_kinematics(model, self._data)
        for geom in (model.geom(name).id for name in mjcf.GOAL_FRAME):
            self._place(self._capsule("/ground/pitch", geom), geom)
        self._guesses = [
            server.scene.add_icosphere(f"/estimate/{index}", 0.13, color=colour, opacity=0.5, visible=False)
            for index, colour in enumerate(COLOURS)
        ]

    def show_robot(self, beat: Beat, truth: Truth | None) -> None:
        """Pose the robot; without a simulator's truth, rest its lowest point on the ground and hide the pitch."""
        data, model = self._data, self._model
        pose = np.concatenate([np.zeros(3), truth.quaternion if truth else beat.quaternion, beat.q])
        if not np.isfinite(pose).all():
            return
        data.qpos[: len(pose)] = pose
        mujoco.mj_kinematics(model, data)
        radius, half = model.geom_size[self._limbs, :2].T
        lowest = data.geom_xpos[self._limbs, 2] - radius - half * np.abs(data.geom_xmat[self._limbs, 8])
        data.qpos[2] = truth.position[2] if truth else -lowest.min()
        mujoco.mj_kinematics(model, data)
        with self._server.atomic():
            for shape, geom in zip(self._shapes, self._limbs, strict=True):
                self._place(shape, geom)
            self._pitch.visible = truth is not None
            if truth:
                self._ground.position, self._ball.position = truth.position * (-1, -1, 0), truth.ball

    def show_depth(self, frame: DepthFrame, estimate: Estimate | None, objects: Sequence[str]) -> None:
        """Show a frame, near bright and no data dark red, and mark the objects that the policy believes it sees."""
        geometry = DepthGeometry()
        shade = (127.5 * (1 - geometry.normalise(np, frame.metres))).astype(np.uint8)
        image = np.where((frame.metres >= geometry.near)[..., None], shade[..., None], np.array([90, 0, 0], np.uint8))
        image = image.repeat(ZOOM, 0).repeat(ZOOM, 1)
        camera = self._data.site("camera")
        axes = camera.xmat.reshape(3, 3)
        origin = camera.xpos - self._model.site("camera").pos[1] * axes[:, 1]
        yaw = np.arctan2(-axes[0, 1], axes[1, 1])
        for index, (guess, colour) in enumerate(zip(self._guesses, COLOURS, strict=True)):
            guess.visible = False if estimate is None else bool(np.any(estimate.visibility[index : index + 1] > SEEN))
            if estimate and guess.visible and index < len(objects):
                guess.position = place = origin + unturn(np, -yaw, estimate.centres.reshape(-1, 3)[index])
                pixel = (geometry.project(np, (place - camera.xpos) @ axes) + 0.5) * ZOOM
                column, row = np.nan_to_num(pixel).clip(0, image.shape[1::-1]).astype(int).tolist()
                cv2.circle(image, (column, row), 9, colour, 2, cv2.LINE_AA)
                label = f"{objects[index]} {estimate.visibility[index]:.2f}"
                cv2.putText(
                    image, label, (column + 12, max(row, 16)), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA
                )
        self._image.image = image

    def show_status(self, status: Status, silent: Sequence[str]) -> None:
        """Show the state, every event that holds, and which of the page's sources have gone silent."""
        lines = [(INKS[Reaction.HARD_STOP], f"no fresh {source}: the picture is old") for source in silent]
        for event, detail in (status.findings | status.stops).items():
            lines.append(
                (INKS[event.reaction], ("stopped: " if event in status.stops else "") + event.describe(detail))
            )
        items = "".join(f'<li style="color: {ink}">{html.escape(text)}</li>' for ink, text in lines)
        title = html.escape(status.state.name.lower() + (f" ({status.skill} chosen)" if status.skill else ""))
        self._text.content = (
            f'<div style="padding: 0 1em"><h3>{title}</h3><ul>{items or "<li>all checks pass"}</ul></div>'
        )

    def close(self) -> None:
        """Stop serving."""
        self._server.stop()

    def _capsule(self, parent: str, geom: int) -> viser.MeshHandle:
        radius, half, _ = self._model.geom_size[geom]
        mesh = trimesh.creation.capsule(2 * half, radius, count=[12, 12])
        colour = self._model.geom_rgba[geom, :3]
        return self._server.scene.add_mesh_simple(f"{parent}/{geom}", mesh.vertices, mesh.faces, color=colour)

    def _place(self, shape: viser.MeshHandle, geom: int) -> None:
        quaternion = np.zeros(4)
        mujoco.mju_mat2Quat(quaternion, self._data.geom_xmat[geom])
        shape.position, shape.wxyz = self._data.geom_xpos[geom].copy(), quaternion
