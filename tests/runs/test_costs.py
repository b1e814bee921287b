import os
import sys
import time

import pytest

from hatekeras.runs.costs import Cost


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins a process to some cores")
def test_a_cost_counts_the_cores_that_the_process_may_use():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert Cost.since(time.monotonic(), 1, 1.0).cpus == 1
    finally:
        os.sched_setaffinity(0, cores)
