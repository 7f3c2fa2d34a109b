import numpy as np
import pytest

from gauss_uq.method.bounds import convergence_curve, interval


def test_the_interval_is_students():
    # The deviation is 0.1, and t is 4.3027 at two degrees of freedom.
    half_width = 4.3027 * 0.1 / np.sqrt(3)
    found = interval(np.array([0.4, 0.5, 0.6]), 1)
    assert found == pytest.approx((0.5 - half_width, 0.5 + half_width), abs=1e-4)


def test_the_interval_is_clipped_and_needs_two_references():
    assert interval(np.array([0.1, 0.9]), 1) == (0, 1)
    assert interval(np.array([0.1, 0.9]), 2.5) == (0, 2.5)
    assert interval(np.array([0.3]), 1) is None


def test_the_interval_covers_the_mean_95_times_in_100():
    rng = np.random.default_rng(0)
    intervals = [interval(rng.normal(0.5, 0.05, 5), 1) for _ in range(2000)]
    assert np.mean([low <= 0.5 <= high for low, high in intervals]) == pytest.approx(
        0.95, abs=0.015
    )


def test_convergence_of_two_references():
    # One draw is always 0.2 from the mean, and two are that far half of the time.
    curve = convergence_curve(np.array([0.2, 0.6]))
    assert curve.uncertainty == pytest.approx([0.2, 0.4])
    assert curve.deviation == pytest.approx([0.2, 0.2])
    inconsistency = 0.2 * (np.sqrt(2 / np.log(40)) + np.sqrt(4 / np.log(40))) / 2
    assert curve.inconsistency == pytest.approx(inconsistency)
    assert curve.half_width == pytest.approx(inconsistency * np.sqrt(np.log(40) / np.array([2, 4])))


def test_references_that_agree_have_settled():
    assert convergence_curve(np.full(4, 0.25)).inconsistency == 0
