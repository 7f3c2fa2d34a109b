"""Fit a calibration: the curve of `probability_false`, and the conformal thresholds."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation import metrics
from gauss_uq.evaluation.outcomes import Observation, provenance
from gauss_uq.evaluation.series import rounded
from gauss_uq.evaluation.weighted_metrics import Floats, sum_by_score
from gauss_uq.method.filtering import drop_at_or_above
from gauss_uq.pipeline.finish import conditions_of
from gauss_uq.schema import Calibration, FitConditions, OperatingPoint, Scale
from gauss_uq.schema.calibration import answers_needed

FOLDS = 5


@dataclass(frozen=True)
class LabelledScores:
    """One answer's facts. NaN stands for a missing score in `scores`, and label in `is_true`."""

    scores: Floats
    is_true: Floats
    identities: Sequence[str] | None = None

    @classmethod
    def of(cls, observation: Observation) -> Self:
        scores = observation.fact_scores(observation.result.method)
        return cls(scores, observation.truth, observation.identities)

    @property
    def lowest_false(self) -> float | None:
        """A fact without a label may be false, so it counts. One without a score never stays."""
        suspects = self.scores[(self.is_true != 1) & ~np.isnan(self.scores)]
        return float(suspects.min()) if suspects.size else None


def fit_calibration(observations: Sequence[Observation], rates: Sequence[float]) -> Calibration:
    """A calibration with an operating point for each of the `rates` that there are answers for.

    Raises:
        UndefinedMetricError: The answers can't support one.
    """
    with_documents = sum(each.result.options.documents is not None for each in observations)
    if 0 < with_documents < len(observations):
        raise UndefinedMetricError(
            f"The file mixes rows with documents ({with_documents:,}) and rows without "
            f"({len(observations) - with_documents:,}), whose scores are on different scales. "
            "Calibrate each kind on its own."
        )
    scales = {each.result.fingerprint: Scale.of(each.result) for each in observations}
    if len(scales) > 1:
        first, *others = scales.values()
        names = [name for name, value in first if any(getattr(o, name) != value for o in others)]
        raise UndefinedMetricError(
            f"The rows were scored on different scales: they differ in {', '.join(names)}. "
            "Give them the same options, or calibrate each kind on its own."
        )
    answers = [LabelledScores.of(each) for each in observations]
    [(fingerprint, scale)] = scales.items()
    calibration = Calibration(
        fingerprint=fingerprint,
        scale=scale,
        conditions=_usual_conditions(observations),
        labels=provenance([label for each in observations for label in each.labels]),
        curve=fit_curve(answers),
        facts=len(_pooled(answers)[0]),
        lowest_false=[answer.lowest_false for answer in answers],
    )
    calibration.operating_points = [
        operating_point(calibration, answers, rate)
        for rate in sorted(set(rates))
        if answers_needed(rate) <= len(answers)
    ]
    return calibration


def fit_curve(answers: Sequence[LabelledScores]) -> list[tuple[float, float]]:
    """Isotonic regression over bins of equal count, with a point at the centre of each level.

    Each bin gets half a true and half a false fact more, so that a few lucky facts never yield a
    probability of 0.
    """
    scores, is_false = _pooled(answers)
    if not (is_false.any() and not is_false.all()):
        raise UndefinedMetricError(
            "A calibration needs both true and false facts with scores. Label more answers."
        )
    scores = rounded(scores)
    if np.ptp(scores) == 0:
        raise UndefinedMetricError("Every fact has the same score, so there is nothing to fit.")
    bins = max(round(math.sqrt(scores.size) / 2), 2)
    edges = np.quantile(scores, np.arange(1, bins) / bins)
    # A tie on an edge gets a bin of its own: yes/no judges pile facts up at 0 and at 1.
    sides = np.searchsorted(edges, scores, "left") + np.searchsorted(edges, scores, "right")
    tied = np.isin(scores, edges[1:][np.diff(edges) == 0])
    groups = np.where(tied, sides, 2 * np.searchsorted(edges, scores, "left")).astype(np.float64)
    columns = np.array([np.ones_like(scores), scores, is_false])
    size, total, false = sum_by_score(groups, columns)
    fit = isotonic_regression((false + 0.5) / (size + 1), weights=size)
    starts = fit.blocks[:-1]
    centres = np.add.reduceat(total, starts) / np.add.reduceat(size, starts)
    return list(zip(centres.tolist(), fit.x[starts].tolist(), strict=True))


def operating_point(
    calibration: Calibration, answers: Sequence[LabelledScores], error_rate: float
) -> OperatingPoint:
    threshold = calibration.threshold(error_rate)
    cuts = [drop_at_or_above(each.scores, threshold, each.identities) for each in answers]
    return OperatingPoint(
        error_rate=error_rate,
        threshold=cuts[0].threshold,
        share_kept=float(np.mean(~np.concatenate([cut.dropped for cut in cuts]))),
    )


def cross_validated_error(answers: Sequence[LabelledScores], seed: int = 0) -> float:
    """The calibration error over 10 equal bins, of curves fitted without the answer at hand."""
    if len(answers) < FOLDS:
        raise UndefinedMetricError(f"Cross-validation needs at least {FOLDS} answers.")
    folds = np.random.default_rng(seed).permutation(len(answers)) % FOLDS
    predicted, observed = [], []
    for fold in range(FOLDS):
        curve = fit_curve(list(compress(answers, folds != fold)))
        scores, is_false = _pooled(list(compress(answers, folds == fold)))
        predicted.append(np.interp(scores, *np.transpose(curve)))
        observed.append(1 - is_false)
    return metrics.ucce(np.concatenate(predicted), np.concatenate(observed))


def _pooled(answers: Sequence[LabelledScores]) -> tuple[Floats, Floats]:
    """The facts that have both a score and a label: their scores, and 1 where they are false."""
    scores = np.concatenate([answer.scores for answer in answers])
    is_true = np.concatenate([answer.is_true for answer in answers])
    known = ~np.isnan(scores + is_true)
    return scores[known], 1 - is_true[known]


def _usual_conditions(observations: Sequence[Observation]) -> FitConditions:
    seen = [conditions_of(each.result).model_dump() for each in observations]
    return FitConditions(**{name: statistics.mode(c[name] for c in seen) for name in seen[0]})
