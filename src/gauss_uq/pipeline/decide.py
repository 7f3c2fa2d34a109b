"""Documents and samples together: a document that speaks decides, and samples decide the rest."""

import statistics
from collections.abc import Iterator, Sequence

import numpy as np

from gauss_uq.method.aggregation import risk
from gauss_uq.pipeline.evidence import DocumentFinding
from gauss_uq.render.wording import counted
from gauss_uq.schema import Fact, Result, ResultWarning

_MOST_NAMED = 10  # citations in the warning


def let_documents_decide(result: Result, findings: Sequence[DocumentFinding]) -> Result:
    """The samples' result, with the documents' finding for each of its facts."""
    if not findings:
        return result
    facts = list(map(_decided, result.facts, findings))
    update: dict[str, object] = {
        "facts": facts,
        "warnings": [*result.warnings, *_warnings(findings)],
    }
    if any(fact.decided_by != "samples" for fact in facts):
        is_scored = any(fact.uncertainty is not None for fact in facts)
        # A fact with no verdict counts as wrong, as it does with samples.
        scores = [1.0 if fact.uncertainty is None else fact.uncertainty for fact in facts]
        mean = statistics.fmean(scores) if is_scored else None
        update |= {
            "status": "scored" if is_scored else "insufficient_samples",
            "uncertainty": mean,
            "risk": _risk(facts) if is_scored else None,
            "scores": result.scores | {"gauss_plus": mean},
            "interval": None,  # these two describe how the samples vary
            "convergence": None,
        }
    return result.model_copy(update=update)


def _decided(fact: Fact, finding: DocumentFinding) -> Fact:
    if finding.verdict == "unverified" and fact.uncertainty is not None:
        return fact.model_copy(update={"sources": finding.sources})
    # Where the judge failed, a document might contradict the fact, so samples can't vouch for it.
    return fact.model_copy(
        update={
            "uncertainty": finding.uncertainty,
            "own_uncertainty": finding.uncertainty,
            "verdict": finding.verdict,
            "marks": finding.marks,
            "sources": finding.sources,
            "decided_by": None if finding.uncertainty is None else "documents",
            "scores": fact.scores | {"gauss_plus": finding.uncertainty},
        }
    )


def _risk(facts: Sequence[Fact]) -> float:
    """Errors against one set of documents come together, so their worst fact stands for them."""
    by_samples = [fact.own_uncertainty for fact in facts if fact.decided_by == "samples"]
    others = [fact.uncertainty for fact in facts if fact.decided_by != "samples"]
    worst = max(1.0 if each is None else each for each in others)
    return max(worst, risk(np.array(by_samples))) if by_samples else worst


def _warnings(findings: Sequence[DocumentFinding]) -> Iterator[ResultWarning]:
    if unjudged := sum(finding.uncertainty is None for finding in findings):
        yield ResultWarning(
            code="unjudged_facts",
            message=f"{counted(unjudged, 'fact')} got no verdict against the documents, and so "
            "no score. A missing verdict never counts as support.",
        )
    miscited = [
        f"facts[{index}] cites "
        + ("a document that wasn't sent" if number is None else f"[{number}]")
        for index, finding in enumerate(findings)
        for number in finding.miscited
    ]
    if miscited:
        rest = len(miscited) - _MOST_NAMED
        listed = "; ".join(miscited[:_MOST_NAMED]) + (f"; and {rest} more" if rest > 0 else "")
        yield ResultWarning(
            code="unsupported_citation",
            message=f"A citation points at a document that doesn't support its fact: {listed}.",
        )
