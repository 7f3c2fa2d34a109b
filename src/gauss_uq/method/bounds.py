"""How much an answer's score could move with other references."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from gauss_uq.method.arrays import Floats, mean_over_references

DELTA = 0.05
_RESAMPLES = 1_000


def interval(by_reference: Floats, ceiling: float, looks: int = 1) -> tuple[float, float] | None:
    """A 95% Student-t interval for the mean of `by_reference`, shape (R,). None if R = 1.

        mean ± t(1 − 0.025 / looks, R − 1) · standard deviation / √R, clipped to [0, ceiling]

    `looks` is the number of rounds at which sampling could have stopped. Sharing the 5% among
    them (Bonferroni) keeps the interval valid under any stopping rule.
    """
    count = len(by_reference)
    if count < 2:
        return None
    mean = float(mean_over_references(by_reference))
    error = float(np.sort(by_reference).std(ddof=1)) / math.sqrt(count)
    half_width = float(stdtrit(count - 1, 1 - DELTA / 2 / looks)) * error
    return max(mean - half_width, 0.0), min(mean + half_width, ceiling)


@dataclass(frozen=True)
class ConvergenceCurve:
    """How an answer's score converges over r = 1, …, R references. Each array has shape (R,).

    Attributes:
        uncertainty: U_r, the mean of the first r references' scores.
        deviation: ε_r, how far a score from r references may be from the score U from all R.
        inconsistency: The paper's constant D. The lower it is, the fewer references are needed.
        half_width: The paper's 95% bound at that D, for each r.
    """

    uncertainty: Floats
    deviation: Floats
    inconsistency: float
    half_width: Floats


def convergence_curve(by_reference: Floats) -> ConvergenceCurve:
    """The curve for scores of shape (R,), by section 7 and Theorem 4.2 of the paper.

        ε_r          = the 95th percentile of |mean of r resampled scores − U|
        D            = mean over r of ε_r·√(2r / ln(2/δ)), with δ = 0.05
        half_width_r = D·√(ln(2/δ) / 2r)

    There are 1,000 resamples, seeded and drawn with replacement.
    """
    counts = np.arange(1, len(by_reference) + 1)
    draws = np.random.default_rng(0).choice(np.sort(by_reference), (_RESAMPLES, len(counts)))
    gaps = np.abs(draws.cumsum(axis=1) / counts - mean_over_references(by_reference))
    deviation = np.percentile(gaps, 100 * (1 - DELTA), axis=0)
    shrinkage = np.sqrt(math.log(2 / DELTA) / (2 * counts))
    inconsistency = float((deviation / shrinkage).mean())
    return ConvergenceCurve(
        uncertainty=by_reference.cumsum() / counts,
        deviation=deviation,
        inconsistency=inconsistency,
        half_width=inconsistency * shrinkage,
    )
