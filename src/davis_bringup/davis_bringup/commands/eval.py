"""Score a model in simulation.

Trials follow from their seeds, which count up from --seed. By default they run without ROS on every core;
--via ros runs them in real time through the whole node graph. After Ctrl-C, the finished trials are scored.
"""

import argparse
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from davis_bringup.options import output_file
from davis_bringup.trial_arguments import add_batch_arguments, add_foreign_depth, add_trial_arguments, setup_from
from davis_core.errors import DavisError
from davis_eval import results
from davis_eval.dribbling import DribbleReferee
from davis_eval.protocols import find_protocol


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_trial_arguments(parser)
    add_batch_arguments(parser)
    parser.add_argument("--html", type=output_file, metavar="FILE", help="write a page with maps of the trials")
    parser.add_argument("--via", type=str.lower, choices=("process", "ros"), help="default: process")
    parser.add_argument("--link", type=str.lower, choices=("topics", "unitree"), help="with --via ros; default: topics")
    add_foreign_depth(parser)


def run(args: argparse.Namespace) -> int:
    """Run the trials and print their summary."""
    if args.link and args.via != "ros":
        raise DavisError("--link needs --via ros")
    link = (args.link or "topics") if args.via == "ros" else None
    setup, trials = setup_from(args, args.protocol, link=link, foreign_depth=args.foreign_depth)
    evaluation = _through_the_graph(setup, trials) if link else _in_process(setup, trials, args.workers)
    if args.json:
        results.save(evaluation, args.json)
    if args.html:
        from davis_eval.eval_page import write_page

        write_page(evaluation, args.html)
    if evaluation.trials < trials:
        raise DavisError(f"it was stopped after {evaluation.trials} of its {trials} trials; the figures are of those")
    return 0


def _in_process(setup: results.Setup, trials: int, workers: int | None) -> results.Evaluation:
    from davis_eval.runner import play

    began, records = time.monotonic(), list[results.Trial]()
    with suppress(KeyboardInterrupt):
        records.extend(play(setup, trials, workers))
    if not records:
        raise DavisError("it was stopped before its first trial was over")
    print(results.describe(evaluation := results.summarise(setup, records)))
    print(f"{sum(trial.seconds for trial in records):.0f} s of trials in {time.monotonic() - began:.1f} s")
    if failed := [trial.seed for trial in records if trial.outcome != results.SUCCESS]:
        print(f"To watch a failure: {results.film_command(setup, failed[0])}")
    return evaluation


def _through_the_graph(setup: results.Setup, trials: int) -> results.Evaluation:
    """Run the graph, whose referee prints the summary."""
    from davis_bringup.supervisor import run_graph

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
            "directions": protocol.referee.RING if issubclass(protocol.referee, DribbleReferee) else None,
            "results": path,
        }
        if setup.model:
            arguments["walk_model" if protocol.model == "walk" else "model"] = setup.model
        run_graph(protocol.task, {name: str(value) for name, value in arguments.items() if value is not None})
        if not path.exists():
            raise DavisError("the graph ended before its first trial was over")
        return results.load(path)
