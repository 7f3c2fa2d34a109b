"""Embed the facts and the references' sentences, so that each fact's evidence can be found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from gauss_uq.models.registry import Models
from gauss_uq.pipeline.answers import Answer
from gauss_uq.retrieval.index import wordings
from gauss_uq.retrieval.keywords import stems_of
from gauss_uq.retrieval.matches import Match, match_part
from gauss_uq.retrieval.passages import Passage, Vectors
from gauss_uq.retrieval.search_terms import SearchTerms, search_terms
from gauss_uq.retrieval.subjects import find_subjects
from gauss_uq.run import Run
from gauss_uq.text import Claim
from gauss_uq.text.parts import split_parts
from gauss_uq.text.values import find_values

# Each statement's unit vector.
Embeddings = Mapping[str, Vectors]


def embed(statements: Iterable[str], models: Models, run: Run) -> Embeddings:
    """Embed the statements in one batch, each once however often it comes."""
    distinct = list(dict.fromkeys(statements))
    if not distinct:
        return {}
    with run.stage("embed"):
        return dict(zip(distinct, models.embedder.embed(distinct, run), strict=True))


def vectors_of(statements: Sequence[str], embeddings: Embeddings) -> Vectors:
    """One row for each statement."""
    return np.stack([embeddings[statement] for statement in statements])


def to_passage(
    answer: Answer, statements: Sequence[str], embeddings: Embeddings, query: str | None
) -> Passage:
    """An answer's facts or sentences, as retrieval and the judges take them."""
    text = "\n".join(answer.sentences)
    return Passage(text, tuple(statements), vectors_of(statements, embeddings), query)


@dataclass(frozen=True)
class MatchedPart:
    """A clause, cell or field of a fact, and its match in each reference."""

    terms: SearchTerms
    matches: list[Match]


def match_facts(
    facts: Sequence[Claim],
    anchor: Answer,
    references: Sequence[Answer],
    query: str | None,
    models: Models,
    run: Run,
) -> Iterator[list[MatchedPart]]:
    """Split each fact into its parts, and find what each reference has on each part.

    The facts come one by one, so that the reader can start on the first.
    """
    with run.timed("retrieve"):
        given = frozenset(stems_of(query or ""))
        said = given | stems_of(" ".join(anchor.sentences))
        stated = cache(lambda: [v for claim in anchor.claims for v in find_values(claim.text)])
        parts = [
            [
                search_terms(part, sentence, given, said, stated)
                for part in split_parts(fact, fact.span, anchor.source.text, len(facts) == 1)
            ]
            for fact, sentence in zip(facts, find_subjects([f.text for f in facts]), strict=True)
        ]
        indexes = [reference.index for reference in references]
        repeats = [
            [index.repetition(wording, fact.titles) for index in indexes]
            for fact, wording in zip(facts, wordings(facts), strict=True)
        ]
    excerpts = [[excerpt.titled for excerpt in index.excerpts] for index in indexes]
    statements = [terms.part.statement for own in parts for terms in own]
    embeddings = embed(chain(statements, *excerpts), models, run)
    vectors = [vectors_of(texts, embeddings) for texts in excerpts]

    def match(terms: SearchTerms, repeated: list[int | None]) -> MatchedPart:
        run.check()
        cosines = [rows @ embeddings[terms.part.statement] for rows in vectors]
        return MatchedPart(terms, match_part(terms, indexes, cosines, repeated))

    for own, repeated in zip(parts, repeats, strict=True):
        with run.timed("retrieve"):
            matched = [match(terms, repeated) for terms in own]
        yield matched
