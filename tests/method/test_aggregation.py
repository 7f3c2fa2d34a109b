"""Scoring version 2: what the line means, and that a score moves only as far as the evidence."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.method.aggregation import FLAG_THRESHOLD, fact_uncertainty, gauss_plus, risk

SUPPORTS, CONTRADICTS, SILENT = [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]
seeds, sizes = st.integers(0, 2**32 - 1), st.integers(1, 8)


def random_verdicts(seed, facts, references):
    return np.random.default_rng(seed).dirichlet([0.3] * 3, (facts, references))[..., :2]


def score(*verdicts):
    return fact_uncertainty(np.array([verdicts]))[0]


@pytest.mark.parametrize("count", [1, 2, 3, 5, 10, 20, 50])
def test_the_line_means_the_same_with_any_number_of_references(count):
    assert score(*[SUPPORTS] * count) < 0.1
    assert FLAG_THRESHOLD + 0.1 < score(*[SILENT] * count) < score(*[CONTRADICTS] * count)
    assert score(*[CONTRADICTS] * count) > 0.9
    assert score(*[SUPPORTS, SILENT, SILENT] * count) < FLAG_THRESHOLD
    assert score(*[SUPPORTS] * 3 * count, *[CONTRADICTS] * count) < FLAG_THRESHOLD
    assert score(*[SUPPORTS] * count, *[CONTRADICTS] * 2 * count) > FLAG_THRESHOLD


@given(seeds, sizes)
def test_support_never_raises_a_score_and_contradiction_never_lowers_one(seed, references):
    verdicts = random_verdicts(seed, 6, references)
    for side, sign in (0, -1), (1, 1):
        moved = verdicts.copy()
        moved[:, 0, side] += 1 - verdicts[:, 0].sum(axis=1)
        assert np.all(sign * (fact_uncertainty(moved) - fact_uncertainty(verdicts)) >= -1e-12)


@given(seeds, sizes)
def test_a_missing_verdict_is_never_better_than_silence(seed, references):
    verdicts = random_verdicts(seed, 6, references)
    silent, missing = verdicts.copy(), verdicts.copy()
    silent[:, 0], missing[:, 0] = 0, np.nan
    assert np.all(fact_uncertainty(missing) >= fact_uncertainty(silent) - 1e-12)


@given(seeds, sizes, sizes, st.floats(0, 1), st.floats(0, 1))
def test_the_graphs_move_no_fact_across_the_line(seed, facts, references, similarity, smoothing):
    rng, verdicts = np.random.default_rng(seed), random_verdicts(seed, facts, references)
    distances, neighbours = rng.random((facts, references)), rng.dirichlet([1] * facts, facts)
    scores, own = gauss_plus(verdicts, distances, neighbours, similarity, smoothing)
    is_over = (fact_uncertainty(verdicts) > FLAG_THRESHOLD).tolist()
    assert (scores > FLAG_THRESHOLD).tolist() == (own > FLAG_THRESHOLD).tolist() == is_over
    np.testing.assert_array_equal(
        gauss_plus(verdicts, distances, neighbours, similarity, 0)[0], own
    )


@given(seeds, sizes)
def test_risk_is_at_least_the_worst_fact_and_grows_with_each(seed, facts):
    scores = np.random.default_rng(seed).random(facts + 1)
    assert scores[1:].max() <= risk(scores[1:]) <= risk(scores) <= 1
