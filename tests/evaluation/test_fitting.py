import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation.fitting import LabelledScores, cross_validated_error, fit_curve
from gauss_uq.schema import Calibration


def answers_from_one_source(count, seed, decimals=6):
    """Facts are false with probability u², and those of one answer score alike."""
    rng = np.random.default_rng(seed)
    scores = (0.5 * rng.random((count, 1)) + 0.5 * rng.random((count, 8))).round(decimals)
    is_true = (rng.random(scores.shape) > scores**2).astype(float)
    return [LabelledScores(*answer) for answer in zip(scores, is_true, strict=True)]


@pytest.mark.parametrize("rate", [0.1, 0.2])
@pytest.mark.parametrize("has_ties", [False, True])
def test_the_conformal_filter_keeps_its_promise(rate, has_ties):
    answers = answers_from_one_source(2_000, seed=0, decimals=1 if has_ties else 6)
    lowest_false = [answer.lowest_false for answer in answers]
    scores = np.array([answer.scores for answer in answers])
    is_false = np.array([answer.is_true == 0 for answer in answers])
    errors = []
    for seed in range(400):
        fitted, later = np.split(np.random.default_rng(seed).permutation(len(answers)), [19])
        calibration = Calibration.model_construct(lowest_false=[lowest_false[i] for i in fitted])
        kept = scores[later] < calibration.threshold(rate)
        errors.append((kept & is_false[later]).any(axis=1).mean())
    # With 19 answers, a rank that is off by one moves the error by 0.05.
    noise = 3 * np.std(errors) / math.sqrt(len(errors))
    assert np.mean(errors) <= rate + noise
    assert has_ties or np.mean(errors) >= rate - noise


@pytest.mark.parametrize("decimals", [1, 6])
def test_probabilities_hold_on_answers_that_were_held_out(decimals):
    answers = answers_from_one_source(240, seed=1, decimals=decimals)
    assert cross_validated_error(answers) <= 0.05
    points = np.array([0.3, 0.5, 0.7])
    assert np.interp(points, *np.transpose(fit_curve(answers))) == pytest.approx(
        points**2, abs=0.06
    )


def test_cross_validation_does_not_see_the_answer_that_it_predicts():
    # Labels by answer are a coin's, so only a leak could predict them.
    coins = np.random.default_rng(0).integers(0, 2, 10)
    answers = [
        LabelledScores(np.full(50, i / 10), np.full(50, 1.0 * c)) for i, c in enumerate(coins)
    ]
    assert cross_validated_error(answers) > 0.2


@given(st.lists(st.tuples(st.floats(0, 1) | st.sampled_from([0, 1]), st.booleans()), min_size=2))
def test_a_curve_rises_and_is_never_certain(facts):
    scores, is_true = np.array(facts, dtype=float).T
    assume(np.ptp(scores) > 1e-6 and np.ptp(is_true) > 0)
    curve = fit_curve([LabelledScores(scores, is_true)])
    assert all(a[0] < b[0] and a[1] <= b[1] for a, b in pairwise(curve))
    assert all(0 < probability < 1 for _, probability in curve)


@pytest.mark.parametrize("at_zero", [10, 50, 90])
def test_two_distinct_scores_get_two_probabilities(at_zero):
    scores = (np.arange(100) >= at_zero).astype(float)
    (_, low), (_, high) = fit_curve([LabelledScores(scores, 1 - scores)])
    assert low < 0.05 < 0.95 < high


def test_an_unlabelled_fact_may_be_false_and_an_unscored_one_never_stays():
    nan = np.nan
    assert LabelledScores(np.array([0.1, 0.2, 0.3]), np.array([1, nan, 0])).lowest_false == 0.2
    assert LabelledScores(np.array([0.1, nan]), np.array([1.0, 0])).lowest_false is None


def test_constant_scores_are_refused():
    with pytest.raises(UndefinedMetricError, match="same score"):
        fit_curve([LabelledScores(np.array([0.5, 0.5]), np.array([1.0, 0]))])
