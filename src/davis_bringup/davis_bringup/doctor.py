"""The pre-flight check, in the order in which one thing depends on another. A failure hides only what needs it."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from davis_bringup.tools import open_camera, open_station
from davis_core.calibration import AS_DESCRIBED, Calibration
from davis_core.errors import DavisError
from davis_core.events import Event
from davis_core.floor import floor_mismatch
from davis_core.model import load_model
from davis_core.robot import load_robot
from davis_core.safety import load_safety
from davis_eval.bag_writer import LOW_SPACE
from davis_hardware import preflight
from davis_hardware.preflight import Row, Verdict
from davis_hardware.station import Station
from davis_hardware.vision import Vision
from davis_nodes.host import Host
from davis_nodes.links import calibration_of, open_unitree
from davis_nodes.settings import Settings
from davis_nodes.tasks import WALK, model_folders


def examine(host: Host, spots: Mapping[str, np.ndarray], picture: Path | None) -> Iterator[Row]:
    """Check all that the host's settings would need for a run; with a picture to write, the encoder too."""
    settings, robot = host.settings, load_robot()
    safety, link = load_safety(settings.safety, hardware=True), None
    calibration, calibration_row = _calibration(settings)
    assumed = calibration or AS_DESCRIBED
    yield (interface := preflight.interface_row(settings.interface, preflight.addresses()))
    with ExitStack() as stack:
        if interface.verdict is not Verdict.FAILED:
            try:
                link = stack.enter_context(closing(open_unitree(settings, assumed, writable=False)))
            except DavisError as error:
                yield Row("link", Verdict.FAILED, str(error))
        station = open_station(host, link)
        if link:
            from davis_hardware.robot_preflight import robot_rows  # it needs the SDK

            yield from robot_rows(robot, link, station, safety)
        try:
            camera = stack.enter_context(closing(open_camera(host, station, assumed.camera_roll)))
        except DavisError as error:
            yield (seeing := Row("camera", Verdict.FAILED, str(error)))
        else:
            yield (seeing := preflight.camera_row(station, settings.camera, safety))
            yield from preflight.lens_rows(camera.pinhole, camera.usb)
        yield calibration_row
        if station.reading and seeing.verdict is Verdict.OK and Event.HEAD_DEAD not in station.findings:
            try:
                yield from _scene_rows(settings, station, calibration, spots, picture)
            except DavisError as error:
                yield Row("scene", Verdict.FAILED, str(error))
        elif picture:
            yield Row.of(
                "vision", False, "it needs the robot's state, the head and the camera", "put those right first"
            )
    yield from preflight.model_rows(model_folders(settings), robot, settings.provider)
    if settings.record:
        yield preflight.disk_row(Path(settings.record), LOW_SPACE)


def _calibration(settings: Settings) -> tuple[Calibration | None, Row]:
    try:
        calibration = calibration_of(settings)
    except DavisError as error:
        return None, Row.of("calibration", False, str(error), "run davis calibrate again")
    text = calibration.describe() if calibration else "there is none, so no skill will start"
    return calibration, Row.of("calibration", calibration, text, "run davis calibrate", Verdict.WARNING)


def _scene_rows(
    settings: Settings,
    station: Station,
    calibration: Calibration | None,
    spots: Mapping[str, np.ndarray],
    picture: Path | None,
) -> Iterator[Row]:
    robot, view = load_robot(), station.look()
    if calibration:  # the free head may be pointing anywhere, so only a run can insist
        mismatch = floor_mismatch(robot, view.metres, view.motion.q, view.motion.quaternion, standing=False)
        yield Row("floor", Verdict.WARNING, mismatch) if mismatch else Row("floor", Verdict.OK, "where it is expected")
    if picture:
        skills = [folder for name, folder in model_folders(settings).items() if name != WALK]
        if not skills:
            raise DavisError(f"the {settings.task} task has no model that sees: name another with --task")
        vision = Vision(robot, load_model(skills[0], robot, settings.provider), view, spots)
        yield from vision.rows()
        vision.save(picture)
        yield Row("picture", Verdict.OK, str(picture))
