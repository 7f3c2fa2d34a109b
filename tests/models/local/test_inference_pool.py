import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.cores import usable_cores
from gauss_uq.models.local.batching import batch_by_length
from gauss_uq.models.local.inference_pool import InferencePool
from gauss_uq.models.once import Once
from gauss_uq.run import Run


@given(st.lists(st.integers(1, 300)), st.integers(1, 400))
def test_batches_hold_each_item_once_and_keep_to_the_size(lengths, most):
    batches = batch_by_length(lengths, most)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(lengths[index] for index in batch) <= most


def test_a_small_job_does_not_wait_for_a_huge_one():
    pool, order = InferencePool(1), []
    huge = pool.map(order.append, range(1000), Run())
    next(huge)
    list(pool.map(order.append, ["small"], Run()))
    list(huge)
    assert order.index("small") <= 2
    assert len(order) == 1001


def test_many_jobs_use_only_the_pools_threads():
    pool = InferencePool(2)

    def job(_):
        return {thread for _, thread in pool.map(lambda _: threading.get_ident(), range(50), Run())}

    with ThreadPoolExecutor(8) as jobs:
        assert len(set().union(*jobs.map(job, range(8)))) <= 2


def test_once_makes_one_value_and_forgets_a_failure():
    outcomes = iter([0, 2, 4])
    once = Once(lambda: 1 / next(outcomes))
    with pytest.raises(ZeroDivisionError):
        once()
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: once(), range(8))) == {0.5}


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 48)])
def test_cores_follow_the_containers_quota(tmp_path, monkeypatch, quota, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(48), raising=False)
    (tmp_path / "cpu.max").write_text(quota)
    assert usable_cores(tmp_path) == cores
