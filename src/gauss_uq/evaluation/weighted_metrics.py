"""The metrics' arithmetic, for many resamples at once.

`counts[b, i]` is how often resample b drew item i, so a whole bootstrap sorts its scores once.
Each function returns one value for each resample, and NaN where that resample leaves it undefined.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BINS = 10


def ratio(top: Floats, bottom: Floats, undefined: float = np.nan) -> Floats:
    shape = np.broadcast_shapes(top.shape, bottom.shape)
    quotient: Floats = np.divide(top, bottom, out=np.full(shape, undefined), where=bottom > 0)
    return quotient


def sum_by_score(scores: Floats, values: Floats) -> Floats:
    """Sums of `values` (resamples, items) over each group of equal scores, lowest score first."""
    order = np.argsort(scores)
    _, starts = np.unique(scores[order], return_index=True)
    return np.add.reduceat(values[:, order], starts, axis=1)


def mean(values: Floats, counts: Floats) -> Floats:
    """The mean of the values that aren't NaN."""
    known = ~np.isnan(values)
    return ratio(counts[:, known] @ values[known], counts[:, known].sum(axis=1))


def auroc(scores: Floats, positive: Floats, counts: Floats) -> Floats:
    hits = sum_by_score(scores, counts * positive)
    misses = sum_by_score(scores, counts * (1 - positive))
    outranked = misses.cumsum(axis=1) - misses / 2
    return ratio((hits * outranked).sum(axis=1), hits.sum(axis=1) * misses.sum(axis=1))


def auc_pr(scores: Floats, positive: Floats, counts: Floats) -> Floats:
    hits = sum_by_score(-scores, counts * positive)
    flagged = sum_by_score(-scores, counts).cumsum(axis=1)
    precision = ratio(hits.cumsum(axis=1), flagged, undefined=1.0)
    previous = np.pad(precision[:, :-1], ((0, 0), (1, 0)), constant_values=1.0)
    return ratio((hits * (precision + previous) / 2).sum(axis=1), hits.sum(axis=1))


def auarc(uncertainty: Floats, is_true: Floats, counts: Floats) -> Floats:
    """With N facts before a tie of c, T of them true, and a share p of the tie true, the tie adds

    Σ_j (T + jp) / (N + j) = cp + (T − Np)(H[N + c] − H[N]),  H the harmonic numbers.
    """
    size = sum_by_score(uncertainty, counts)
    true = sum_by_score(uncertainty, counts * is_true)
    through = size.cumsum(axis=1)
    before = through - size
    harmonic = np.concatenate([[0.0], np.cumsum(1 / np.arange(1, through.max() + 1))])
    span = harmonic[through.astype(np.intp)] - harmonic[before.astype(np.intp)]
    lead = true.cumsum(axis=1) - true - before * ratio(true, size, undefined=0.0)
    return ratio((true + lead * span).sum(axis=1), through[:, -1])


def pearson(first: Floats, second: Floats, counts: Floats) -> Floats:
    total = counts.sum(axis=1, keepdims=True)
    x, y = (v - ratio((counts * v).sum(axis=1, keepdims=True), total) for v in (first, second))
    spreads = np.sqrt([(counts * x * x).sum(axis=1), (counts * y * y).sum(axis=1)])
    spreads[spreads < 1e-12] = 0  # rounding leaves a constant a tiny spread
    return np.clip(ratio((counts * x * y).sum(axis=1), spreads.prod(axis=0)), -1, 1)


def spearman(first: Floats, second: Floats, counts: Floats) -> Floats:
    return pearson(_midranks(first, counts), _midranks(second, counts), counts)


def _midranks(values: Floats, counts: Floats) -> Floats:
    size = sum_by_score(values, counts)
    _, group = np.unique(values, return_inverse=True)
    return np.take(size.cumsum(axis=1) - size / 2, group, axis=1)


def confidence(uncertainty: Floats) -> Floats:
    return 1 - np.clip(uncertainty, 0, 1)


def bin_of(confidences: Floats) -> Floats:
    # Without the rounding, 1 − 0.9 would fall just short of its bin.
    return np.minimum(np.floor(np.round(confidences * BINS, 9)), BINS - 1)


def ucce(uncertainty: Floats, factuality: Floats, counts: Floats) -> Floats:
    stated = confidence(uncertainty)
    gaps = sum_by_score(bin_of(stated), counts * (stated - factuality))
    return ratio(np.abs(gaps).sum(axis=1), counts.sum(axis=1))


def qcce(uncertainty: Floats, factuality: Floats, counts: Floats) -> Floats:
    """Items on a bin's edge are shared between its two sides, so their order doesn't matter."""
    stated = confidence(uncertainty)
    size = sum_by_score(stated, counts)
    through = np.pad(size.cumsum(axis=1), ((0, 0), (1, 0)))
    gap = sum_by_score(stated, counts * (stated - factuality))
    gap_through = np.pad(gap.cumsum(axis=1), ((0, 0), (1, 0)))
    edges = np.linspace(0, 1, BINS + 1)
    at_edges = [np.interp(edges * x[-1], x, y) for x, y in zip(through, gap_through, strict=True)]
    return ratio(np.abs(np.diff(at_edges, axis=1)).sum(axis=1), through[:, -1])
