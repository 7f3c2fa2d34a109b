import numpy as np
import pytest

from gauss_uq.evaluation import metrics, weighted_metrics
from gauss_uq.evaluation.bootstrap import Bootstrap

AUROC = metrics.auroc, weighted_metrics.auroc


def width(estimate):
    low, high = estimate.measure().interval
    return high - low


def test_intervals_hold_the_true_mean_about_95_times_in_100():
    bootstrap, rng = Bootstrap(80, 400, seed=0), np.random.default_rng(1)
    intervals = [bootstrap.mean(rng.random(80), "").measure().interval for _ in range(400)]
    assert 0.91 < np.mean([low < 0.5 < high for low, high in intervals]) < 0.98


def test_copies_of_a_fact_within_its_answer_add_no_certainty():
    rng, bootstrap = np.random.default_rng(0), Bootstrap(40, 300, seed=0)
    columns = rng.random(40), rng.integers(0, 2, 40).astype(float), np.arange(40)
    copies = [column.repeat(9) for column in columns]
    once = width(bootstrap.metric(*AUROC, *columns))
    assert width(bootstrap.metric(*AUROC, *copies)) == pytest.approx(once)


def test_a_paired_difference_sees_a_small_steady_gain():
    rng, bootstrap = np.random.default_rng(0), Bootstrap(50, 300, seed=0)
    values = rng.random(50)
    first, second = bootstrap.mean(values + 0.02 * rng.random(50), ""), bootstrap.mean(values, "")
    assert width(first) > 0.1
    assert first.minus(second).measure().excludes_zero
    assert not first.minus(first).measure().excludes_zero


def test_no_interval_where_many_resamples_lack_a_class():
    one_false = np.eye(20)[0]
    estimate = Bootstrap(20, 300, 0).metric(*AUROC, np.arange(20.0), one_false, np.arange(20))
    measure = estimate.measure()
    assert (measure.value, measure.interval) == (0, None)
    assert "undefined" in measure.message
