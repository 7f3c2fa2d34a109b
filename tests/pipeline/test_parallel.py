import threading
import time

import pytest

from gauss_uq.errors import JobCanceledError, LLMError
from gauss_uq.pipeline.parallel import parallel_map, side_by_side
from gauss_uq.run import Run


def test_calls_run_at_once_and_keep_their_order():
    barrier = threading.Barrier(3, timeout=30)

    def double(number):
        barrier.wait()
        return 2 * number

    assert parallel_map(double, [3, 1, 2], Run()) == [6, 2, 4]


@pytest.mark.parametrize("nested", [False, True])
def test_one_failure_stops_the_others_and_is_the_error_raised(nested):
    run = Run(timeout=30)

    def work_until_stopped(pause=0.001):
        while True:
            run.check()
            time.sleep(pause)

    def fail():
        raise LLMError("The judge is down.")

    def fail_beside_a_slow_call():
        side_by_side(lambda: work_until_stopped(0.05), fail, run=run)

    with pytest.raises(LLMError):
        side_by_side(work_until_stopped, fail_beside_a_slow_call if nested else fail, run=run)


def test_a_canceled_run_starts_no_call():
    called = []
    with pytest.raises(JobCanceledError):
        parallel_map(called.append, [1, 2], Run(is_canceled=lambda: True))
    assert called == []
