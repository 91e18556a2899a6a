"""Opens the link that a run's settings ask for."""

from typing import TYPE_CHECKING

from davis_core import extras
from davis_core.calibration import Calibration, find_calibration
from davis_core.link import Damper, Link
from davis_core.robot import load_robot
from davis_core.safety import HEARTBEAT
from davis_nodes.host import Node
from davis_nodes.settings import Settings
from davis_nodes.topics_link import TopicsDamper, TopicsLink

if TYPE_CHECKING:
    from davis_hardware.unitree import UnitreeLink


def calibration_of(settings: Settings) -> Calibration | None:
    """Return the calibration in force, or None on hardware that has none."""
    return find_calibration(settings.calibration, hardware=settings.robot == "g1")


def open_unitree(settings: Settings, calibration: Calibration, *, writable: bool) -> "UnitreeLink":
    """Open the Unitree link, which alone needs the SDK."""
    extras.require("unitree")
    from davis_hardware.dds import Bus
    from davis_hardware.unitree import UnitreeLink

    return UnitreeLink(
        load_robot(), Bus(settings.interface, settings.domain), writable=writable, calibration=calibration
    )


def open_link(node: Node, calibration: Calibration) -> Link:
    """Open the node's link to the robot. In a dry run it has no writer."""
    settings = node.settings
    if settings.link == "topics":
        return TopicsLink(node, load_robot(), writable=not settings.dry_run)
    return open_unitree(settings, calibration, writable=not settings.dry_run)


def open_damper(node: Node) -> Damper | None:
    """Open the node's own way to damp the robot. A dry run has none."""
    settings, robot = node.settings, load_robot()
    if settings.dry_run:
        return None
    if settings.link == "topics":
        return TopicsDamper(node, robot)
    extras.require("unitree")
    from davis_hardware.dds import Bus
    from davis_hardware.unitree import UnitreeDamper

    damper = UnitreeDamper(robot, Bus(settings.interface, settings.domain))
    node.every(HEARTBEAT, damper.identify)
    return damper
