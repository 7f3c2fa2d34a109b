"""Thinking blocks, and offsets between a text and the part of it that a reader sees."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator

from gauss_uq.text.claims import Span

_TAG = re.compile(
    r"<(?P<slash>/)?(?:[\w.-]{1,40}+:)?"
    r"(?P<name>think(?:ing)?|thoughts?|reasoning|reflection|scratchpad|inner_monologue)"
    r"(?:_process)?"
    r"(?:\s[^<>]{0,200}+)?>"
    r"|(?:[\[◁]|<\|)(?P<bracket_slash>/)?think(?:ing)?(?:[\]▷]|\|>)"
    r"|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel\|>analysis|<\|channel>thought"
    # gpt-oss ends its thinking with "assistantfinal" where the server drops special tokens.
    r"|(?P<end><\|end_(?:of_thought|thinking)\|>|<\|channel\|>final<\|message\|>|<channel\|>"
    r"|assistantfinal|^\.\.\.done thinking\.)",
    re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(r"(?:^[ \t>]*+|(?<=>))(`{3,}+|~{3,}+)([^`\n]{0,200}+)$", re.MULTILINE)
_INLINE_CODE = re.compile(r"(?<!`)(`{1,2}+)[^`\n]{1,200}+\1(?!`)")
_BEFORE_MENTION = re.compile(r"(?:[^\W\d] |[\"'“‘(])\Z")
_AFTER_MENTION = re.compile(r" [a-z]|[\"'”’),.…]")
_NAMES_A_TAG = re.compile(r"\*{0,2} (?:is an? (?:\w{1,12} )?)?(?:tags?|elements?|tokens?)\b")
_ELLIPSIS = re.compile(r" ?(?:\.{3}|…) ?")
_BLANKS = re.compile(r"\s*+")


class VisibleText:
    """A text without its thinking."""

    def __init__(self, source: str) -> None:
        self._source_starts: list[int] = []
        self._starts: list[int] = []
        parts = []
        length = position = 0
        self.hidden = list(_thinking_spans(source))
        for start, end in [*self.hidden, (len(source), len(source))]:
            if start > position:
                self._source_starts.append(position)
                self._starts.append(length)
                parts.append(source[position:start])
                length += start - position
            position = end
        self.text = "".join(parts)

    def to_source(self, span: Span) -> Span:
        """Where a part of the visible text lies in the source."""
        first = bisect_right(self._starts, span[0]) - 1
        last = max(first, bisect_left(self._starts, span[1]) - 1)
        return (
            span[0] + self._source_starts[first] - self._starts[first],
            span[1] + self._source_starts[last] - self._starts[last],
        )

    def from_source(self, span: Span) -> Span:
        return self._position(span[0]), self._position(span[1])

    def _position(self, offset: int) -> int:
        part = bisect_right(self._source_starts, offset) - 1
        if part < 0:
            return 0
        end = self._starts[part + 1] if part + 1 < len(self._starts) else len(self.text)
        return min(end, self._starts[part] + offset - self._source_starts[part])


def strip_thinking(text: str) -> str:
    """The text without thinking blocks: closed, unclosed, or with only the closing tag."""
    return VisibleText(text).text


def _thinking_spans(text: str) -> Iterator[Span]:
    if not _TAG.search(text):
        return
    code = _CodeFinder(text)
    opening: re.Match[str] | None = None
    done, mentioned_to = 0, -1
    for tag in _TAG.finditer(text):
        if opening is None and (_is_mentioned(tag, mentioned_to) or code.holds(tag.start())):
            mentioned_to = tag.end()
            continue
        if not (tag["slash"] or tag["bracket_slash"] or tag["end"]):
            opening = opening or tag
            continue
        if opening and _kind(tag) != _kind(opening):
            continue
        blanks = _BLANKS.match(text, tag.end())
        end = blanks.end() if blanks else tag.end()
        # A stray tag that ends a text whose thinking is already closed hides nothing.
        is_stray = done > 0 and end == len(text)
        start = (opening or tag).start() if opening or is_stray else done
        at_line_start = start == done or text[start - 1] == "\n"
        done = end if at_line_start else tag.end()
        yield start, done
        opening = None
        code.resume(done)
    if opening:
        yield opening.start(), len(text)


def _kind(tag: re.Match[str]) -> str:
    """Equal for tags that close each other; models mix up "think" and "thinking"."""
    return (tag["name"] or "think")[:3].lower()


def _is_mentioned(tag: re.Match[str], mentioned_to: int) -> bool:
    """Whether a sentence talks about the tag: "it writes <think> first", "a <think>…</think>"."""
    if mentioned_to >= 0 and _ELLIPSIS.fullmatch(tag.string, mentioned_to, tag.start()):
        return True
    if _NAMES_A_TAG.match(tag.string, tag.end()):
        return True
    before = tag.string[max(0, tag.start() - 2) : tag.start()]
    return bool(_BEFORE_MENTION.search(before) and _AFTER_MENTION.match(tag.string, tag.end()))


class _CodeFinder:
    """Says whether positions, asked in rising order, lie in code.

    Thinking is removed before the Markdown is parsed, since it often leaves a fence open.
    """

    def __init__(self, text: str) -> None:
        self._fences = deque(_FENCE.finditer(text))
        self._inline = [found.span() for found in _INLINE_CODE.finditer(text)]
        self._open: str | None = None

    def resume(self, position: int) -> None:
        """Forget the fences inside the thinking block that ends here."""
        while self._fences and self._fences[0].start(1) < position:
            self._fences.popleft()
        self._open = None

    def holds(self, position: int) -> bool:
        while self._fences and self._fences[0].start(1) < position:
            marker, info = self._fences.popleft().groups()
            if self._open is None:
                self._open = marker
            elif marker.startswith(self._open) and not info.strip():
                self._open = None
        if self._open is not None and self._fences:
            return True
        before = bisect_right(self._inline, (position, position)) - 1
        return before >= 0 and position < self._inline[before][1]
