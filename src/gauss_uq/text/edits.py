"""Edits to a text: each replaces a span, which is empty for an insertion."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from gauss_uq.text.claims import Span
from gauss_uq.text.thinking import VisibleText


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def span(self) -> Span:
        return self.start, self.end


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits must be in order, and apart."""
    parts, position = [], 0
    for start, end, replacement in edits:
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]


def overlaps(first: Span, second: Span) -> bool:
    """An empty span overlaps one that it lies strictly inside."""
    return first[0] < second[1] and second[0] < first[1]


def merged(edits: Iterable[tuple[int, int, str]]) -> list[Edit]:
    """The edits in order, with those that overlap or touch joined."""
    joined: list[Edit] = []
    for start, end, text in sorted(edits):
        if joined and start <= joined[-1].end:
            last = joined.pop()
            start, end, text = last.start, max(end, last.end), last.text + text
        joined.append(Edit(start, end, text))
    return joined


def without_last_line_break(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """The edits, extended so that the edited text doesn't end in a line break."""
    earlier, start, tail = list(edits), len(text), ""
    while not tail:
        floor = earlier[-1].end if earlier else 0
        start = floor + len(text[floor:start].rstrip("\r\n"))
        if start > floor or not earlier:
            break
        start, _, tail = earlier.pop()
        tail = tail.rstrip("\r\n")
    return [*earlier, Edit(start, len(text), tail)]


def narrowed(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """The edits without the white space at their ends that they leave as it is."""
    found = []
    for start, end, new in edits:
        same = _shared_blanks(text[start:end][::-1], new[::-1])
        end, new = end - same, new[: len(new) - same]
        same = _shared_blanks(text[start:end], new)
        if text[start:end] != new:
            found.append(Edit(start + same, end, new[same:]))
    return found


def _shared_blanks(first: str, second: str) -> int:
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isspace(), pairs)))


def in_source(visible: VisibleText, edits: Iterable[Edit]) -> list[Edit]:
    """Edits to the visible text as edits to its source, with those that take the thinking out."""
    placed = [Edit(*visible.to_source(edit.span), edit.text) for edit in edits]
    thinking = [Edit(start, end, "") for start, end in visible.hidden if start < end]
    found: list[Edit] = []
    for edit in sorted(placed + thinking, key=lambda each: each.span):
        if not found or edit.start >= found[-1].end:  # else it is thinking inside an edit
            found.append(edit)
    return found
