"""From a judge's probabilities to the support that the scores use.

`verdicts` has shape (n, R, 2): e, the probability that reference r supports fact i, and c, that it
contradicts it. Both are NaN where the verdict is missing.
"""

import numpy as np

from gauss_uq.method.arrays import Floats, Mask, mean_over_references

EPSILON = 1e-6


def is_missing(verdicts: Floats) -> Mask:
    """True where reference r has no verdict on fact i. Shape (n, R)."""
    return np.asarray(np.isnan(verdicts).any(axis=-1))


def usable_references(verdicts: Floats) -> Mask:
    """False for each reference with over half of its verdicts missing. Shape (R,)."""
    return np.asarray(2 * is_missing(verdicts).sum(axis=0) <= len(verdicts))


def binary_support(verdicts: Floats) -> Floats:
    """s = 1 where e ≥ 0.5, else 0; a missing verdict gives 0. Shape (n, R)."""
    return (verdicts[..., 0] >= 0.5).astype(np.float64)


def graded_support(verdicts: Floats) -> Floats:
    """g = ½e + ½(e+ε)/(e+c+2ε), shape (n, R). For a missing verdict, see `_impute_missing`.

    >>> supported, unmentioned, contradicted = [1.0, 0.0], [0.0, 0.0], [0.0, 1.0]
    >>> graded_support(np.array([[supported, unmentioned, contradicted]])).round(3).tolist()
    [[1.0, 0.25, 0.0]]
    """
    return _impute_missing((verdicts[..., 0] + _share_of_support(verdicts)) / 2, unmentioned=0.25)


def relative_support(verdicts: Floats) -> Floats:
    """LUQ's (e+ε)/(e+c+2ε), shape (n, R). For a missing verdict, see `_impute_missing`."""
    return _impute_missing(_share_of_support(verdicts), unmentioned=0.5)


def _share_of_support(verdicts: Floats) -> Floats:
    return np.asarray((verdicts[..., 0] + EPSILON) / (verdicts.sum(axis=-1) + 2 * EPSILON))


def _impute_missing(support: Floats, unmentioned: float) -> Floats:
    """Replace each NaN with the lower of `unmentioned` and its fact's mean, or 0 with no mean."""
    missing = np.isnan(support)
    judged_share = (~missing).mean(axis=1)
    means = np.divide(
        mean_over_references(np.where(missing, 0, support)),
        judged_share,
        out=np.zeros(len(support)),
        where=judged_share > 0,
    )
    return np.where(missing, np.minimum(means, unmentioned)[:, None], support)
