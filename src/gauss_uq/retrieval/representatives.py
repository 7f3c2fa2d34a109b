"""Choosing the few premises to read for a part, so that samples which agree are read once.

The premises are clustered by greedy k-medoids, and only the medoids are read. Another premise
takes a blend of their readings. Its words and values are still checked on their own.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from gauss_uq.method.arrays import Floats
from gauss_uq.retrieval.keywords import stems_of
from gauss_uq.retrieval.matches import Match
from gauss_uq.retrieval.passages import Pair

_MEDOIDS = 4  # three cost WikiBio 0.007 of AUROC
_TEMPERATURE = 0.15


class Representatives(NamedTuple):
    """K pairs to read, and each of R matches' weights on them, shape (R, K).

    A row sums to 1, or to 0 for a match that has no pair.
    """

    pairs: list[Pair]
    weights: Floats


def choose_representatives(matches: Sequence[Match]) -> Representatives:
    """The best-fitting premise is always read. The references' order decides nothing."""
    by_pair: dict[Pair, Match] = {}
    for match in sorted(matches, key=lambda m: (-m.relative_fit, m.pair or (), _signals(m))):
        if match.pair:
            by_pair.setdefault(match.pair, match)
    pairs = list(by_pair)
    if len(pairs) <= _MEDOIDS:
        chosen, blends = list(range(len(pairs))), np.eye(len(pairs))
    else:
        distances = _distances(by_pair)
        chosen = _medoids(distances)
        blends = softmax(-distances[:, chosen] / _TEMPERATURE, axis=1)
        blends[chosen] = np.eye(len(chosen))
    rows: dict[Pair | None, Floats] = {None: np.zeros(len(chosen))}
    rows.update(zip(pairs, blends, strict=True))
    return Representatives([pairs[i] for i in chosen], np.array([rows[m.pair] for m in matches]))


def _medoids(distances: Floats) -> list[int]:
    chosen = [0]
    while len(chosen) < _MEDOIDS:
        nearest = distances[:, chosen].min(axis=1, keepdims=True)
        costs = np.square(np.minimum(nearest, distances)).sum(axis=0)
        costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
    return chosen


def _distances(by_pair: dict[Pair, Match]) -> Floats:
    """Most of a distance is in what bears on the verdict: the part's words, values and denials."""
    claimed = stems_of(next(iter(by_pair)).hypothesis)
    stems = [stems_of(pair.premise) for pair in by_pair]
    vocabulary = sorted(claimed.union(*stems)) or [""]
    has = np.array([[stem in own for stem in vocabulary] for own in stems])
    covers = has[:, [stem in claimed for stem in vocabulary]] / max(len(claimed), 1)
    points = np.hstack([covers, [_signals(match) for match in by_pair.values()]])
    return np.asarray(cdist(points, points, "cityblock") + cdist(has, has, "jaccard") / 2)


def _signals(match: Match) -> tuple[float, ...]:
    return match.cosine, match.clash, match.misplaced, match.denies / 2, match.missing_figure / 2
