"""Answer, sentence and span figures, from results and the spans of them that are wrong.

Spans are half-open offsets into the response. Nothing here needs a model.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation import metrics
from gauss_uq.evaluation.series import rounded
from gauss_uq.evaluation.weighted_metrics import Floats, ratio
from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.schema import Result

Span = tuple[int, int]
Spanned = tuple[Result, Sequence[Span]]

CLAIMLESS = ("abstained", "no_claims")


def span_figures(pairs: Sequence[Spanned]) -> dict[str, float | None]:
    """Those of `pooled_figures`, and `sentence_auroc`. None where the pairs leave one undefined."""
    pooled = pooled_figures(tallies(pairs).sum(axis=0))
    figures = {name: None if np.isnan(value) else float(value) for name, value in pooled.items()}
    scores, is_wrong, _ = sentence_scores(pairs)
    try:
        return figures | {"sentence_auroc": metrics.auroc(scores, is_wrong)}
    except UndefinedMetricError:
        return figures | {"sentence_auroc": None}


def is_called_wrong(result: Result) -> bool:
    """A refusal, or an answer with no claim, is called right. One that got no risk never is."""
    return result.status not in CLAIMLESS and (result.risk is None or result.risk > FLAG_THRESHOLD)


def wrong_facts(result: Result, wrong_spans: Sequence[Span]) -> list[bool | None]:
    """Whether each fact overlaps a wrong span. None for one with no place in a wrong answer."""
    return [
        None if wrong_spans and fact.span is None else _touches(fact.span, wrong_spans)
        for fact in result.facts
    ]


def spans_in_no_fact(result: Result, wrong_spans: Sequence[Span]) -> int:
    """How many of the wrong spans no fact overlaps, so that no score could flag them."""
    places = [fact.span for fact in result.facts if fact.span]
    return sum(not _touches(span, places) for span in wrong_spans)


def sentence_scores(pairs: Sequence[Spanned]) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """For each fact that the spans label: its score, 1 if it is wrong, and its pair's position.

    A fact with no score ranks as the most uncertain.
    """
    facts = [
        (np.inf if fact.uncertainty is None else fact.uncertainty, is_wrong, position)
        for position, (result, spans) in enumerate(pairs)
        if result.status not in CLAIMLESS
        for fact, is_wrong in zip(result.facts, wrong_facts(result, spans), strict=True)
        if is_wrong is not None
    ]
    scores, labels, owners = np.array(facts, dtype=np.float64).reshape(-1, 3).T
    return rounded(scores), labels, owners.astype(np.intp)


def tallies(pairs: Sequence[Spanned]) -> Floats:
    """One row of counts for each pair. Any sum of rows can go to `pooled_figures`."""
    return np.array([_tally(*pair) for pair in pairs], dtype=np.float64).reshape(-1, 7)


def pooled_figures(sums: Floats) -> dict[str, Floats]:
    """The answer and span figures of summed tallies, along the last axis. NaN where undefined."""
    caught, called, wrong, answers, *characters = np.moveaxis(sums, -1, 0)
    right = answers - wrong
    accuracy = (ratio(caught, wrong) + ratio(right - (called - caught), right)) / 2
    return {
        **_precision_and_recall("answer", caught, called, wrong),
        "answer_balanced_accuracy": accuracy,
        **_precision_and_recall("span", *characters),
    }


def _precision_and_recall(
    of: str, both: Floats, called: Floats, wrong: Floats
) -> dict[str, Floats]:
    return {
        f"{of}_precision": ratio(both, called),
        f"{of}_recall": ratio(both, wrong),
        f"{of}_f1": ratio(2 * both, called + wrong),
    }


def _tally(result: Result, wrong_spans: Sequence[Span]) -> list[int]:
    is_called, is_wrong = is_called_wrong(result), bool(wrong_spans)
    flagged = (fact for fact in result.facts if (fact.uncertainty or 0) > FLAG_THRESHOLD)
    marked = _characters(mark.span for fact in flagged for mark in fact.marks)
    wrong = _characters(wrong_spans)
    of_answer = [is_called and is_wrong, is_called, is_wrong, 1]
    return [*of_answer, len(marked & wrong), len(marked), len(wrong)]


def _characters(spans: Iterable[Span]) -> set[int]:
    """Spans may overlap, and a character counts once."""
    return {offset for start, end in spans for offset in range(start, end)}


def _touches(span: Span | None, others: Iterable[Span]) -> bool:
    return span is not None and any(max(span[0], a) < min(span[1], b) for a, b in others)
