"""Verdicts on the parts of a fact, and the fact's own from them. A fact is as good as its worst."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import tee

import numpy as np
from scipy.special import softmax

from gauss_uq.method.aggregation import FLAG_THRESHOLD, cap_part_support, fact_uncertainty
from gauss_uq.method.arrays import Floats
from gauss_uq.models.head import (
    UNREAD,
    clashes_of,
    head_verdicts,
    is_overruled,
    overrule,
    pair_features,
)
from gauss_uq.models.local import NliJudge
from gauss_uq.models.local.reader import LogProbabilities
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.marks import mark, mark_differences, mark_parts
from gauss_uq.pipeline.retrieve import MatchedPart
from gauss_uq.retrieval.counterparts import Counterpart
from gauss_uq.retrieval.matches import Match
from gauss_uq.retrieval.passages import Pair
from gauss_uq.retrieval.representatives import Representatives, choose_representatives
from gauss_uq.run import Run
from gauss_uq.schema import Mark

_SUPPORTED, _CONTRADICTED, _SILENT = (1.0, 0.0), (0.0, 1.0), (0.0, 0.0)
_FLOOR = 1e-3  # so that one very sure reading doesn't outweigh the rest


@dataclass(frozen=True)
class Verdicts:
    """What R references say of one part or one fact.

    Attributes:
        probabilities: Of support and of contradiction, shape (R, 2).
        quotes: For each reference, an index into its `quotable`.
        marks: The words to blame, should it be flagged.
    """

    probabilities: Floats
    quotes: list[int]
    marks: list[Mark]


def read_parts(parts: Iterable[MatchedPart], reader: NliJudge, run: Run) -> Floats:
    """The reader's three probabilities for each match, alone and pooled: (parts, R, 2, 3)."""
    chosen: list[tuple[list[Match], Representatives]] = []

    def pairs() -> Iterator[Pair]:  # lazily, so that the reader starts on the first parts
        for part in parts:
            matches = [
                replace(m, pair=None, pooled=None) if is_overruled(m) else m for m in part.matches
            ]
            representatives = choose_representatives(matches)
            chosen.append((matches, representatives))
            yield from (m.pooled for m in matches if m.pooled and m.pooled != m.pair)
            yield from representatives.pairs

    with run.timed("judge"):
        readings = reader.read(pairs(), run)
    return np.stack([_blend(*each, readings) for each in chosen])


def _blend(
    matches: Sequence[Match], chosen: Representatives, readings: Mapping[Pair, LogProbabilities]
) -> Floats:
    """Shape (R, 2, 3). A premise that wasn't read gets a weighted geometric mean of the others."""
    read = np.exp(np.reshape([readings[pair] for pair in chosen.pairs], (-1, 3)))
    blended = np.full((len(matches), 2, 3), UNREAD)
    for row, match, weights in zip(blended, matches, chosen.weights, strict=True):
        if match.pair in chosen.pairs:
            row[:] = read[chosen.pairs.index(match.pair)]
        elif match.pair:
            row[:] = softmax(weights @ np.log(read + _FLOOR))
        if match.pooled and match.pooled != match.pair:
            row[1] = np.exp(readings[match.pooled])
    return blended


def judge_parts(parts: Iterable[MatchedPart], reader: NliJudge, run: Run) -> Floats:
    """The version 2 judge: the reader, the head and the exact checks. Shape (parts, R, 2)."""
    to_read, to_keep = tee(parts)
    by_part = read_parts(to_read, reader, run)
    readings = np.concatenate(by_part)
    matches = [match for part in to_keep for match in part.matches]
    verdicts = head_verdicts(pair_features(readings, matches))
    verdicts = overrule(verdicts, clashes_of(readings, matches))
    verdicts[[match.is_verbatim for match in matches]] = _SUPPORTED
    return verdicts.reshape(len(by_part), -1, 2)


def of_part(
    part: MatchedPart, probabilities: Floats, references: Sequence[Answer], source: str
) -> Verdicts:
    span = part.terms.part.span
    marks = mark_parts([part], probabilities, references, source)
    quotes = [
        reference.index.excerpts[match.excerpt_to_quote(against > support)].quote
        for match, reference, (support, against) in zip(
            part.matches, references, probabilities, strict=True
        )
    ]
    return Verdicts(probabilities, quotes, marks or ([mark(source, span)] if span else []))


def of_counterparts(counterparts: Sequence[Counterpart | None], source: str) -> Verdicts:
    """The verdicts on a line of code or on a link's target."""
    probabilities = [
        _SILENT if each is None else _CONTRADICTED if each.differences else _SUPPORTED
        for each in counterparts
    ]
    quotes = [0 if each is None else each.quote for each in counterparts]
    return Verdicts(np.array(probabilities), quotes, mark_differences(counterparts, source))


def of_fact(parts: Sequence[Verdicts]) -> Verdicts:
    """The weakest part's verdicts, with the marks of every part that is over the line."""
    if len(parts) == 1:
        return parts[0]
    alone = np.stack([part.probabilities for part in parts])
    together = cap_part_support(alone)
    weakest = int(fact_uncertainty(together).argmax())
    scores = fact_uncertainty(alone)
    blamed = [p for p, score in zip(parts, scores, strict=True) if score > FLAG_THRESHOLD]
    marks = [each for part in blamed or [parts[int(scores.argmax())]] for each in part.marks]
    return Verdicts(together[weakest], parts[weakest].quotes, marks)
