"""Which facts to drop.

Each rule takes `scores`, shape (n,), with NaN for a fact that has none; such a fact is always
dropped and doesn't count in n. Facts with equal `identities` are dropped together.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gauss_uq.method.arrays import Floats, Mask

Identities = Sequence[Hashable] | None


@dataclass(frozen=True)
class Selection:
    """A mask of the `dropped` facts, shape (n,), and the score that divides them from the rest."""

    dropped: Mask
    threshold: float | None


def drop_by_rank(scores: Floats, percent: float, identities: Identities = None) -> Selection:
    """Drop ceil(n·percent/100) facts, most uncertain first. Of two that tie, the later goes.

    >>> drop_by_rank(np.array([0.9, 0.2, 0.9]), 30).dropped.tolist()
    [False, False, True]
    """
    groups = _groups(identities, len(scores))
    scored = ~np.isnan(scores)
    quota = math.ceil(int(scored.sum()) * Fraction(str(percent)) / 100)
    dropped = np.isin(groups, groups[~scored])
    threshold = None
    for fact in sorted(np.flatnonzero(scored), key=lambda i: (scores[i], i), reverse=True):
        if (dropped & scored).sum() >= quota:
            break
        dropped |= groups == groups[fact]
        threshold = float(scores[fact])
    return Selection(dropped, threshold)


def drop_by_percentile(scores: Floats, percent: float, identities: Identities = None) -> Selection:
    """The paper's Algorithm 2: drop every fact above the (100 − percent)th percentile."""
    if np.isnan(scores).all():
        return Selection(np.isnan(scores), None)
    return drop_above(scores, float(np.nanpercentile(scores, 100 - percent)), identities)


def drop_above(scores: Floats, threshold: float, identities: Identities = None) -> Selection:
    """Drop every fact whose score is above the threshold."""
    return Selection(_all_but(scores <= threshold, identities), threshold)


def drop_at_or_above(scores: Floats, threshold: float, identities: Identities = None) -> Selection:
    """Keep only facts strictly below the threshold, which may be infinite."""
    finite = threshold if math.isfinite(threshold) else None
    return Selection(_all_but(scores < threshold, identities), finite)


def _all_but(passing: Mask, identities: Identities) -> Mask:
    groups = _groups(identities, len(passing))
    return np.isin(groups, groups[~passing])


def _groups(identities: Identities, count: int) -> np.typing.NDArray[np.int64]:
    if identities is None:
        return np.arange(count)
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in identities], dtype=np.int64)
