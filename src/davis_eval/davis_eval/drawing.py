"""Chooses how MuJoCo draws. It reads the choice on import, so this comes before anything that imports it."""

import os

from davis_core.errors import DavisError


def start_drawing() -> None:
    """Use OSMesa unless MUJOCO_GL names another backend, and refuse one that does not work."""
    backend = os.environ.setdefault("MUJOCO_GL", "osmesa")
    try:
        import mujoco

        context = mujoco.GLContext(1, 1)
        context.make_current()
        mujoco.MjrContext(mujoco.MjSpec().compile(), 0).free()
        context.free()
    except Exception as error:  # each backend fails in its own way
        raise DavisError(f"cannot draw with {backend} ({error}): install libosmesa6, and unset MUJOCO_GL") from error
