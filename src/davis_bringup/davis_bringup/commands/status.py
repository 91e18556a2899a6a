"""Show a running graph's state, what blocks its next step, its rates and ages, and the hottest motor.

On a terminal the view is redrawn until Ctrl-C; otherwise it is printed once.
"""

import argparse
import os
import sys
import time

from davis_core.errors import DavisError
from davis_nodes import isolation

PATIENCE = 5.0  # s to wait for the watchdog
CLEAR = "\x1b[H\x1b[J"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--once", action="store_true", help="print the view once, even on a terminal")


def run(args: argparse.Namespace) -> int:
    """Find the run and show it."""
    from davis_nodes.host import Host
    from davis_nodes.settings import Settings
    from davis_nodes.status_view import StatusView

    domain, live = _find_run(), sys.stdout.isatty() and not args.once
    silent = f"no watchdog is heard on ROS domain {domain}"
    with Host(Settings(), ros_domain=domain) as host:
        view, shown, deadline = host.add(StatusView), None, time.monotonic() + PATIENCE
        while live or not view.text:
            host.executor.spin_once(timeout_sec=0.2)
            if live and view.text != shown:
                shown = view.text
                print(CLEAR + (shown or silent), flush=True)
            elif not live and time.monotonic() > deadline:
                raise DavisError(silent)
        print(view.text)
    return 0


def _find_run() -> int:
    """Return ROS_DOMAIN_ID if it is set, and otherwise the domain of the only run on this machine."""
    simulations = isolation.running("simulation")
    runs = [chosen] if (chosen := isolation.chosen_domain()) else isolation.running("robot") + simulations
    if len(runs) != 1:
        raise DavisError(f"set ROS_DOMAIN_ID to one of {runs}" if runs else "nothing is running on this machine")
    if runs[0] in simulations:
        os.environ.update(isolation.LOOPBACK)
    return runs[0]
