"""Ways to wait, and to work side by side, that end as soon as the run must stop."""

import threading
import time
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
        futures = [pool.submit(work, item) for item in items]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
