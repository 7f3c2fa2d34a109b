"""Documents and samples together: a document that speaks decides, and samples decide the rest."""

import statistics
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gauss_uq.method.aggregation import risk
from gauss_uq.pipeline.evidence import DocumentFinding
from gauss_uq.render.wording import counted
from gauss_uq.schema import Fact, Mark, Result, ResultWarning

_MOST_NAMED = 10  # citations in the warning
_SUPPORTED_BY_BOTH = 0.4  # not far under the line, since the samples dispute a part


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
        mean = _mean_uncertainty(facts) if is_scored else None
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
        marks = [mark for mark in fact.marks if not _is_backed(mark, finding)]
        if marks or not fact.marks:
            return fact.model_copy(update={"sources": finding.sources, "marks": marks})
        # The samples doubt only what a document states, and bear out the rest.
        settled = {"uncertainty": _SUPPORTED_BY_BOTH, "verdict": "supported", "marks": []}
        finding = finding.model_copy(update=settled)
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


def _is_backed(mark: Mark, finding: DocumentFinding) -> bool:
    return any(start <= mark.span[0] and mark.span[1] <= end for start, end in finding.backed)


def decided_uncertainty(facts: Sequence[Fact], findings: Sequence[DocumentFinding]) -> float:
    """An answer's score from the samples' facts, once the documents have decided them."""
    return _mean_uncertainty(map(_decided, facts, findings))


def _mean_uncertainty(facts: Iterable[Fact]) -> float:
    """A fact with no verdict counts as wrong, as it does with samples."""
    return statistics.fmean(1.0 if fact.uncertainty is None else fact.uncertainty for fact in facts)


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
