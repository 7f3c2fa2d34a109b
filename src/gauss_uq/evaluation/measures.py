"""Every metric of one score, with its resamples."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation import metrics
from gauss_uq.evaluation import weighted_metrics as weighted
from gauss_uq.evaluation.bootstrap import Bootstrap, Statistic
from gauss_uq.evaluation.outcomes import LabelledAnswer, Observation
from gauss_uq.evaluation.series import Series, rounded
from gauss_uq.evaluation.summary import Spread
from gauss_uq.evaluation.weighted_metrics import Floats
from gauss_uq.method.filtering import drop_by_rank

DROPPED_PERCENTS = range(0, 100, 10)

_CORRELATIONS = {
    "sc": (metrics.spearman, weighted.spearman),
    "pc": (metrics.pearson, weighted.pearson),
}
_CALIBRATION_ERRORS = {
    "ucce": (metrics.ucce, weighted.ucce),
    "qcce": (metrics.qcce, weighted.qcce),
}


def estimate_metrics(series: Series, bootstrap: Bootstrap) -> dict[str, Statistic]:
    estimates: dict[str, Statistic] = {}
    for measure, is_scored, items in (
        (_of_facts, series.scores_facts, "facts"),
        (_of_answers, series.scores_answers, "answers"),
    ):
        found = measure(series, bootstrap)
        missing = Statistic(message=f"This method gave {items} no score.")
        estimates |= found if is_scored else dict.fromkeys(found, missing)
    return estimates


def _of_facts(series: Series, bootstrap: Bootstrap) -> dict[str, Statistic]:
    pooled = partial(bootstrap.metric, owners=series.owners)
    scores, is_true, is_false = series.facts, series.is_true, 1 - series.is_true
    return {
        "auroc": pooled(metrics.auroc, weighted.auroc, scores, is_false),
        "auroc_within": _within_answers(series, bootstrap),
        "auarc": pooled(metrics.auarc, weighted.auarc, scores, is_true),
        "auc_pr_false": pooled(metrics.auc_pr, weighted.auc_pr, scores, is_false),
        "auc_pr_true": pooled(metrics.auc_pr, weighted.auc_pr, -scores, is_true),
    } | {
        f"fact_{name}": pooled(*error, scores, is_true)
        for name, error in _CALIBRATION_ERRORS.items()
    }


def _within_answers(series: Series, bootstrap: Bootstrap) -> Statistic:
    answers = series.by_answer(series.facts), series.by_answer(1 - series.is_true)
    try:
        metrics.within_answer_auroc(*answers)
    except UndefinedMetricError as error:
        return Statistic(message=error.detail)
    return bootstrap.mean(metrics.auroc_of_each(*answers), "")


def _of_answers(series: Series, bootstrap: Bootstrap) -> dict[str, Statistic]:
    estimates = {}
    for prefix, target, chosen in (
        ("", _share_true, _CORRELATIONS | _CALIBRATION_ERRORS),
        ("grade_", _mean_grade, _CORRELATIONS),
        ("golden_", _anchor_quality, _CORRELATIONS),
    ):
        targets = np.array([target(each) for each in series.observations], dtype=np.float64)
        owners = np.flatnonzero(~np.isnan(targets))
        if owners.size:
            scores, known = series.answers[owners], rounded(targets[owners])
            for name, (once, many) in chosen.items():
                estimates[prefix + name] = bootstrap.metric(once, many, scores, known, owners)
    return estimates


def _share_true(observation: Observation) -> float | None:
    return observation.share_true


def _mean_grade(observation: Observation) -> float | None:
    return float(np.mean(observation.grades)) if observation.grades else None


def _anchor_quality(observation: Observation) -> float | None:
    """s_anchor = ½(s_struct + s_fact)."""
    rating = observation.structure_rating
    return None if rating is None else (rating + observation.share_true) / 2


def estimate_veracity_gain(series: Series, bootstrap: Bootstrap) -> dict[int, Statistic]:
    """For each k, the mean gain over the answers in which the rank filter keeps a labelled fact."""
    if not series.scores_facts:
        return {}
    gains = np.array([_gains(each, series.score) for each in series.observations])
    return {
        percent: bootstrap.mean(column, "The filter keeps no labelled fact.")
        for percent, column in zip(DROPPED_PERCENTS, gains.T, strict=True)
    }


def _gains(observation: Observation, score: str) -> Floats:
    scores, truth = rounded(observation.fact_scores(score)), observation.truth
    identities = observation.identities
    kept = np.array([~drop_by_rank(scores, k, identities).dropped for k in DROPPED_PERCENTS])
    return weighted.mean(truth, kept.astype(np.float64)) - observation.share_true


def spread_across_anchors(answers: Sequence[LabelledAnswer], score: str) -> dict[str, Spread]:
    """SC and PC with sample 0 as every row's anchor, then sample 1, and so on."""
    by_position: dict[int, list[tuple[float, float]]] = {}
    for answer in answers:
        for position, anchor in answer.anchors.items():
            uncertainty = anchor.result.scores.get(score)
            if uncertainty is not None and anchor.is_labelled:
                by_position.setdefault(position, []).append((uncertainty, anchor.share_true))
    pairs = [rounded(np.array(found)) for found in by_position.values()]
    return {name: _spread(once, pairs) for name, (once, _) in _CORRELATIONS.items() if pairs}


def _spread(correlation: Callable[[Floats, Floats], float], pairs: list[Floats]) -> Spread:
    values, message = [], "It needs at least two anchors."
    for pair in pairs:
        try:
            values.append(correlation(pair[:, 0], pair[:, 1]))
        except UndefinedMetricError as error:
            message = error.detail
    if len(values) < 2:
        return Spread(anchors=len(values), message=message)
    mean, deviation = float(np.mean(values)), float(np.std(values, ddof=1))
    return Spread(anchors=len(values), mean=mean, deviation=deviation)
