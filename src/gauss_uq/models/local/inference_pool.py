"""Sharing the cores among jobs.

Each core runs one batch at a time on one thread, which wastes less than splitting every batch
over all cores. A job has only a few batches in the queue at once, so jobs take turns.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from gauss_uq.cores import usable_cores
from gauss_uq.models.local.hardware import choose_device
from gauss_uq.run import Run
from gauss_uq.settings import Settings

Batch = TypeVar("Batch")
Output = TypeVar("Output")

_GPU_THREADS = 8  # they only wait for the device, where `DynamicBatcher` joins their batches


class InferencePool:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="local-model")

    def map(
        self, work: Callable[[Batch], Output], batches: Iterable[Batch], run: Run
    ) -> Iterator[tuple[Batch, Output]]:
        """Yield each batch with its output, in order. Stops between batches if the run must."""
        queued: deque[tuple[Batch, Future[Output]]] = deque()
        try:
            for batch in batches:
                run.check()
                queued.append((batch, self._pool.submit(work, batch)))
                # Two a thread, so that none idles while the oldest batch finishes.
                if len(queued) >= 2 * self._count:
                    yield queued[0][0], queued.popleft()[1].result()
            while queued:
                run.check()
                yield queued[0][0], queued.popleft()[1].result()
        finally:
            for _, future in queued:
                future.cancel()


def shared_pool(settings: Settings) -> InferencePool:
    """The pool that all local models in this process share."""
    on_cpu = choose_device(settings.device) == "cpu"
    threads = settings.local_threads or usable_cores() if on_cpu else _GPU_THREADS
    return _pool(threads, os.getpid())


@cache
def _pool(count: int, process: int) -> InferencePool:
    # Keyed by process, because a forked child inherits a pool but not its threads.
    return InferencePool(count)
