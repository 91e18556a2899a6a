"""A host whose wall clock is set back during every wait.

A preloaded library puts the process' wall clock an hour ahead of the kernel's, which times the waits. So each deadline
is read from the clock as it was before the change, and awaited on the clock as it is after.
"""

import os
import subprocess
import sys

from davis_nodes.isolation import free_domains

PATIENCE = 60  # s
AHEAD = """
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int seconds_ahead;

int clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += seconds_ahead;
    return failed;
}
"""
PROGRAM = """
import ctypes, itertools, os, time
from davis_nodes import topics
from davis_nodes.host import Host, Node
from davis_nodes.settings import Settings

host, turns = Host(Settings()), itertools.count(1)
node = host.add(lambda host: Node(host, "test"))
node.listen(topics.COMMAND, print)
node.every(0.005, lambda: next(turns) == 10 and host.finish())
before = time.time()
ctypes.c_int.in_dll(ctypes.CDLL(os.environ["LD_PRELOAD"]), "seconds_ahead").value = 3600
assert time.time() > before + 3000
os._exit(host.spin())
"""


def test_timers_fire_although_the_wall_clock_is_set_back(tmp_path):
    library = tmp_path / "ahead.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-x", "c", "-o", library, "-"], input=AHEAD, text=True, check=True)
    with free_domains():
        environment = os.environ | {"LD_PRELOAD": str(library)}
        subprocess.run([sys.executable, "-c", PROGRAM], env=environment, check=True, timeout=PATIENCE)
