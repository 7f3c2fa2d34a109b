"""Put the faults that the evidence shows in a fact at their places in the response."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from gauss_uq.method.arrays import Floats
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.retrieve import MatchedPart
from gauss_uq.retrieval.counterparts import Counterpart
from gauss_uq.retrieval.faults import Fault, Opinion, is_agreement, unknown_words, wrong_words
from gauss_uq.schema import Mark
from gauss_uq.text import Span
from gauss_uq.text.parts import Part, source_spans

_CONTRADICTS = 0.25
_ADDRESS = re.compile(
    r"\A(?:https?://)?(?:www\.)?(?P<host>(?:[\w-]++\.)++[a-z]++)(?P<path>/\S*+)?\Z"
)


def mark(source: str, span: Span, expected: str | None = None) -> Mark:
    return Mark(span=span, text=source[slice(*span)], expected=expected)


def mark_parts(
    parts: Sequence[MatchedPart], verdicts: Floats, references: Sequence[Answer], source: str
) -> list[Mark]:
    """Marks for parts that share these verdicts, shape (R, 2). Empty if no word stands out."""
    for find in (wrong_words, unknown_words):
        marks = [
            place_fault(fault, part.terms.part, source)
            for part in parts
            if part.terms.part.span is not None
            for fault in find(part.terms, _opinions(part, verdicts, references))
        ]
        if marks:
            return marks
    return []


def mark_differences(counterparts: Sequence[Counterpart | None], source: str) -> list[Mark]:
    """The words of a command or link that most of the differing references have otherwise."""
    differing = [each.differences for each in counterparts if each and each.differences]
    votes = defaultdict(list)
    for span, expected in chain.from_iterable(differing):
        votes[span, expected and _ADDRESS.sub(_host_and_path, expected)].append(expected)
    return [
        mark(source, span, max(sorted(spellings, key=str), key=spellings.count))
        for (span, _), spellings in votes.items()
        if is_agreement(len(spellings), len(differing), len(counterparts))
    ]


def _host_and_path(address: re.Match[str]) -> str:
    """Equal for the spellings of one address."""
    return address["host"].lower() + (address["path"] or "").rstrip("/")


def _opinions(part: MatchedPart, verdicts: Floats, references: Sequence[Answer]) -> list[Opinion]:
    return [
        Opinion(match, reference.index, bool(contradiction >= _CONTRADICTS))
        for match, reference, (_, contradiction) in zip(
            part.matches, references, verdicts, strict=True
        )
    ]


def place_fault(fault: Fault, part: Part, source: str) -> Mark:
    assert part.span is not None
    [span] = source_spans(part.text, [fault.span], source, part.span)
    if span is None:  # a reworded fact may have the words in another order
        words = part.text[slice(*fault.span)]
        [span] = source_spans(words, [(0, len(words))], source, part.span)
    return mark(source, span, fault.expected) if span else mark(source, part.span)
