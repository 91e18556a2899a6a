"""The optional dependencies, and the error that names the extra to install."""

from importlib.util import find_spec

from davis_core.errors import DavisError

MODULES = {
    "unitree": ("cyclonedds", "unitree_sdk2py"),
    "realsense": ("pyrealsense2",),
    "import": ("onnx",),
    "view": ("viser",),
}


def require(extra: str) -> None:
    """Refuse to go on unless an extra is installed."""
    if missing := [module for module in MODULES[extra] if find_spec(module) is None]:
        raise DavisError(
            f"{' and '.join(missing)} cannot be found: install DAVIS with its {extra} extra (docs/install.md)"
        )
