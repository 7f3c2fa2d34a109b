"""Check new sentences, in their places in the response, against the evidence of the old ones."""

from collections.abc import Iterator, Mapping, Sequence

from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.assess import assess
from gauss_uq.pipeline.evidence import Evidence
from gauss_uq.pipeline.gather import gather
from gauss_uq.pipeline.plan import plan_request
from gauss_uq.run import Run
from gauss_uq.schema import Fact, Result, Sample, ScoreRequest
from gauss_uq.text import Span
from gauss_uq.text.edits import Edit, apply_edits, overlaps

# The edits to try in each sentence, by the sentence's span.
Drafts = Mapping[Span, Sequence[Edit]]


def same_evidence(
    request: ScoreRequest, evidence: Evidence, result: Result, models: Models
) -> ScoreRequest:
    """A request for another response, with the result's own samples, documents and judge."""
    plan = plan_request(request, models.settings, models.custom_judge_name)
    sent = request.sample_objects or [Sample(text=sample.text) for sample in evidence.samples]
    anchor = None if result.anchors is None else result.anchors.chosen
    samples = [sample for at, sample in enumerate(sent[: len(evidence.samples)]) if at != anchor]
    used = result.options
    can_decompose = request.facts is None and models.settings.has_llm("decomposer")
    options = {
        "scoring_version": used.scoring_version,
        "judge": plan.judge,
        "decompose": used.decompose if can_decompose else "none",
        "structure": "cosine" if used.structure == "causal" else used.structure,
        "documents_from": [],  # `plan.documents` has the turns
        "anchor": "first",
        "baselines": [],
        "convergence": False,
        "adaptive": False,
    }
    return request.model_copy(
        update=dict.fromkeys(("facts", "causal_edges", "support", "n_samples"))
        | {
            "samples": samples or None,
            "documents": plan.documents,
            "include": [],
            "options": request.options.model_copy(update=options),
        }
    )


def recheck(
    drafts: Drafts, old: Result, request: ScoreRequest, models: Models, run: Run
) -> dict[Span, float]:
    """The uncertainty of each draft that the evidence supports. `request` is `same_evidence`'s."""
    if not drafts:
        return {}
    response = apply_edits(old.response, sorted(edit for own in drafts.values() for edit in own))
    new = assess(gather(request.model_copy(update={"response": response}), models, run))
    passed = {}
    for span, moved in _moved(drafts):
        facts = [fact for fact in new.facts if fact.span and overlaps(fact.span, moved)]
        scores = [score for f in facts for score in (f.uncertainty, f.own_uncertainty)]
        known = [score for score in scores if score is not None]
        if len(known) < len(scores):
            warn_of_failed_corrections(run)
        elif (
            facts
            and max(known) <= FLAG_THRESHOLD
            and all(map(_is_borne_out, facts))
            and _unchecked(new, moved) <= _unchecked(old, span)
        ):
            passed[span] = max(known[::2])
    return passed


def warn_of_failed_corrections(run: Run) -> None:
    run.warn(
        "failed_corrections",
        "A model gave no usable reply while some sentences were rewritten or checked again, so "
        "`correct` removes those.",
    )


def _is_borne_out(fact: Fact) -> bool:
    return fact.verdict == "supported" or fact.supported >= max(2, fact.contradicted)


def _moved(drafts: Drafts) -> Iterator[tuple[Span, Span]]:
    """Each sentence's span before and after all the edits."""
    shift = 0
    for start, end in sorted(drafts):
        growth = sum(len(edit.text) - (edit.end - edit.start) for edit in drafts[start, end])
        yield (start, end), (start + shift, end + shift + growth)
        shift += growth


def _unchecked(result: Result, span: Span) -> set[str]:
    return {each.text for each in result.unchecked if overlaps(each.span, span)}
