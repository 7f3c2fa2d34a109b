"""Commands, lines of code and link targets, set against their counterparts in the references.

No model reads them. Answers may differ in code and still both be right, so one is checked only if
a reference has the same, or if the references agree on what stands in its place.
"""

import re
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass

from gauss_uq.retrieval.index import ReferenceIndex
from gauss_uq.retrieval.keywords import stems_of
from gauss_uq.retrieval.value_checks import agrees
from gauss_uq.text import Claim, CodeLine, Link, Span
from gauss_uq.text.parts import source_spans
from gauss_uq.text.values import Kind, Value, compare_commands, find_values
from gauss_uq.text.values.compare_names import similarity

_LINES_TRIED = 6
_LOOKALIKE = 0.7  # the similarity of two hosts
_SHARED_WORDS = 0.3  # of a fact's, for another link to be offered for the same thing


@dataclass(frozen=True)
class Counterpart:
    """`differences` has each span of the response that differs, and what stands there instead."""

    quote: int
    differences: tuple[tuple[Span, str | None], ...] = ()


@dataclass(frozen=True)
class Address:
    """A link's target or a bare URL, in the claim at `position`."""

    value: Value
    span: Span
    position: int
    stems: frozenset[str]


def is_checkable(counterparts: Sequence[Counterpart | None]) -> bool:
    found = [each.differences for each in counterparts if each is not None]
    agreement = max(Counter(found).values(), default=0)
    return () in found or agreement >= max(min(2, len(counterparts)), 1)


def code_counterpart(
    line: CodeLine, own_lines: Set[str], source: str, index: ReferenceIndex
) -> Counterpart | None:
    """The reference's line or sentence that is most like this line, if any is."""
    if line.text in index.quote_of:
        return Counterpart(index.quote_of[line.text])
    matches = []
    for excerpt in index.sharing(stems_of(line.text), _LINES_TRIED):
        found = index.excerpts[excerpt]
        match = compare_commands(line.text, found.text)
        # `crontab -e` is no rival for `crontab -l` in an answer that has both.
        is_taken = any(own != line.text and own in found.text for own in own_lines if " " in own)
        if match and not match.only_extra and not (match.differences and is_taken):
            matches.append((match, found.quote))
    if not matches:
        return None
    match, quote = max(matches, key=lambda each: (not each[0].differences, each[0].similarity))
    ranges = [difference.span for difference in match.differences]
    spans = source_spans(line.text, ranges, source, line.span)
    expected = [difference.expected for difference in match.differences]
    return Counterpart(quote, tuple(zip((s or line.span for s in spans), expected, strict=True)))


def addresses_of(claims: Sequence[Claim], source: str) -> list[Address]:
    addresses = []
    for position, claim in enumerate(claims):
        bare = [value for value in find_values(claim.text) if value.kind is Kind.URL]
        spans = source_spans(claim.text, [v.span for v in bare], source, claim.span or (0, 0))
        found = [(value, span) for value, span in zip(bare, spans, strict=True) if span]
        found += [(value, link.span) for link in claim.links if (value := _target(link))]
        stems = stems_of(claim.text).difference(*(stems_of(value.text) for value in bare))
        addresses += [Address(value, span, position, frozenset(stems)) for value, span in found]
    return addresses


def link_counterpart(
    address: Address, own: Sequence[Address], found: Sequence[Address]
) -> Counterpart | None:
    """The same address, or another that the reference gives for the same thing."""
    for other in found:
        if agrees(address.value, other.value):
            return Counterpart(other.position)
    rivals = [other for other in found if not any(agrees(a.value, other.value) for a in own)]
    rival = max(rivals, key=lambda other: len(other.stems & address.stems), default=None)
    if rival is None:
        return None
    is_only_link = len(own) == len(found) == 1
    is_lookalike = _is_lookalike(address.value, rival.value)
    is_same_topic = len(rival.stems & address.stems) >= _SHARED_WORDS * len(address.stems)
    if is_only_link or is_lookalike or is_same_topic:
        return Counterpart(rival.position, ((address.span, rival.value.text),))
    return None


def _target(link: Link) -> Value | None:
    values = find_values(link.target.removeprefix("mailto:"))
    return max(values, key=lambda value: len(value.text), default=None)


def _is_lookalike(claimed: Value, found: Value) -> bool:
    """True for another host with nearly the same name, which is no other page on the subject."""
    own, other = (re.sub(r"^\w+://|www\.|/.*", "", v.text.lower()) for v in (claimed, found))
    return own != other and similarity(own, other) >= _LOOKALIKE
