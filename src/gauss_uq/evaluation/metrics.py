"""How well a score matches labels.

A score may be infinite, which ranks it above all others, but never NaN. Where the data leave a
metric undefined or meaningless, it raises `UndefinedMetricError` and says why.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation import weighted_metrics as weighted
from gauss_uq.evaluation.weighted_metrics import Floats

MIN_CORRELATION_ROWS = 3


def auroc(uncertainty: ArrayLike, is_false: ArrayLike) -> float:
    """The chance that a false fact scores above a true one; a tie counts half.

    >>> auroc([0.1, 0.4, 0.35, 0.8], [False, False, True, True])
    0.75
    """
    return _once(weighted.auroc, *_rankable(uncertainty, is_false))


def auroc_of_each(uncertainty: Sequence[ArrayLike], is_false: Sequence[ArrayLike]) -> Floats:
    """Each answer's own AUROC; NaN for one that lacks a true fact or a false one."""
    answers = (_paired(*answer, least=0) for answer in zip(uncertainty, is_false, strict=True))
    return np.array([_once(weighted.auroc, u, y) if u.size else np.nan for u, y in answers])


def within_answer_auroc(uncertainty: Sequence[ArrayLike], is_false: Sequence[ArrayLike]) -> float:
    """The mean AUROC of the answers that hold both true and false facts. One entry an answer."""
    each = auroc_of_each(uncertainty, is_false)
    if np.isnan(each).all():
        raise UndefinedMetricError("No answer has both a true fact and a false one.")
    _require_spread(np.concatenate(uncertainty), "Every score is the same.")
    return float(np.nanmean(each))


def auc_pr(scores: ArrayLike, positive: ArrayLike) -> float:
    """The trapezoid area under the precision-recall curve. Positives should score high."""
    return _once(weighted.auc_pr, *_rankable(scores, positive))


def auarc(uncertainty: ArrayLike, is_true: ArrayLike) -> float:
    """The mean running accuracy, taking facts by rising uncertainty and ties in every order."""
    return _once(weighted.auarc, *_rankable(uncertainty, is_true))


def pearson(scores: ArrayLike, targets: ArrayLike) -> float:
    return _once(weighted.pearson, *_correlatable(scores, targets))


def spearman(scores: ArrayLike, targets: ArrayLike) -> float:
    return _once(weighted.spearman, *_correlatable(scores, targets))


def ucce(uncertainty: ArrayLike, factuality: ArrayLike) -> float:
    """The mean gap between confidence, 1 − u, and factuality over 10 bins of equal width."""
    return _once(weighted.ucce, *_paired(uncertainty, factuality, least=2))


def qcce(uncertainty: ArrayLike, factuality: ArrayLike) -> float:
    """The same gap over 10 bins of equal count."""
    return _once(weighted.qcce, *_paired(uncertainty, factuality, least=2))


def _once(metric: Callable[[Floats, Floats, Floats], Floats], x: Floats, y: Floats) -> float:
    return float(metric(x, y, np.ones((1, x.size)))[0])


def _paired(scores: ArrayLike, targets: ArrayLike, least: int) -> tuple[Floats, Floats]:
    x, y = np.asarray(scores, dtype=np.float64), np.asarray(targets, dtype=np.float64)
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(f"Scores of shape {x.shape} don't pair with labels of shape {y.shape}.")
    if np.isnan(x).any() or not np.isfinite(y).all():
        raise ValueError("A score or a label is missing; decide what it stands for first.")
    if x.size < least:
        raise UndefinedMetricError(f"It needs at least {least} labelled scores, and has {x.size}.")
    return x, y


def _rankable(scores: ArrayLike, labels: ArrayLike) -> tuple[Floats, Floats]:
    x, y = _paired(scores, labels, least=2)
    _require_spread(y, "Every fact has the same label; it needs both true and false ones.")
    _require_spread(x, "Every score is the same.")
    return x, y


def _correlatable(scores: ArrayLike, targets: ArrayLike) -> tuple[Floats, Floats]:
    x, y = _paired(scores, targets, least=MIN_CORRELATION_ROWS)
    if np.isinf(x).any():
        raise ValueError("A correlation needs finite scores.")
    _require_spread(y, "Every answer is equally factual.")
    _require_spread(x, "Every score is the same.")
    return x, y


def _require_spread(values: Floats, message: str) -> None:
    if np.allclose(values, values[0], rtol=0, atol=1e-11):
        raise UndefinedMetricError(message)
