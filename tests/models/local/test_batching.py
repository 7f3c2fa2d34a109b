import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gauss_uq.models.local.batching import DynamicBatcher


def run_jobs_behind_a_busy_device(forward, jobs, max_tokens=100):
    """Each job's future, and the batches after the first."""
    busy, release, batches = threading.Event(), threading.Event(), []

    def blocking(items):
        if items == ["first"]:
            busy.set()
            release.wait(10)
            return items
        batches.append(items)
        return forward(items)

    batcher = DynamicBatcher(blocking, len, max_tokens)
    with ThreadPoolExecutor(8) as threads:
        threads.submit(batcher, ["first"])
        busy.wait(10)
        futures = [threads.submit(batcher, job) for job in jobs]
        while len(batcher._waiting) < sum(map(len, jobs)):
            time.sleep(0.001)
        release.set()
    return futures, batches


def test_waiting_jobs_share_batches_and_get_their_own_outputs():
    jobs = [["a", "bb"], ["ccc"], ["dd", "e"]]
    futures, batches = run_jobs_behind_a_busy_device(lambda b: [t.upper() for t in b], jobs, 9)
    assert [future.result() for future in futures] == [["A", "BB"], ["CCC"], ["DD", "E"]]
    assert list(map(len, batches)) == [3, 2]


def test_a_failure_reaches_every_job_of_the_batch():
    futures, _ = run_jobs_behind_a_busy_device(lambda _: 1 / 0, [["a"], ["b"]])
    for future in futures:
        with pytest.raises(ZeroDivisionError):
            future.result()
