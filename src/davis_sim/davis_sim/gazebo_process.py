"""Installs Gazebo in an environment of its own, and runs a world in it on loopback."""

import os
import shutil
import subprocess
import tempfile
from array import array
from collections.abc import Iterable
from multiprocessing import Pipe
from pathlib import Path

from davis_core.errors import DavisError
from davis_core.robot import Robot
from davis_sim import gazebo_server
from davis_sim.gazebo_server import Request

PACKAGES = "gz-sim=10 gz-sim-python gz-transport-python gz-msgs-python gz-math-python sdformat-python python=3.11"
INSTALLERS = ("micromamba", "mamba", "conda")
_LOG_HEAD = 1500  # characters of the output of Gazebo that an error quotes


def prefix() -> Path:
    """Return the folder of Gazebo's conda environment."""
    return Path(os.environ.get("DAVIS_GAZEBO") or Path.home() / ".local/share/davis/gazebo")


def installed() -> bool:
    """Tell whether that folder holds Gazebo's Python bindings."""
    return any(prefix().glob("conda-meta/gz-sim-python-10.*.json"))


def require() -> Path:
    """Return that folder, or say how to fill it."""
    if not installed():
        raise DavisError(f"Gazebo is not in {prefix()}: run `davis gazebo --install` or `make gazebo` (3.2 GB)")
    return prefix()


def install() -> None:
    """Create the environment from conda-forge."""
    installer = next(filter(None, map(shutil.which, INSTALLERS)), None)
    if installer is None:
        raise DavisError(f"Gazebo comes from conda-forge: put one of {', '.join(INSTALLERS)} on the PATH and try again")
    verb = "install" if (prefix() / "conda-meta").is_dir() else "create"
    if verb == "create" and prefix().exists() and any(prefix().iterdir()):
        raise DavisError(f"{prefix()} is neither empty nor a conda environment; set DAVIS_GAZEBO to another folder")
    options = ["--yes", "--quiet", "--prefix", str(prefix()), "--override-channels", "--channel", "conda-forge"]
    if subprocess.run([installer, verb, *options, *PACKAGES.split()], check=False).returncode:
        raise DavisError(f"{installer} could not install Gazebo in {prefix()}")


class GazeboProcess:
    """One world in a headless server, which ends by itself if this process does."""

    def __init__(self, world: str, robot: Robot) -> None:
        """Start the server. It is ready when it has answered a request."""
        self.world, self._folder = world, tempfile.TemporaryDirectory(prefix="davis-gazebo-")
        folder, home = Path(self._folder.name), prefix()
        (folder / "world.sdf").write_text(world)
        environment = {  # nothing of a sourced ROS or another Gazebo may leak in
            "HOME": str(folder),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),  # compiled shaders
            "CONDA_PREFIX": str(home),
            "OGRE2_RESOURCE_PATH": str(home / "lib/OGRE-Next"),
            "GZ_IP": "127.0.0.1",
            "GZ_PARTITION": folder.name,
            "LP_NUM_THREADS": "0",  # a software renderer's threads cost more than they save on so small an image
            "OMP_NUM_THREADS": "1",
        }
        self._connection, theirs = Pipe()
        self._log = folder / "log"
        arguments = [folder / "world.sdf", theirs.fileno(), robot.links[0].name, *robot.joint_names]
        with theirs, self._log.open("w") as log:
            self._server = subprocess.Popen(
                [home / "bin/python", "-P", gazebo_server.__file__, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                pass_fds=[theirs.fileno()],
            )

    def tell(self, request: Request, values: Iterable[float]) -> None:
        """Send a request."""
        try:
            self._connection.send_bytes(array("d", (request, *values)))
        except ConnectionError:
            raise self.failure("stopped") from None

    def ask(self, request: Request, values: Iterable[float]) -> bytes:
        """Send a request and wait for its answer."""
        self.tell(request, values)
        try:
            return self._connection.recv_bytes()
        except (EOFError, ConnectionError):
            raise self.failure("stopped") from None

    def failure(self, what: str) -> DavisError:
        """Return an error that quotes the server."""
        words = self._log.read_text(errors="replace")[:_LOG_HEAD]
        return DavisError(f"Gazebo {what}; its camera needs EGL (apt install libegl1 libgl1-mesa-dri)\n{words}".strip())

    def close(self) -> None:
        """End the server and remove its files."""
        self._server.kill()
        self._server.wait()
        self._connection.close()
        self._folder.cleanup()
