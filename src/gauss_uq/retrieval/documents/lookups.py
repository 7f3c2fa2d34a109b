"""One statement of an answer, looked up in the documents."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from gauss_uq.method.arrays import Floats
from gauss_uq.retrieval.documents.index import DocumentIndex
from gauss_uq.retrieval.documents.passages import choose_segments, room_for
from gauss_uq.retrieval.matches import Match, match_alone
from gauss_uq.retrieval.passages import Pair, Vectors
from gauss_uq.retrieval.search_terms import SearchTerms, search_terms
from gauss_uq.retrieval.subjects import Sentence
from gauss_uq.text import Claim, Span
from gauss_uq.text.document_citations import without_document_citations
from gauss_uq.text.parts import Part, source_spans, split_parts
from gauss_uq.text.words import word_spans

_WORTH_READING = 0.3  # a rival's closeness


@dataclass(frozen=True)
class Statement:
    """What is read at once: a sentence, a JSON field, or one cell of a row.

    Attributes:
        fact: The position of the fact that it belongs to.
        clauses: Each is searched for apart, so that one sentence may draw on several passages.
        places: For each word of `text`, where it stands in the answer. None for a word that was
            added as context, and for every word of a fact that has no place there.
        own: For each word of `text`, whether the fact itself has it.
    """

    fact: int
    whole: SearchTerms
    clauses: Sequence[SearchTerms]
    places: Sequence[Span | None]
    own: Sequence[bool]

    @property
    def text(self) -> str:
        return self.whole.part.statement

    @property
    def to_embed(self) -> list[str]:
        return [terms.part.statement for terms in (self.whole, *self.clauses)]

    def by_clause(self, source: str) -> list["Statement"]:
        """Each clause as a statement of its own. `source` is the answer."""
        return [Statement(self.fact, c, [c], *_place_words(c.part, source)) for c in self.clauses]


@dataclass(frozen=True)
class Lookup:
    """What the documents have on a statement.

    Attributes:
        matches: One for each clause.
        fits: Shape (1 + clauses, segments): see `choose_segments`.
        chosen: The segments to read, the most telling first.
    """

    statement: Statement
    index: DocumentIndex
    matches: Sequence[Match]
    fits: Floats
    chosen: Sequence[int]

    @cached_property
    def pair(self) -> Pair:
        premise = self.index.passage(self.chosen, self.statement.whole.values)
        return Pair(premise, self.statement.text)


def statements_of(
    fact: int,
    claim: Claim,
    sentence: Sentence,
    source: str,
    *,
    is_alone: bool,
    given: frozenset[str],
    ids: Set[str],
) -> list[Statement]:
    """A fact's statements.

    Args:
        sentence: The fact with its subject.
        source: The answer, which claims no more if `is_alone`.
        given: The stems of the query.
        ids: The documents' ids, which the fact may cite.
    """

    def terms_of(part: Part) -> SearchTerms:
        statement = without_document_citations(part.statement, ids) or part.statement
        if sentence.pronoun and statement.startswith(sentence.text[: sentence.span[1]]):
            statement = replace(sentence, text=statement).naming(sentence.subject)
        terms = search_terms(replace(part, statement=statement), sentence, given, given)
        # A cited document's number is no value.
        values = tuple(value for value in terms.values if _is_read(value.text, part.text, ids))
        return replace(terms, values=values)

    wholes = split_parts(claim, claim.span, source, is_alone, by_clause=False)
    parts = split_parts(claim, claim.span, source, is_alone) if len(wholes) == 1 else []
    return [
        Statement(fact, terms, clauses or [terms], *_place_words(terms.part, source))
        for clauses in [list(map(terms_of, parts)) if len(parts) > 1 else []]
        for terms in map(terms_of, wholes)
    ]


def _is_read(value: str, text: str, ids: Set[str]) -> bool:
    return value in without_document_citations(text, ids)


def _place_words(part: Part, source: str) -> tuple[list[Span | None], list[bool]]:
    read, written = word_spans(part.statement), word_spans(part.text)
    spans = source_spans(part.text, written, source, part.span) if part.span else []
    places: list[Span | None] = [None] * len(read)
    own = [False] * len(read)
    # From the end, since context goes in front.
    matcher = SequenceMatcher(
        a=[part.statement[a:b].lower() for a, b in reversed(read)],
        b=[part.text[a:b].lower() for a, b in reversed(written)],
    )
    for first, second, size in matcher.get_matching_blocks():
        for step in range(1, size + 1):
            own[-first - step] = True
            places[-first - step] = spans[-second - step] if spans else None
    return places, own if any(own) else [True] * len(read)


def look_up(
    statement: Statement,
    index: DocumentIndex,
    cosines_with: Callable[[str], Vectors],
    room: int | None = None,
) -> Lookup:
    """Search an index that has segments.

    Args:
        cosines_with: Between one of the statement's texts and each segment.
        room: The most tokens of evidence. By default, what suits the local reader.
    """
    searched = [statement.whole, *statement.clauses]
    cosines = [cosines_with(terms.part.statement) for terms in searched]
    fits = np.stack(
        [index.fit(t.stems, t.context, own) for t, own in zip(searched, cosines, strict=True)]
    )
    matches = [
        match_alone(terms, index, own)
        for terms, own in zip(statement.clauses, cosines[1:], strict=True)
    ]
    checks = [check for match in matches for check in match.values]
    places = [check.agreeing for check in checks]
    places += [check.rival_excerpt for check in checks if check.closeness >= _WORTH_READING]
    needed = [place for place in places if place is not None]
    room = room or room_for(statement.text)
    chosen = choose_segments(index, fits, statement.whole.stems, needed, room)
    return Lookup(statement, index, matches, fits, chosen)
