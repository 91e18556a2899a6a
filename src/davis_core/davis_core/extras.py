"""The optional dependencies, and the error that names the extra to install."""

from importlib import import_module

from davis_core.errors import DavisError

MODULES = {
    "unitree": ("cyclonedds", "unitree_sdk2py"),
    "realsense": ("pyrealsense2",),
    "import": ("onnx",),
    "train": ("jax", "onnx"),
    "view": ("viser",),
}


def require(extra: str) -> None:
    """Refuse to go on unless an extra's modules can be imported."""
    for module in MODULES[extra]:
        try:
            import_module(module)
        except ImportError as error:
            raise DavisError(
                f"{module} cannot be imported ({error}): install DAVIS with its {extra} extra, as docs/install.md says"
            ) from error
