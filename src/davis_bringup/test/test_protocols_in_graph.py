"""The referee and the scripted operator with every node of the graph, on a stepped clock."""

import pkgutil

import pytest

from davis_bringup import graph
from davis_bringup.arguments import read_arguments
from davis_core.clock import SteppedClock
from davis_core.config import MODELS
from davis_eval import results
from davis_eval.protocols import PROTOCOLS
from davis_eval.runner import evaluate
from davis_nodes.host import Host
from davis_nodes.isolation import free_domains


def through_the_graph(name, path, **arguments):
    arguments = {key: str(value) for key, value in (arguments | {"protocol": name, "results": path}).items()}
    settings = read_arguments(PROTOCOLS[name].task, arguments)
    with free_domains(), Host(settings, SteppedClock()) as host:
        for process in graph.processes(settings):
            for node in graph.PROCESSES[process].nodes:
                host.add(pkgutil.resolve_name(node))
        while host.exit_code is None:
            host.step(0.1)
    return results.load(path)


def test_the_sticks_ask_for_the_referees_velocity(tmp_path):
    evaluation = through_the_graph("walk", tmp_path / "out.json", seed=2, trials=2)
    assert [(trial.stratum, trial.outcome) for trial in evaluation.records] == [
        ("backward", results.SUCCESS),
        ("sideways", results.SUCCESS),
    ]


@pytest.mark.slow
@pytest.mark.skipif(not (MODELS / "dribble").exists(), reason="no dribble model is shipped")
def test_a_turn_off_the_ring_goes_as_it_does_in_one_process(tmp_path):
    steered = through_the_graph("turn", tmp_path / "out.json", seed=5, trials=2, directions=0)
    direct = evaluate(results.Setup("turn", seed=5), 2, 1)
    assert steered.success.count == 2
    assert steered.metrics["turn_ratio"] == pytest.approx(direct.metrics["turn_ratio"], abs=0.25)
