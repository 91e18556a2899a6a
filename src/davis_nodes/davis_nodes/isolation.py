"""Keeps a simulation's DDS traffic on loopback, in domains that no robot and no other simulation uses."""

import errno
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from davis_core.errors import DavisError

DOMAINS = range(20, 100, 2)  # each with the next; the robot has 0, and above 101 DDS ports meet the ephemeral range
LOOPBACK = {
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("loopback.xml")),
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # leaves discovery to the profile
    "ROS_LOCALHOST_ONLY": "",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}


@contextmanager
def free_domains() -> Iterator[tuple[int, int]]:
    """Hold a ROS domain and a Unitree domain, with this process' environment set to the first and to loopback.

    The claim is an abstract socket's name, which the kernel frees however its holder ends.
    """
    with socket.socket(socket.AF_UNIX) as claim:
        for domain in DOMAINS:
            try:
                claim.bind(f"\0davis-domain-{domain}")
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
        else:
            raise DavisError(f"{len(DOMAINS)} simulations are running on this machine already; end one")
        os.environ.update(LOOPBACK, ROS_DOMAIN_ID=str(domain))
        yield domain, domain + 1
