"""Set the verdicts and the risks against the labels, and count what was left unchecked."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

import numpy as np

from gauss_uq.evaluation import metrics, weighted_metrics
from gauss_uq.evaluation.bootstrap import Bootstrap
from gauss_uq.evaluation.outcomes import Observation
from gauss_uq.evaluation.series import rounded
from gauss_uq.evaluation.summary import RiskSummary, UncheckedSummary, VerdictCount
from gauss_uq.schema import FactVerdict
from gauss_uq.schema.gaps import gaps_of


def count_verdicts(observations: Sequence[Observation]) -> list[VerdictCount]:
    counts = Counter(
        (fact.verdict, label.is_true)
        for each in observations
        for fact, label in zip(each.result.facts, each.labels, strict=True)
    )
    rows = [
        VerdictCount(verdict=name, true_facts=counts[name, True], false_facts=counts[name, False])
        for name in (*get_args(FactVerdict), None)
    ]
    return [row for row in rows if row.verdict or row.true_facts or row.false_facts]


def measure_risk(observations: Sequence[Observation], bootstrap: Bootstrap) -> RiskSummary | None:
    """None if the labels settle no answer."""
    is_wrong = np.array([_holds_a_false_fact(each) for each in observations], dtype=np.float64)
    risks = rounded(np.array([each.result.risk for each in observations], dtype=np.float64))
    unknown = np.isnan(is_wrong + risks)
    owners = np.flatnonzero(~unknown)
    if not owners.size:
        return None
    risks[unknown] = is_wrong[unknown] = np.nan
    auroc = bootstrap.metric(
        metrics.auroc, weighted_metrics.auroc, risks[owners], is_wrong[owners], owners
    )
    return RiskSummary(
        answers=owners.size,
        mean=bootstrap.mean(risks, "").measure(),
        share_wrong=bootstrap.mean(is_wrong, "").measure(),
        auroc=auroc.measure(),
    )


def count_unchecked(observations: Sequence[Observation]) -> UncheckedSummary:
    gaps = [gaps_of(each.result) for each in observations]
    return UncheckedSummary(
        parts=Counter(part.reason for each in observations for part in each.result.unchecked),
        answers=sum(bool(each.reasons) for each in gaps),
        mostly_unchecked=sum(each.are_most for each in gaps),
    )


def _holds_a_false_fact(observation: Observation) -> bool | None:
    """A fact without a label may be false, so it leaves a spotless answer unknown."""
    labels = {label.is_true for label in observation.labels}
    if False in labels:
        return True
    return None if None in labels else False
