"""From a study's answers to its metrics."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from gauss_uq.errors import InvalidRequestError
from gauss_uq.evaluation import curves, findings, measures, span_findings
from gauss_uq.evaluation.bootstrap import Bootstrap, Statistic
from gauss_uq.evaluation.outcomes import LabelledAnswer, Observation, provenance
from gauss_uq.evaluation.runner import Study
from gauss_uq.evaluation.series import Series
from gauss_uq.evaluation.summary import (
    AnswerRecord,
    Coverage,
    Evaluation,
    FactRecord,
    ScoreSummary,
    SkippedRow,
    SpanSummary,
    VariantSummary,
)
from gauss_uq.evaluation.variants import BASE, Variant
from gauss_uq.schema.gaps import gaps_of

_MIXED = (
    "They have documents and the rest have none, so the scores aren't all on one scale. "
    "Evaluate each kind on its own."
)


def summarize(
    study: Study,
    *,
    source: str,
    split: str | None = None,
    against: str | None = None,
    resamples: int = 1_000,
    seed: int = 0,
) -> Evaluation:
    """Measure every score on the same answers. The study must have at least one."""
    answers = study.answers
    bootstrap = Bootstrap(len(answers), resamples, seed)
    observed = {v.name: [answer.observations[v.name] for answer in answers] for v in study.variants}
    base = [answer.base for answer in answers]
    main = statistics.mode(each.result.method for each in base)
    shown = {
        variant.score_name(score): (variant, Series.of(score, observed[variant.name]))
        for variant in study.variants
        for score in variant.scores
        if _is_given(score, observed[variant.name])
    }
    main = main if main in shown else "gauss_plus"
    against = against or main
    check_against(against, list(shown))
    estimates = {name: measures.estimate_metrics(s, bootstrap) for name, (_, s) in shown.items()}
    return Evaluation(
        source=source,
        split=split,
        seed=seed,
        resamples=resamples,
        main=main,
        against=against,
        coverage=coverage(study),
        usage=study.usage,
        variants=[_variant(name, found, bootstrap) for name, found in observed.items()],
        scores=[
            _score(
                variant,
                series,
                estimates[name],
                {} if name == against else estimates[against],
                answers,
                bootstrap,
            )
            for name, (variant, series) in shown.items()
        ],
        thresholds=curves.threshold_effects(base, main),
        answers=[_record(answer, shown) for answer in answers],
        verdicts=findings.count_verdicts(base),
        risk=findings.measure_risk(base, bootstrap),
        span_figures=[
            SpanSummary(variant=name, metrics=span_findings.measure_spans(pairs, resamples, seed))
            for name in observed
            if (pairs := study.spanned(name))
        ],
    )


def _is_given(score: str, observations: Sequence[Observation]) -> bool:
    """Scores are compared on the same answers, and all but one need samples."""
    if score != "gauss_plus" and any(each.has_documents_alone for each in observations):
        return False
    return any(score in each.result.scores for each in observations)


def check_against(name: str, scores: Sequence[str]) -> None:
    if name not in scores:
        raise InvalidRequestError(f"--against takes one of these scores: {', '.join(scores)}.")


def coverage(study: Study) -> Coverage:
    base = [answer.base for answer in study.answers]
    labels = [label for each in base for label in each.labels]
    everywhere = [label for each in study.scored for label in each.labels]
    notes = Counter(note for answer in study.answers for note in answer.notes)
    with_documents = sum(each.result.options.documents is not None for each in base)
    if 0 < (alone := sum(each.has_documents_alone for each in base)) < len(base):
        notes["They have no samples, so the scores that need samples are left out."] = alone
    if 0 < with_documents < len(base):
        notes[_MIXED] = with_documents
    elif len({each.result.fingerprint for each in base}) > 1:
        notes["Their options differ, so their scores aren't all on one scale."] = len(base)
    return Coverage(
        rows=len(study.answers) + len(study.left_out),
        answers=len(study.answers),
        true_facts=sum(label.is_true is True for label in labels),
        false_facts=sum(label.is_true is False for label in labels),
        labels=provenance(labels),
        unlabelled_facts=Counter(label.gap for label in everywhere if label.gap),
        left_out=[
            SkippedRow(
                line=row.line,
                id=row.id,
                cause=row.cause,
                message=row.message,
                in_span_figures=bool(row.spanned),
            )
            for row in study.left_out
        ],
        warnings=_warnings(study.answers),
        notes=notes,
        unchecked=findings.count_unchecked(base),
        spans=span_findings.count_spans(study.spanned(BASE)),
    )


def _warnings(answers: Sequence[LabelledAnswer]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = defaultdict(Counter)
    for answer in answers:
        in_base = {warning.code for warning in answer.base.result.warnings}
        for variant, observation in answer.observations.items():
            for warning in observation.result.warnings:
                if variant == BASE or warning.code not in in_base:
                    counts[variant][warning.code] += 1
    return counts


def _score(
    variant: Variant,
    series: Series,
    estimates: dict[str, Statistic],
    rival: dict[str, Statistic],
    answers: Sequence[LabelledAnswer],
    bootstrap: Bootstrap,
) -> ScoreSummary:
    gains = measures.estimate_veracity_gain(series, bootstrap)
    paired = [name for name in estimates if name in rival]
    return ScoreSummary(
        name=variant.score_name(series.score),
        score=series.score,
        variant=variant.name,
        null_facts=series.null_facts if series.score != "luq" else 0,
        null_answers=series.null_answers,
        metrics={name: estimate.measure() for name, estimate in estimates.items()},
        differences={name: estimates[name].minus(rival[name]).measure() for name in paired},
        veracity_gain={percent: gain.measure() for percent, gain in gains.items()},
        curves=curves.fact_curves(series),
        across_anchors={}
        if variant.changes
        else measures.spread_across_anchors(answers, series.score),
    )


def _variant(name: str, observations: list[Observation], bootstrap: Bootstrap) -> VariantSummary:
    results = [each.result for each in observations]
    fingerprint = statistics.mode(result.fingerprint for result in results)
    usual = next(result for result in results if result.fingerprint == fingerprint)
    variation = np.array([_anchor_variation(each) for each in observations], dtype=np.float64)
    return VariantSummary(
        name=name,
        options=usual.options,
        models=usual.models,
        fingerprint=fingerprint,
        mean_references=statistics.fmean(result.sample_counts.used for result in results),
        convergence=curves.mean_convergence(observations, bootstrap),
        anchor_variation=None
        if np.isnan(variation).all()
        else bootstrap.mean(variation, "").measure(),
    )


def _anchor_variation(observation: Observation) -> float | None:
    anchors = observation.result.anchors
    return anchors.coefficient_of_variation if anchors else None


def _record(answer: LabelledAnswer, shown: dict[str, tuple[Variant, Series]]) -> AnswerRecord:
    base = answer.base
    results = {
        name: (answer.observations[variant.name].result, series.score)
        for name, (variant, series) in shown.items()
    }
    same_facts = {
        name: (result.facts, score)
        for name, (result, score) in results.items()
        if [fact.text for fact in result.facts] == [fact.text for fact in base.result.facts]
    }
    return AnswerRecord(
        line=answer.line,
        id=answer.id,
        share_true=base.share_true,
        risk=base.result.risk,
        unchecked=base.result.unchecked,
        unchecked_share=gaps_of(base.result).share,
        wrong_spans=base.wrong_spans,
        scores={name: result.scores.get(score) for name, (result, score) in results.items()},
        facts=[
            FactRecord(
                text=fact.text,
                label=label.is_true,
                model_labelled=label.by_model,
                verdict=fact.verdict,
                marks=fact.marks,
                span=fact.span,
                scores={
                    name: facts[i].scores.get(score) for name, (facts, score) in same_facts.items()
                },
            )
            for i, (fact, label) in enumerate(zip(base.result.facts, base.labels, strict=True))
        ],
    )
