"""From a judge's opinions to what the documents say of a fact: its verdict, marks and sources."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.models.document_head import Judgement
from gauss_uq.pipeline.anchor_fact import AnchorFact
from gauss_uq.pipeline.document_marks import blamed_clauses, mark_statement
from gauss_uq.pipeline.documents import Corpus
from gauss_uq.pipeline.evidence import DocumentFinding
from gauss_uq.pipeline.marks import mark
from gauss_uq.retrieval.counterparts import Counterpart
from gauss_uq.retrieval.documents.index import DocumentIndex
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.documents.quotes import contradicting, is_only_asked, supporting
from gauss_uq.schema import Source, Verdict

SILENT = DocumentFinding(uncertainty=0.8, verdict="unverified")
_UNJUDGED = DocumentFinding(uncertainty=None, verdict=None)
# Over the line, since a customer shouldn't be told as certain what the documents differ on.
_DISPUTED = 0.6
_SAME, _DIFFERENT = 0.02, 0.98
_GRAVITY = {"supported": 0, "unverified": 1, "disputed": 2, "contradicted": 3, None: 4}


def of_statement(
    lookup: Lookup, judgement: Judgement, source: str, corpus: Corpus
) -> DocumentFinding:
    if math.isnan(judgement.uncertainty):
        return _UNJUDGED
    if judgement.uncertainty <= FLAG_THRESHOLD and is_only_asked(lookup):
        return SILENT
    is_flagged = judgement.uncertainty > FLAG_THRESHOLD
    blamed = blamed_clauses(lookup, judgement) if is_flagged else []
    against = contradicting(lookup, blamed[0]) if is_flagged and judgement.is_contradicted else []
    if against and lookup.index.segments[against[0]].literal == "null":
        against, judgement = [], replace(judgement, contradiction=0.0)  # null says nothing
    # A judge that reads a statement whole doesn't say which of its clauses hold.
    sound = [] if is_flagged and judgement.words is None else range(len(lookup.matches))
    quotes = {clause: supporting(lookup, clause) for clause in sound if clause not in blamed}
    backing = [each for own in quotes.values() for each in own]
    spans = [lookup.statement.clauses[clause].part.span for clause, own in quotes.items() if own]
    return DocumentFinding(
        uncertainty=judgement.uncertainty,
        verdict="contradicted" if against else "unverified" if is_flagged else "supported",
        marks=mark_statement(lookup, judgement, blamed, source) if is_flagged else [],
        sources=_sources(lookup.index, against, "contradicted", corpus)
        + _sources(lookup.index, backing, "supported", corpus),
        backed=list(filter(None, spans)),
    )


def of_dispute(
    backing: tuple[Lookup, Judgement],
    against: tuple[Lookup, Judgement],
    source: str,
    corpus: Corpus,
) -> DocumentFinding:
    """The marks have no `expected`, since the documents agree on nothing."""
    one, other = (of_statement(*side, source, corpus) for side in (against, backing))
    return DocumentFinding(
        uncertainty=_DISPUTED,
        verdict="disputed",
        marks=[mark(source, each.span) for each in one.marks],
        sources=one.sources + other.sources,
    )


def of_counterpart(found: Counterpart, source: str, corpus: Corpus) -> DocumentFinding:
    """For a line of code, or a link's target."""
    differs = bool(found.differences)
    return DocumentFinding(
        uncertainty=_DIFFERENT if differs else _SAME,
        verdict="contradicted" if differs else "supported",
        marks=[mark(source, span, expected) for span, expected in found.differences],
        sources=_sources(
            corpus.index, [found.quote], "contradicted" if differs else "supported", corpus
        ),
    )


def of_fact(
    fact: AnchorFact, parts: Sequence[DocumentFinding], miscited: list[int | None], source: str
) -> DocumentFinding:
    """A fact is as good as its worst part, and has the marks and sources of them all."""
    verdict = max((part.verdict for part in parts), key=_GRAVITY.__getitem__)
    if verdict is None:
        return _UNJUDGED
    marks = {each.span: each for part in parts for each in part.marks}
    if fact.span is None:
        marks = {}
    elif verdict != "supported" and not marks:
        marks = {fact.span: mark(source, fact.span)}
    # One row may support one cell and contradict another; it is then quoted as contradicting.
    found = sorted((s for part in parts for s in part.sources), key=lambda s: s.verdict)
    sources: dict[object, Source] = {}
    for each in found:
        sources.setdefault((each.document, each.span, each.path, each.quote), each)
    return DocumentFinding(
        uncertainty=max(part.uncertainty or 0 for part in parts),
        verdict=verdict,
        marks=[marks[span] for span in sorted(marks)],
        sources=list(sources.values()),
        backed=[span for part in parts for span in part.backed],
        miscited=miscited,
    )


def _sources(
    index: DocumentIndex, quoted: Iterable[int], verdict: Verdict, corpus: Corpus
) -> list[Source]:
    return [
        Source(
            document=(position := int(index.owners[each])),
            id=corpus.documents[position].id,
            span=(segment := index.segments[each]).span,
            path=segment.path,
            quote=segment.quote,
            verdict=verdict,
        )
        for each in quoted
    ]
