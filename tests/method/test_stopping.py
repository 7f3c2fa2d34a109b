import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.method.bounds import interval
from gauss_uq.method.stopping import crossing_chances, is_settled, round_sizes

FOR, AGAINST, SILENT = (0.97, 0.01), (0.01, 0.97), (0.05, 0.05)


def chances(*facts, most=10):
    return crossing_chances(np.array(facts), most)


@given(st.integers(0, 200))
def test_rounds_grow_to_the_most_that_was_asked_for(most):
    sizes = round_sizes(most)
    assert (sizes, sizes[-1]) == (sorted(set(sizes)), most)


def test_unanimous_verdicts_settle_and_split_or_missing_ones_do_not():
    assert is_settled(chances([FOR] * 3, [AGAINST] * 3))
    assert not is_settled(chances([FOR, AGAINST, SILENT]))
    assert not is_settled(chances(*[[FOR] * 3] * 50, [(np.nan, np.nan)] * 3))


@given(st.integers(0, 2**32 - 1), st.integers(3, 8))
def test_the_more_samples_remain_the_likelier_a_crossing(seed, count):
    verdicts = np.random.default_rng(seed).dirichlet([0.3] * 3, (6, count))[..., :2]
    few, many = (crossing_chances(verdicts, most) for most in (count + 1, 50))
    assert ((few > 0) & (few <= many) & (many < 1)).all()


def test_the_interval_holds_under_the_worst_stopping_rule():
    sizes, draws = round_sizes(10), np.random.default_rng(0).normal(0.5, 0.05, (1500, 10))

    def coverage(looks):
        bounds = [[interval(row[:size], 1, looks) for size in sizes] for row in draws]
        return np.mean([all(low <= 0.5 <= high for low, high in own) for own in bounds])

    assert coverage(1) < 0.9 < 0.945 < coverage(len(sizes))
