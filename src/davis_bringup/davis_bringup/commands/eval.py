"""Score a model in simulation.

Trials follow from their seeds, which count up from --seed. By default they run without ROS on every core;
--via ros runs them in real time through the whole node graph.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

from davis_bringup.trial_arguments import add_trial_arguments, count, setup_from
from davis_core.errors import DavisError

if TYPE_CHECKING:
    from davis_eval.results import Evaluation, Setup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser)
    parser.add_argument("--trials", type=count, metavar="N", help="default: 45 to 60, a whole number for each cell")
    parser.add_argument("--via", choices=("process", "ros"), default="process", help="default: process")
    parser.add_argument("--link", choices=("topics", "unitree"), help="with --via ros; default: topics")
    parser.add_argument("--workers", type=count, metavar="N", help="processes; default: one for each core")
    parser.add_argument("--foreign-depth", action="store_true", help="feed the policy the frames of a different trial")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the summary and every trial")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write a page with maps of the trials")


def run(args: argparse.Namespace) -> int:
    """Run the trials and print their summary."""
    from davis_eval import results, runner
    from davis_eval.protocols import find_protocol

    if args.link and args.via != "ros":
        raise DavisError("--link needs --via ros")
    for path in filter(None, (args.json, args.html)):
        if path.is_dir() or not path.parent.is_dir():
            raise DavisError(f"cannot write {path}: name a file in a folder that exists")
    link = (args.link or "topics") if args.via == "ros" else None
    setup = setup_from(args, link=link, foreign_depth=args.foreign_depth)
    trials, began = args.trials or find_protocol(setup.protocol).trials, time.monotonic()
    if link:
        evaluation = _through_the_graph(setup, trials)  # whose referee prints the summary
    else:
        evaluation = runner.evaluate(setup, trials, args.workers)
        simulated = sum(trial.seconds for trial in evaluation.records)
        print(results.describe(evaluation))
        print(f"{simulated:.0f} s of trials in {time.monotonic() - began:.1f} s")
    if args.json:
        results.save(evaluation, args.json)
    if args.html:
        from davis_eval.eval_page import write_page

        write_page(evaluation, args.html)
    return 0


def _through_the_graph(setup: "Setup", trials: int) -> "Evaluation":
    from davis_bringup.supervisor import run_graph
    from davis_eval import results
    from davis_eval.protocols import find_protocol

    protocol = find_protocol(setup.protocol)
    if setup.foreign_depth or protocol.task is None:
        raise DavisError(f"{'--foreign-depth' if setup.foreign_depth else setup.protocol} does not run --via ros")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "results.json"
        arguments = {
            "protocol": setup.protocol,
            "robot": setup.sim,
            "link": setup.link,
            "trials": trials,
            "seed": setup.seed,
            "conditions": setup.conditions,
            "scene": setup.scene,
            "walk_model": setup.walk_model,
            "walk_model" if protocol.model == "walk" else "model": setup.model,
            "results": path,
        }
        code = run_graph(protocol.task, {name: str(value) for name, value in arguments.items() if value is not None})
        if code or not path.exists() or (evaluation := results.load(path)).trials < trials:
            raise DavisError(f"the graph ended before its {trials} trials were over")
        return evaluation
