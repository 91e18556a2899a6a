"""The motor model that the trainer and every simulator share."""

from typing import NamedTuple

from davis_core.arrays import Array, Namespace


class Curve(NamedTuple):
    """Torque-speed curves, one value per joint, in N m and rad/s."""

    drive_torque: Array
    brake_torque: Array
    full_torque_speed: Array
    no_load_speed: Array


def torque(xp: Namespace, curve: Curve, kp: Array, kd: Array, error: Array, speed: Array) -> Array:
    """Return what the motors deliver for a position error (target minus angle) at their present speed."""
    return deliverable(xp, curve, kp * error - kd * speed, speed)


def deliverable(xp: Namespace, curve: Curve, wanted: Array, speed: Array) -> Array:
    """Bound a torque by the curve: driving fades with speed, braking does not."""
    fade = (curve.no_load_speed - xp.abs(speed)) / (curve.no_load_speed - curve.full_torque_speed)
    drive = curve.drive_torque * xp.minimum(xp.maximum(fade, 0.0), 1.0)
    most = xp.where(wanted * speed >= 0, drive, curve.brake_torque)
    return xp.minimum(xp.maximum(wanted, -most), most)
