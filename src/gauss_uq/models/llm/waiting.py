"""Ways to wait, and to work side by side, that end as soon as the run must stop."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import TypeVar

from gauss_uq.run import Run

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

POLL_SECONDS = 0.1


def sleep(seconds: float, run: Run) -> None:
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        run.check()
        time.sleep(min(left, POLL_SECONDS))


@contextmanager
def holding(lock: threading.Lock, run: Run) -> Iterator[None]:
    while not lock.acquire(timeout=POLL_SECONDS):
        run.check()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue on the way out. Calls in flight end with their run."""
    pool = ThreadPoolExecutor(threads, thread_name_prefix="llm")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_parallel(
    work: Callable[[ItemT], ResultT], items: Sequence[ItemT], threads: int
) -> list[ResultT]:
    """`work` on each item, in the items' order. The first error is raised at once."""
    if len(items) <= 1:
        return [work(item) for item in items]
    with thread_pool(threads) as pool:
        return _results(pool, work, items)


class RunPools:
    """One pool for each run, however many of its threads bring work.

    A pool for each of them would leave a thousand threads polling for a server's few slots.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pools: dict[Run, ThreadPoolExecutor] = {}
        self._users: Counter[Run] = Counter()
        self._lock = threading.Lock()

    def map(
        self, work: Callable[[ItemT], ResultT], items: Sequence[ItemT], run: Run
    ) -> list[ResultT]:
        """As `in_parallel`. `work` must not call this again."""
        with self._lock:
            if run not in self._pools:
                self._pools[run] = ThreadPoolExecutor(self._threads, thread_name_prefix="llm")
            pool = self._pools[run]
            self._users[run] += 1
        try:
            return _results(pool, work, items)
        finally:
            with self._lock:
                self._users -= Counter([run])
                if run not in self._users:
                    self._pools.pop(run).shutdown(wait=False)


def _results(
    pool: ThreadPoolExecutor, work: Callable[[ItemT], ResultT], items: Sequence[ItemT]
) -> list[ResultT]:
    futures = [pool.submit(work, item) for item in items]
    try:
        for future in as_completed(futures):
            future.result()
    finally:
        for future in futures:
            future.cancel()
    return [future.result() for future in futures]
