"""One way of measuring for both sides of a comparison."""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stopwatch() -> Iterator[dict[str, float]]:
    """Fills in the block's CPU and wall seconds, and the process's peak memory in bytes."""
    cost: dict[str, float] = {}
    cpu, wall = time.process_time(), time.perf_counter()
    yield cost
    cost["cpu"], cost["wall"] = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    cost["memory"] = peak if sys.platform == "darwin" else peak * 1024
