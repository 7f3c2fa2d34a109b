"""The version 2 head, on real matches and any reading."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.method.aggregation import fact_uncertainty
from gauss_uq.models.head import head_verdicts, overrule, pair_features
from support.matching import matches_of

SAMPLE = "The soup contains rice, lacks dairy, gluten and peanuts. A bowl costs $4."
FACTS = ["The soup contains peanuts.", "A bowl costs $5.", "The soup has rice in it."]


@pytest.fixture(scope="module")
def matches():
    return [matches_of(fact, SAMPLE)[0] for fact in FACTS]


def scores(readings, matches):
    verdicts = head_verdicts(pair_features(readings, matches))
    assert np.all(verdicts >= 0)
    assert np.all(verdicts.sum(axis=1) <= 1 + 1e-9)
    return fact_uncertainty(verdicts[:, None])


@given(st.integers(0, 2**32 - 1))
def test_a_small_change_in_a_reading_is_a_small_change_in_the_score(matches, seed):
    before, other = np.random.default_rng(seed).dirichlet([1] * 3, (2, len(matches), 2))
    after = 0.99 * before + 0.01 * other
    assert np.abs(scores(after, matches) - scores(before, matches)).max() < 0.08


def test_a_tie_in_the_reading_is_no_cliff_and_no_support(matches):
    tied = [np.full((1, 2, 3), [e, 0.87 - e, 0.13]) for e in (0.47, 0.44, 0.43, 0.40)]
    found = np.concatenate([scores(readings, matches[:1]) for readings in tied])
    assert np.abs(np.diff(found)).max() < 0.1
    assert head_verdicts(pair_features(tied[0], matches[:1]))[0, 0] < 0.5


def test_a_plain_clash_overrules_any_judge_but_fills_no_gap():
    verdicts = np.array([[1.0, 0.0], [1.0, 0.0], [np.nan, np.nan]])
    expected = [[0.0, 1.0], [1.0, 0.0], [np.nan, np.nan]]
    np.testing.assert_allclose(overrule(verdicts, np.array([1.0, 0.3, 1.0])), expected)
