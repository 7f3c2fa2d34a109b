"""The points behind the report's plots and its table of thresholds."""

from collections.abc import Sequence

import numpy as np

from gauss_uq.evaluation.bootstrap import Bootstrap
from gauss_uq.evaluation.outcomes import Observation
from gauss_uq.evaluation.series import Series
from gauss_uq.evaluation.summary import ConvergenceSummary, Curve, ThresholdEffect
from gauss_uq.evaluation.weighted_metrics import Floats, bin_of, confidence, sum_by_score
from gauss_uq.method.filtering import drop_above

_MOST_POINTS = 200
_THRESHOLDS = [tenths / 10 for tenths in range(1, 10)]


def fact_curves(series: Series) -> dict[str, Curve]:
    """ROC, accuracy against rejection, and reliability: those that the labels allow."""
    if not series.scores_facts:
        return {}
    true, false = sum_by_score(series.facts, np.array([series.is_true, 1 - series.is_true]))
    curves = {"rejection": _rejection(true, false), "reliability": _reliability(series)}
    if true.any() and false.any():
        rates = (np.append(0, count[::-1].cumsum()) / count.sum() for count in (true, false))
        curves["roc"] = _curve(*rates)
    return curves


def _rejection(true: Floats, false: Floats) -> Curve:
    through = np.append(0, (true + false).cumsum())
    kept = np.arange(through[-1], 0, -1)
    true_kept = np.interp(kept, through, np.append(0, true.cumsum()))
    return _curve(1 - kept / through[-1], true_kept / kept)


def _reliability(series: Series) -> Curve:
    stated = confidence(series.facts)
    columns = np.array([np.ones_like(stated), stated, series.is_true])
    size, confidences, true = sum_by_score(bin_of(stated), columns)
    return _curve(confidences / size, true / size)


def _curve(x: Floats, y: Floats) -> Curve:
    shown = np.unique(np.linspace(0, len(x) - 1, _MOST_POINTS).round().astype(int))
    return Curve(x=x[shown].round(5).tolist(), y=y[shown].round(5).tolist())


def mean_convergence(
    observations: Sequence[Observation], bootstrap: Bootstrap
) -> ConvergenceSummary | None:
    """At each count of references, the mean over the answers that have so many."""
    # With documents, only the answers on which they were silent have one, and those aren't typical.
    results = (each.result for each in observations)
    found = [each.convergence if each.options.documents is None else None for each in results]
    usable = [each for each in found if each is not None]
    if not usable:
        return None
    longest = max((each.references for each in usable), key=len)

    def mean(rows: list[list[float]]) -> list[float]:
        return [
            float(np.mean([row[r] for row in rows if r < len(row)])) for r in range(len(longest))
        ]

    inconsistency = np.array([each and each.inconsistency for each in found], dtype=np.float64)
    return ConvergenceSummary(
        inconsistency=bootstrap.mean(inconsistency, "").measure(),
        references=longest,
        gap=mean([[abs(u - each.uncertainty[-1]) for u in each.uncertainty] for each in usable]),
        deviation=mean([each.deviation for each in usable]),
        half_width=mean([each.half_width for each in usable]),
    )


def threshold_effects(observations: Sequence[Observation], score: str) -> list[ThresholdEffect]:
    answers = [(each.fact_scores(score), each.identities, each.truth) for each in observations]
    labelled = sum(np.count_nonzero(~np.isnan(truth)) for _, _, truth in answers)
    effects = []
    for threshold in _THRESHOLDS:
        kept = [truth[~drop_above(u, threshold, names).dropped] for u, names, truth in answers]
        true, false = (np.array([(truth == label).sum() for truth in kept]) for label in (1, 0))
        total = true.sum() + false.sum()
        effects.append(
            ThresholdEffect(
                max_uncertainty=threshold,
                share_kept=total / labelled,
                share_true=true.sum() / total if total else None,
                answers_with_false_fact=(false > 0).mean(),
            )
        )
    return effects
