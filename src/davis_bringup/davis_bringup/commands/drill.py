"""Inject faults into the running graph, and time each reaction.

The graph drives a simulated robot over the Unitree link in real time. Each fault comes while the robot stands and in
mid-skill. A hard stop is timed to the first damping command on the wire.
"""

import argparse
import fnmatch

import msgspec

from davis_bringup.options import count, dashed, output_file
from davis_core import extras
from davis_core.errors import DavisError

_PASSED_ON = ("seed", "model", "walk_model", "safety")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("faults", metavar="FAULT", nargs="*", help="names or patterns such as '*-killed'; default: all")
    parser.add_argument("--list", action="store_true", help="name the faults, and run none")
    parser.add_argument("--tries", type=count, default=1, metavar="N", help="of each fault in each phase; default: 1")
    parser.add_argument("--seed", type=int, metavar="S", help="of the starts and the faults' moments; default: 0")
    parser.add_argument("--model", metavar="DIR", help="the shooting model; default: the shipped one")
    parser.add_argument("--walk-model", metavar="DIR", help="default: the shipped one")
    parser.add_argument("--safety", metavar="FILE", help="thresholds; default: config/safety.yaml")
    parser.add_argument("--json", type=output_file, metavar="FILE", help="write every result")


def run(args: argparse.Namespace) -> int:
    """Print each result, and fail if any did."""
    extras.require("unitree")
    from davis_bringup.drill.faults import FAULTS, Fault
    from davis_bringup.drill.session import HEADING, drill

    chosen: dict[str, Fault] = {}
    for pattern in args.faults or ["*"]:
        if not (names := fnmatch.filter(FAULTS, dashed(pattern))):
            raise DavisError(f"no fault is named {pattern!r}; `davis drill --list` names them")
        chosen |= {name: FAULTS[name] for name in names}
    if args.list:
        print("\n".join(chosen))
        return 0
    print(HEADING, flush=True)
    results, options = [], {name: str(getattr(args, name)) for name in _PASSED_ON if getattr(args, name) is not None}
    for result in drill(chosen, args.tries, options):
        results.append(result)
        print(result, flush=True)
        if args.json:  # after each, so that an interrupted drill keeps what it has measured
            args.json.write_bytes(msgspec.json.format(msgspec.json.encode({"format": 1, "faults": results})))
    passed = sum(result.passed for result in results)
    print(f"{passed} of {len(results)} passed, for {len(chosen)} faults")
    return int(passed < len(results))
