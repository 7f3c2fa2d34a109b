"""Labelled rows as the document head sees them: each statement's features, states and labels."""

from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from document_rows import Row, Span

from gauss_uq.cache import Cache
from gauss_uq.models.document_features import features_of
from gauss_uq.models.local.word_reader import Projection
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.documents import Corpus
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.run import Run
from gauss_uq.schema import ScoreRequest
from gauss_uq.text import parse_answer
from gauss_uq.text.document_citations import is_only_citation
from gauss_uq.text.pointers import is_pointer, is_purpose
from gauss_uq.text.words import word_spans

UNKNOWN = -1  # a label


@dataclass
class Example:
    """One statement. `states` has a row for the whole pair, and then one for each word."""

    words: np.ndarray
    whole: np.ndarray
    states: np.ndarray
    word_labels: np.ndarray
    label: int
    is_contradicted: int


@dataclass
class Answer:
    source: str
    row: Row
    examples: list[Example]


def look_up_row(row: Row, models: Models, cache: Cache) -> list[Lookup]:
    request = ScoreRequest(**row.request)
    corpus = Corpus(request.document_objects, models, Run(cache=cache))
    claims = parse_answer(request.response, request.question).claims
    facts = [
        claim
        for claim in claims
        if not (is_pointer(claim) or is_purpose(claim) or is_only_citation(claim.text, set()))
    ]
    statements = corpus.statements(facts, request.response, request.question)
    return list(filter(None, map(corpus.look_up, statements)))


def read_answer(
    source: str, row: Row, lookups: list[Lookup], models: Models, states: Cache
) -> Answer:
    pairs = [lookup.pair for lookup in lookups]
    readings = models.reader(2).read_words(pairs, Projection("whole", None), Run(cache=states))
    close = models.reader(2).read((p for x in lookups for p in x.close_pairs), Run(cache=states))
    examples = []
    for lookup in lookups:
        reading = readings[lookup.pair]
        words, whole = features_of(lookup, reading, close)
        half = reading.states.astype(np.float16)
        examples.append(Example(words, whole, half, *_labels(row, lookup)))
    return Answer(source, row, examples)


def _labels(row: Row, lookup: Lookup) -> tuple[np.ndarray, int, int]:
    statement = lookup.statement
    suspect = row.wrong if row.is_placed or not (row.wrong and row.original) else _edits(row)
    found = [span for span in suspect if _overlap(span, statement.whole.part.span)]
    at_fault = 1 if row.is_placed else UNKNOWN
    words = [
        UNKNOWN if place is None else at_fault * any(_overlap(span, place) for span in found)
        for place in statement.places
    ]
    kinds = {row.contradicted.get(span, UNKNOWN) for span in found}
    return np.array(words), at_fault * bool(found), int(max(kinds, default=UNKNOWN))


def _edits(row: Row) -> list[Span]:
    """The words around each change. One of them is wrong, and the rest may be paraphrases."""
    texts = row.original, row.request["response"]
    spans = word_spans(texts[1])
    matcher = SequenceMatcher(None, *([t[a:b] for a, b in word_spans(t)] for t in texts))
    return [
        (spans[max(first - 1, 0)][0], spans[min(last, len(spans) - 1)][1])
        for change, _, _, first, last in matcher.get_opcodes()
        if change != "equal"
    ] or row.wrong


def _overlap(first: Span, second: Span | None) -> bool:
    return second is not None and first[0] < second[1] and second[0] < first[1]
