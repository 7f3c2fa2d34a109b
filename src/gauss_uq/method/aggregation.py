"""Scoring version 2: from all references' verdicts to a fact's score and an answer's risk.

Every function here is continuous in the verdicts, and 0.5 is the line between a fact that the
references bear out and one that they don't. `verdicts` has shape (n, R, 2); see `verdicts.py`.
"""

import numpy as np
from scipy.special import expit, logit

from gauss_uq.method.arrays import Floats, mean_over_references
from gauss_uq.method.fitted import Coefficients, fitted_weights
from gauss_uq.method.graphs import affinity
from gauss_uq.method.verdicts import is_missing

LINE = 0.5


def fact_features(verdicts: Floats) -> dict[str, Floats]:
    """Each of shape (n,). A missing verdict gives no support, and its fact's mean contradiction."""
    judged = ~is_missing(verdicts)
    support, against = (np.where(judged, verdicts[..., side], 0) for side in (0, 1))
    # Half-sure support from many references is less than sure support from half of them.
    support = support**2 / (support**2 + (1 - support) ** 2)
    mean_support = mean_over_references(support)
    mean_against = mean_over_references(against) / np.maximum(judged.mean(axis=1), 1e-9)
    ranked = np.sort(support, axis=1)
    return {
        "bias": np.ones(len(verdicts)),
        "best_support": ranked[:, -1],
        "second_support": ranked[:, -2:][:, 0],
        "mean_support": mean_support,
        "log_mean_support": np.log1p(mean_support / 0.05),
        "mean_contradiction": mean_against,
        "share_of_contradiction": mean_against / (mean_against + mean_support + 0.1),
    }


def fact_logits(verdicts: Floats, weights: Coefficients | None = None) -> Floats:
    """z = Σ w·f over `fact_features`, shape (n,)."""
    weights = weights or fitted_weights()["fact"]
    return np.asarray(sum(weights[name] * f for name, f in fact_features(verdicts).items()))


def fact_uncertainty(verdicts: Floats) -> Floats:
    """h = 1 / (1 + exp(−z)), shape (n,); 1 for a fact with no verdict at all.

    >>> supported, silent, contradicted = [1.0, 0.0], [0.0, 0.0], [0.0, 1.0]
    >>> h = fact_uncertainty(np.array([[supported] * 3, [silent] * 3, [contradicted] * 3]))
    >>> bool(h[0] < LINE < h[1] < h[2])
    True
    """
    return np.where(is_missing(verdicts).all(axis=1), 1.0, expit(fact_logits(verdicts)))


def within_one_fact(parts: Floats) -> Floats:
    """The verdicts on a fact's parts, where a reference that denies one part supports no other."""
    ceiling = 1 - parts[..., 1].max(axis=0)
    return np.stack([np.minimum(parts[..., 0], ceiling), parts[..., 1]], axis=-1)


def pull(scores: Floats, toward: Floats, weight: Floats | float) -> Floats:
    """(t + kx) / (1 + k), with k = weight·|2t − 1|. A weight up to 1 can't cross the line."""
    strength = weight * np.abs(2 * scores - 1)
    return np.asarray((scores + strength * toward) / (1 + strength))


def openness(verdicts: Floats) -> Floats:
    """1 − |mean e − mean c|: 0 where all references agree, 1 where they are silent or split."""
    features = fact_features(verdicts)
    return np.asarray(1 - np.abs(features["mean_support"] - features["mean_contradiction"]))


def neighbour_weights(vectors: Floats) -> Floats:
    """W: the positive cosines among facts, with rows that sum to 1. A lone fact is its own."""
    weights = affinity(vectors)
    weights += np.diag(weights.sum(axis=1) == 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def gauss_plus(
    verdicts: Floats, distances: Floats, neighbours: Floats, similarity: float, smoothing: float
) -> tuple[Floats, Floats]:
    """Each fact's score u, and its own score t. The graphs move neither across the line.

        t = pull(h, mean of d, λ·o)        u = pull(t, Wt, (1 − (1−β)³)·o)

    Args:
        distances: d, shape (n, R): how far each fact is from what the coupling moves it to.
        neighbours: W, shape (n, n).
        similarity: λ.
        smoothing: β.
    """
    is_open = openness(verdicts) * ~is_missing(verdicts).all(axis=1)
    own = pull(fact_uncertainty(verdicts), mean_over_references(distances), similarity * is_open)
    # A pull fades near the line, so it takes more weight than version 1's mix for the same effect.
    weight = (1 - (1 - smoothing) ** 3) * is_open
    # Rounded, or the solver's last digits would decide the ties that a filter rule should.
    return pull(own, neighbours @ own, weight).round(12), own.round(12)


def risk(uncertainty: Floats, weights: Coefficients | None = None) -> float:
    """The chance that a fact is wrong: 1 − Π(1 − σ(a·logit(t) + b)), and at least the largest t."""
    weights = weights or fitted_weights()["risk"]
    logits = logit(np.clip(uncertainty, 1e-6, 1 - 1e-6))
    all_right = np.prod(1 - expit(weights["slope"] * logits + weights["bias"]))
    return float(max(1 - all_right, uncertainty.max()))
