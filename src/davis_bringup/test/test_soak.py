"""`davis soak`, whose verdict depends on the machine, gives a figure for every process."""

import json
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_a_short_soak_measures_every_process(tmp_path):
    command = [sys.executable, "-m", "davis_bringup", "soak", "walk", "--minutes=0.1", "--json", tmp_path / "soak.json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    result = json.loads((tmp_path / "soak.json").read_text())
    assert (done.returncode, result["minutes"]) == (int(not result["passed"]), 0.1)
    assert {"simulator", "bridge", "policy", "watchdog"} <= result["processes"].keys()
    assert all(use["memory_mb"] > 0 and use["cpu_percent"] >= 0 for use in result["processes"].values())
