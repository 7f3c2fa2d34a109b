"""How much an answer's score could move with other references."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from gauss_uq.method.arrays import Floats, mean_over_references

DELTA = 0.05
_RESAMPLES = 1_000


def interval(by_reference: Floats, ceiling: float) -> tuple[float, float] | None:
    """A 95% Student-t interval for the mean of R scores, within [0, ceiling]. None if R = 1."""
    count = len(by_reference)
    if count < 2:
        return None
    mean = float(mean_over_references(by_reference))
    error = float(np.sort(by_reference).std(ddof=1)) / math.sqrt(count)
    half_width = float(stdtrit(count - 1, 1 - DELTA / 2)) * error
    return max(mean - half_width, 0.0), min(mean + half_width, ceiling)


@dataclass(frozen=True)
class Settling:
    """Convergence for 1, 2, …, R references. Each array has shape (R,)."""

    uncertainty: Floats
    deviation: Floats
    inconsistency: float
    half_width: Floats


def settling(by_reference: Floats) -> Settling:
    """Section 7 and Theorem 4.2 of the paper's appendix.

    For each count r, ε is the 95th percentile of |U_r − U| over seeded resamples of r references,
    drawn with replacement. D is the mean over r of ε·√(2r / ln(2/δ)), and the half-width at r is
    D·√(ln(2/δ) / 2r).
    """
    counts = np.arange(1, len(by_reference) + 1)
    draws = np.random.default_rng(0).choice(np.sort(by_reference), (_RESAMPLES, len(counts)))
    gaps = np.abs(draws.cumsum(axis=1) / counts - mean_over_references(by_reference))
    deviation = np.percentile(gaps, 100 * (1 - DELTA), axis=0)
    shrinkage = np.sqrt(math.log(2 / DELTA) / (2 * counts))
    inconsistency = float((deviation / shrinkage).mean())
    return Settling(
        uncertainty=by_reference.cumsum() / counts,
        deviation=deviation,
        inconsistency=inconsistency,
        half_width=inconsistency * shrinkage,
    )
