"""The words at fault in a statement that the documents don't bear out."""

from collections.abc import Sequence

import numpy as np

from gauss_uq.models.document_head import Judgement
from gauss_uq.pipeline.marks import mark, place_fault
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.faults import Fault, Opinion, unknown_words, wrong_words
from gauss_uq.retrieval.keywords import keywords, stems_of
from gauss_uq.schema import Mark
from gauss_uq.text import Span

_BLAMED, _OF_THE_WORST = 0.2, 0.8  # a word's score; its share of the worst, if none is that high
_ALIKE = 0.6  # of a clause's words
_LONGEST_GAP = 2  # words between two blamed ones, which are then one mark


def blamed_clauses(lookup: Lookup, judgement: Judgement) -> list[int]:
    """The positions of the clauses at fault, the worst first. There is at least one."""
    statement = lookup.statement
    if judgement.words is None or not any(statement.places):
        scores = [match.clash + 1 - match.near_coverage for match in lookup.matches]
        return [int(np.argmax(scores))]
    scored = [(p, s) for p, s in zip(statement.places, judgement.words, strict=True) if p]
    scores = [
        max((score for place, score in scored if _overlap(place, terms.part.span)), default=0.0)
        for terms in statement.clauses
    ]
    order = np.argsort(np.negative(scores), kind="stable").tolist()
    return [clause for clause in order if scores[clause] >= _least_blamed(scores)]


def mark_statement(
    lookup: Lookup, judgement: Judgement, clauses: Sequence[int], source: str
) -> list[Mark]:
    """The runs of words that the judge blames, narrowed where a replacement is known."""
    find = wrong_words if judgement.is_contradicted else unknown_words
    exact = [
        place_fault(_if_trusted(fault, lookup, clause), terms.part, source)
        for clause in clauses
        if (terms := lookup.statement.clauses[clause]).part.span is not None
        for fault in find(
            terms, [Opinion(lookup.matches[clause], lookup.index, judgement.is_contradicted)]
        )
    ]
    if judgement.words is None:
        return exact
    marks: list[Mark] = []
    for run in _blamed_runs(lookup.statement.places, judgement.words.tolist()):
        known = [each for each in exact if each.expected and _overlap(each.span, run)]
        marks += known or [mark(source, run)]
    return marks


def _if_trusted(fault: Fault, lookup: Lookup, clause: int) -> Fault:
    """No `expected` from a sentence that is only loosely alike, or from another row or record."""
    terms, focus = lookup.statement.clauses[clause], lookup.focuses[clause]
    if not any(value.span == fault.span for value in terms.values):
        return fault if focus.share >= _ALIKE else Fault(fault.span)
    index, first = lookup.index, focus.segments[0]
    names = {w.stem for w in keywords(lookup.statement.text) if w.is_name and index.has(w.stem)}
    names -= stems_of(" ".join(value.text for value in lookup.statement.whole.values))
    is_astray = index.segments[first].is_record and names and names.isdisjoint(index.stems[first])
    return Fault(fault.span) if is_astray else fault


def _blamed_runs(places: Sequence[Span | None], scores: Sequence[float]) -> list[Span]:
    placed = [(place, score) for place, score in zip(places, scores, strict=True) if place]
    least = _least_blamed([score for _, score in placed])
    runs: list[Span] = []
    previous = -np.inf
    for number, (place, score) in enumerate(placed):
        if score >= least:
            is_near = number - previous <= _LONGEST_GAP + 1
            runs.append((runs.pop()[0], place[1]) if is_near else place)
            previous = number
    return runs


def _least_blamed(scores: Sequence[float]) -> float:
    return min(_BLAMED, _OF_THE_WORST * max(scores, default=0))


def _overlap(first: Span, second: Span | None) -> bool:
    return second is not None and first[0] < second[1] and second[0] < first[1]
