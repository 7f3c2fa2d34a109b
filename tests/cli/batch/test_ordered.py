import threading
import time

import pytest

from gauss_uq.cli.batch.ordered import map_in_order


def test_results_keep_their_order_and_the_work_is_bounded():
    together = threading.Barrier(3, timeout=30)
    begun = []

    def work(item):
        begun.append(item)
        together.wait()
        time.sleep(0.01 * (3 - item % 3))
        return item

    for expected, item in zip(range(9), map_in_order(work, range(9), 3), strict=True):
        assert item == expected
        assert len(begun) <= expected + 3


def test_an_error_of_the_input_comes_after_the_results_before_it():
    def items():
        yield 1
        raise KeyError

    results = map_in_order(str, items(), 4)
    assert next(results) == "1"
    with pytest.raises(KeyError):
        next(results)
