"""Keeps one run's DDS traffic away from every other run, and a simulation's on loopback and off the robot's domain."""

import errno
import os
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from davis_core.errors import DavisError

DOMAINS = range(20, 100)  # the robot has 0, and above 101 DDS ports meet the ephemeral range
MAX_DOMAIN = 232
LOOPBACK = {
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("loopback.xml")),
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # leaves discovery to the profile
    "ROS_LOCALHOST_ONLY": "",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}


def chosen_domain() -> int:
    """Return the environment's ROS domain, which is 0 if none was chosen."""
    text = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not (text.isdecimal() and int(text) <= MAX_DOMAIN):
        raise DavisError(f"ROS_DOMAIN_ID is {text!r}, not a number from 0 to {MAX_DOMAIN}")
    return int(text)


@contextmanager
def claim(domains: Iterable[int], purpose: str, remedy: str) -> Iterator[int]:
    """Hold the first of the domains that no other run on this machine holds.

    The claim is an abstract socket's name, which the kernel frees however its holder ends.
    """
    with socket.socket(socket.AF_UNIX) as held, socket.socket(socket.AF_UNIX) as label:
        for domain in domains:
            try:
                held.bind(f"\0davis-domain-{domain}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                label.bind(f"\0davis-{purpose}-{domain}")
                yield domain
                return
        raise DavisError(remedy)


def running(purpose: str) -> list[int]:
    """Return the domains that are claimed on this machine for a purpose."""
    sockets = Path("/proc/net/unix").read_text(errors="replace")
    return sorted(map(int, re.findall(rf"@davis-{purpose}-(\d+)$", sockets, re.MULTILINE)))


@contextmanager
def free_domains(unitree: int = 0) -> Iterator[tuple[int, int]]:
    """Hold a simulation's ROS domain and Unitree domain, with the environment set to the first and to loopback.

    The ROS domain is the environment's if that is chosen and free. The Unitree domain is the one given, unless it is 0.
    """
    crowded = "too many simulations are running on this machine; end one"
    wanted = [domain for domain in (chosen_domain(), *DOMAINS) if domain not in (0, unitree)]
    with (
        claim(wanted, "simulation", crowded) as ros,
        claim([unitree] if unitree else DOMAINS, "link", f"domain {unitree} is in use" if unitree else crowded) as link,
    ):
        os.environ.update(LOOPBACK, ROS_DOMAIN_ID=str(ros))
        yield ros, link


@contextmanager
def shared_domain() -> Iterator[int]:
    """Hold the environment's ROS domain, to meet programs that the user starts.

    On the default domain, discovery stays on this machine: a second robot's graph must never reach this one's bridge.
    """
    domain = chosen_domain()
    with claim([domain], "robot", f"another run uses ROS domain {domain}: end it, or set another ROS_DOMAIN_ID"):
        if domain == 0:
            humble = os.environ.get("ROS_DISTRO") == "humble"
            os.environ.update({"ROS_LOCALHOST_ONLY": "1"} if humble else {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"})
        yield domain
