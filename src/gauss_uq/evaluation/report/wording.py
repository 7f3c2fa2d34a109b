"""An evaluation's coverage and cost, in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gauss_uq.errors import UndefinedMetricError
from gauss_uq.evaluation.fitting import LabelledScores, cross_validated_error
from gauss_uq.evaluation.outcomes import Cause, Observation, Provenance, UnlabelledReason
from gauss_uq.evaluation.summary import Coverage, Evaluation
from gauss_uq.evaluation.variants import BASE
from gauss_uq.render.wording import by_reason, counted
from gauss_uq.schema import Usage

CAUSES: dict[Cause, str] = {
    "bad_row": "bad",
    "failed": "failed",
    "unlabelled": "without labels",
    "abstained": "refused to answer",
    "no_claims": "without facts",
    "insufficient_samples": "without usable samples",
}
_GAPS: dict[UnlabelledReason, str] = {
    "not_supplied": "null in the file",
    "unplaced": "with no place in the response",
    "no_evidence": "with no evidence found",
    "undecided": "not settled by the evidence",
    "search_failed": "where the search failed",
    "llm_failed": "where the LLM failed",
}
_LEFT_OUT = {
    False: "Left out of every figure",
    True: "Counted only in the answer and span figures of `evaluate`",
}
_LABELS: dict[Provenance, str] = {
    "supplied": "The labels come from the file.",
    "model-labelled": "The facts are model-labelled.",
    "mixed": "Some facts are model-labelled; the other labels come from the file.",
}


def headline(coverage: Coverage) -> str:
    facts = coverage.true_facts + coverage.false_facts
    return (
        f"{counted(coverage.answers, 'answer')} from {counted(coverage.rows, 'row')}, with "
        f"{counted(facts, 'labelled fact')}: {coverage.true_facts:,} true and "
        f"{coverage.false_facts:,} false. {_LABELS[coverage.labels]}"
    )


def cautions(coverage: Coverage) -> Iterator[str]:
    """Everything that the figures leave out, or that weakens them."""
    for is_counted, opening in _LEFT_OUT.items():
        if rows := [row for row in coverage.left_out if row.in_span_figures == is_counted]:
            causes = _tally(Counter(row.cause for row in rows), CAUSES)
            yield f"{opening}: {counted(len(rows), 'row')} ({causes})."
    if (spans := coverage.spans) and spans.wrong_spans:
        yield (
            f"In no fact: {spans.in_no_fact:,} of {counted(spans.wrong_spans, 'wrong span')}."
            + " No score or threshold can catch those." * bool(spans.in_no_fact)
        )
    if gaps := coverage.unlabelled_facts:
        yield f"Without a label: {counted(sum(gaps.values()), 'fact')} ({_tally(gaps, _GAPS)})."
    if (unchecked := coverage.unchecked) and unchecked.parts:
        parts = counted(sum(unchecked.parts.values()), "part")
        effect = "never marked" if coverage.spans else "in no figure"
        yield (
            f"Unchecked, and so {effect}: {parts} of {counted(unchecked.answers, 'answer')} "
            f"({by_reason(unchecked.parts)})."
        )
    if unchecked and unchecked.mostly_unchecked:
        yield f"Mostly unchecked: {counted(unchecked.mostly_unchecked, 'answer')}."
    for variant, codes in coverage.warnings.items():
        under = "" if variant == BASE else f", under `{variant}`"
        for code, answers in sorted(codes.items()):
            yield f"Warning `{code}` on {counted(answers, 'answer')}{under}."
    for note, answers in coverage.notes.items():
        yield f"{counted(answers, 'answer')}: {note}"


def evaluation_cautions(evaluation: Evaluation) -> Iterator[str]:
    yield from cautions(evaluation.coverage)
    for score in evaluation.scores:
        if score.null_facts or score.null_answers:
            yield (
                f"`{score.name}` gave no score to {counted(score.null_facts, 'fact')} and "
                f"{counted(score.null_answers, 'answer')}. These rank as the most uncertain."
            )


def calibration_quality(observations: Sequence[Observation]) -> str:
    try:
        error = cross_validated_error([LabelledScores.of(each) for each in observations])
    except UndefinedMetricError:
        return "There are too few answers to cross-validate `probability_false`."
    return f"On held-out answers, `probability_false` has a calibration error of {error:.3f}."


def calibration_cautions(observations: Sequence[Observation]) -> Iterator[str]:
    if any(label.is_true is None for each in observations for label in each.labels):
        yield "The thresholds take a fact without a label to be false."
    facts = (fact for each in observations for fact in each.result.facts)
    if unscored := sum(fact.uncertainty is None for fact in facts):
        yield f"Without a score: {counted(unscored, 'fact')}. The filter drops these at any rate."


def cost(usage: Usage) -> str:
    return (
        f"New model work: {counted(usage.llm_calls, 'LLM call')} "
        f"({counted(usage.prompt_tokens + usage.completion_tokens, 'token')}), "
        f"{counted(usage.judge_pairs, 'judged pair')}, "
        f"{counted(usage.embedded_texts, 'embedded text')}."
    )


def _tally(counts: Mapping[Any, int], names: Mapping[Any, str]) -> str:
    return ", ".join(f"{counts[key]:,} {name}" for key, name in names.items() if counts.get(key))
