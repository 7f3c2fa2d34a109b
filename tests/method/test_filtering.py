import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.method.filtering import (
    drop_above,
    drop_at_or_above,
    drop_by_percentile,
    drop_by_rank,
)


def dropped(rule, scores, *arguments):
    return np.flatnonzero(rule(np.array(scores, dtype=float), *arguments).dropped).tolist()


@pytest.mark.parametrize(
    ("percent", "by_rank", "by_percentile"),
    [
        (0, [], []),
        (1, [2], []),
        (25, [2], []),
        (50, [0, 2], [0, 2]),
        (100, [0, 1, 2, 3], [0, 2, 3]),
    ],
)
def test_the_two_percent_rules_with_a_tie(percent, by_rank, by_percentile):
    scores = [0.9, 0.1, 0.9, 0.4]
    assert dropped(drop_by_rank, scores, percent) == by_rank
    assert dropped(drop_by_percentile, scores, percent) == by_percentile


def test_thresholds():
    scores = np.array([0.2, 0.6, 0.4])
    assert drop_by_rank(scores, 50).threshold == 0.4
    assert drop_by_rank(scores, 0).threshold is None
    assert drop_by_percentile(scores, 25).threshold == pytest.approx(0.5)
    assert dropped(drop_above, scores, 0.4) == [1]
    assert dropped(drop_at_or_above, scores, 0.4) == [1, 2]
    assert drop_at_or_above(scores, np.inf).threshold is None


def test_a_count_is_not_rounded_up_by_floating_point():
    assert len(dropped(drop_by_rank, np.arange(250), 64.4)) == 161


@pytest.mark.parametrize(
    ("rule", "lenient"),
    [(drop_by_rank, 0), (drop_by_percentile, 0), (drop_above, 1), (drop_at_or_above, np.inf)],
)
def test_a_fact_with_no_score_always_goes_with_its_twins(rule, lenient):
    assert dropped(rule, [0.1, None, 0.2], lenient) == [1]
    assert dropped(rule, [0.1, None, 0.2], lenient, "aab") == [0, 1]
    assert dropped(rule, [None], lenient) == [0]
    assert dropped(rule, [], lenient, []) == []


def test_identical_facts_go_together_and_fill_the_count():
    scores = [0.9, 0.5, 0.1, 0.2]
    assert dropped(drop_by_rank, scores, 25, "abac") == [0, 2]
    assert dropped(drop_by_rank, scores, 50, "abac") == [0, 2]
    assert dropped(drop_above, scores, 0.8, "abac") == [0, 2]


@given(st.lists(st.sampled_from([0.0, 0.3, 0.5, 1.0, np.nan]), max_size=40), st.integers(0, 100))
def test_rank_drops_an_exact_count_of_the_most_uncertain(scores, percent):
    scores = np.array(scores)
    cut, scored = drop_by_rank(scores, percent).dropped, ~np.isnan(scores)
    assert (cut & scored).sum() == -(-scored.sum() * percent // 100)
    assert cut[~scored].all()
    kept = [(scores[i], i) for i in np.flatnonzero(~cut)]
    assert all(place < (scores[i], i) for i in np.flatnonzero(cut & scored) for place in kept)
