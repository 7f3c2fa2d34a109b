"""The words at fault in a statement that the documents don't bear out."""

from collections.abc import Sequence

import numpy as np

from gauss_uq.models.document_head import Judgement
from gauss_uq.pipeline.marks import mark, place_fault
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.faults import Opinion, unknown_words, wrong_words
from gauss_uq.schema import Mark
from gauss_uq.text import Span

# A word is blamed if it scores at least this share of the worst word's score.
_BLAMED = 0.5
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
    return [clause for clause in order if scores[clause] >= _BLAMED * max(scores)]


def mark_statement(
    lookup: Lookup, judgement: Judgement, clauses: Sequence[int], source: str
) -> list[Mark]:
    """The runs of words that the judge blames, narrowed where a replacement is known."""
    find = wrong_words if judgement.is_contradicted else unknown_words
    exact = [
        place_fault(fault, terms.part, source)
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


def _blamed_runs(places: Sequence[Span | None], scores: Sequence[float]) -> list[Span]:
    placed = [(place, score) for place, score in zip(places, scores, strict=True) if place]
    least = _BLAMED * max((score for _, score in placed), default=0)
    runs: list[Span] = []
    previous = -np.inf
    for number, (place, score) in enumerate(placed):
        if score >= least:
            is_near = number - previous <= _LONGEST_GAP + 1
            runs.append((runs.pop()[0], place[1]) if is_near else place)
            previous = number
    return runs


def _overlap(first: Span, second: Span | None) -> bool:
    return second is not None and first[0] < second[1] and second[0] < first[1]
