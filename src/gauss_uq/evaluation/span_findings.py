"""The figures of `span_figures`, with their intervals, and what they rest on."""

from collections.abc import Sequence

from gauss_uq.evaluation import metrics, span_figures, weighted_metrics
from gauss_uq.evaluation.bootstrap import Bootstrap
from gauss_uq.evaluation.span_figures import Spanned
from gauss_uq.evaluation.summary import Measure, SpanCoverage

_UNDEFINED = {
    "answer_precision": "No answer was called wrong.",
    "answer_recall": "No answer has a wrong span.",
    "answer_f1": "No answer has a wrong span, or was called wrong.",
    "answer_balanced_accuracy": "It needs both right and wrong answers.",
    "span_precision": "Nothing was marked.",
    "span_recall": "No answer has a wrong span.",
    "span_f1": "No answer has a wrong span, and nothing was marked.",
}


def measure_spans(pairs: Sequence[Spanned], resamples: int, seed: int) -> dict[str, Measure]:
    """These have resamples of their own, since they count answers that other figures leave out."""
    bootstrap = Bootstrap(len(pairs), resamples, seed)
    tallies = span_figures.tallies(pairs)

    def pooled(name: str) -> Measure:
        return bootstrap.pooled(
            lambda sums: span_figures.pooled_figures(sums)[name], tallies, _UNDEFINED[name]
        ).measure()

    sentences = span_figures.sentence_scores(pairs)
    auroc = bootstrap.metric(metrics.auroc, weighted_metrics.auroc, *sentences)
    return {name: pooled(name) for name in _UNDEFINED} | {"sentence_auroc": auroc.measure()}


def count_spans(pairs: Sequence[Spanned]) -> SpanCoverage | None:
    if not pairs:
        return None
    return SpanCoverage(
        answers=len(pairs),
        wrong_answers=sum(bool(spans) for _, spans in pairs),
        claimless=sum(result.status in span_figures.CLAIMLESS for result, _ in pairs),
        wrong_spans=sum(len(spans) for _, spans in pairs),
        in_no_fact=sum(span_figures.spans_in_no_fact(*pair) for pair in pairs),
    )
