"""Sharing the cores among jobs.

Each core is a lane that runs one batch at a time on one thread, which wastes less than splitting
every batch over all cores. A job has only a few batches in the queue at once, so jobs take turns.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from gauss_uq.cores import usable_cores
from gauss_uq.models.local.hardware import choose_device
from gauss_uq.run import Run
from gauss_uq.settings import Settings

Batch = TypeVar("Batch")
Output = TypeVar("Output")


class Lanes:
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
                # Two a lane, so that no lane idles while the oldest batch finishes.
                if len(queued) >= 2 * self._count:
                    yield queued[0][0], queued.popleft()[1].result()
            while queued:
                run.check()
                yield queued[0][0], queued.popleft()[1].result()
        finally:
            for _, future in queued:
                future.cancel()


def shared_lanes(settings: Settings) -> Lanes:
    """The lanes that all local models in this process share. A GPU is one lane."""
    on_cpu = choose_device(settings.device) == "cpu"
    return _lanes(settings.local_threads or usable_cores() if on_cpu else 1, os.getpid())


@cache
def _lanes(count: int, process: int) -> Lanes:
    # Keyed by process, because a forked child inherits a pool but not its threads.
    return Lanes(count)


def batch_by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Group indices so that each batch, padded to its longest, holds at most `max_tokens`.

    An item that is longer than that is a batch of its own.
    """
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batches and (len(batches[-1]) + 1) * lengths[batches[-1][0]] <= max_tokens:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
