"""Adaptive sampling: when are more references unlikely to move a fact across the threshold?"""

import math

import numpy as np
from scipy.special import expit

from gauss_uq.method.aggregation import fact_features, fact_logits
from gauss_uq.method.arrays import Floats
from gauss_uq.method.fitted import Coefficients, fitted_weights
from gauss_uq.method.verdicts import is_missing

FIRST_ROUND = 3
TOLERANCE = 0.08  # chosen from the table that `benchmarks/fit_stopping.py` prints
_LIKELY = 0.4
_GROWTH = 1.4


def round_sizes(most: int) -> list[int]:
    """The number of references in hand after each round.

    >>> round_sizes(10), round_sizes(2)
    ([3, 5, 7, 10], [2])
    """
    sizes = [min(FIRST_ROUND, most)]
    while sizes[-1] < most:
        sizes.append(min(math.ceil(sizes[-1] * _GROWTH), most))
    return sizes


def crossing_features(verdicts: Floats, most: int) -> dict[str, Floats]:
    """What is known of n facts after R < `most` references. `verdicts` has shape (n, R, 2).

    The mean of `most` references differs from that of the first R by a standard error that is
    proportional to s = √(1/R − 1/most). A fact's `margin` is its logit's size, in units of s.
    """
    logits, means = fact_logits(verdicts), fact_features(verdicts)
    error = math.sqrt(1 / verdicts.shape[1] - 1 / most)
    margin, is_flagged = np.abs(logits) / error, logits > 0
    known = np.nan_to_num(verdicts)
    return {
        "bias": np.ones(len(verdicts)),
        "flagged": is_flagged.astype(np.float64),
        "margin_if_flagged": np.log1p(margin) * is_flagged,
        "margin_if_passed": np.log1p(margin) * ~is_flagged,
        "spread": (known[..., 0] - known[..., 1]).std(axis=1),
        "silence": 1 - means["mean_support"] - means["mean_contradiction"],
    }


def crossing_chances(verdicts: Floats, most: int, weights: Coefficients | None = None) -> Floats:
    """For each fact, the chance σ(Σ w·f) that `most` references put it on the other side.

    Shape (n,). It is 1 for a fact with no verdict yet.
    """
    weights = weights or fitted_weights()["crossing"]
    logits = sum(weights[name] * f for name, f in crossing_features(verdicts, most).items())
    return np.where(is_missing(verdicts).all(axis=1), 1.0, expit(logits))


def is_settled(chances: Floats, tolerance: float = TOLERANCE) -> bool:
    """Whether to stop: no fact is likely to cross, and their mean chance is within `tolerance`."""
    return bool(chances.max() <= _LIKELY and chances.mean() <= tolerance)
