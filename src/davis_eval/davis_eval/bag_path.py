"""Names recordings."""

import tempfile
import time
from pathlib import Path

from davis_core.errors import DavisError


def new_bag_path(folder: str | Path, name: str) -> Path:
    """Create and return an empty folder for one run, inside `folder` and named for the run and the local time."""
    parent = Path(folder).expanduser().absolute()
    try:
        parent.mkdir(parents=True, exist_ok=True)
        bag = Path(tempfile.mkdtemp(prefix=f"{name}_{time.strftime('%Y-%m-%d_%H-%M-%S')}_", dir=parent))
        bag.chmod(parent.stat().st_mode)
    except OSError as error:
        raise DavisError(f"cannot record in {parent}: {error.strerror}") from error
    return bag
