"""A block's plain text, without its inline markup, and the place that each character came from."""

import html
import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

from markdown_it.token import Token

from gauss_uq.text.citations import find_citations
from gauss_uq.text.claims import Link, Span
from gauss_uq.text.markdown import Definitions, parse_inline

# Stands in the plain text for a break that is certain, such as <br>.
HARD_BREAK = "\u2029"

# After these words, "[1, 2]" is a value.
_TAKES_VALUE = re.compile(
    r"(?:\b(?:is|are|of|in|to|be|and|as|interval|range|list|array|vector|returns?|gives)|[=:]) \Z"
)
_ROW_END = re.compile(r"\s*+</tr>", re.IGNORECASE)
_TITLE_TAG = re.compile(r"h\d|b|strong|summary|dt")
_TARGET = re.compile(r"\s*+<?([^\s<>]++)")
_HREF = re.compile(r"\shref=[\"']?([^\s\"'<>]++)", re.IGNORECASE)
_OPERATOR = re.compile(r"(?<=[0-9])\*++[A-Za-z0-9]|(?<!\S)\*++(?!\S)")

_LONGEST_LABEL = 500


@dataclass(frozen=True)
class MarkerPair:
    """A pair of markers, such as those of emphasis or a link. An unpaired tag lacks one."""

    opener: Span | None
    closer: Span | None
    is_title: bool = False


@dataclass
class Inline:
    plain: str
    # `plain` with code, maths and addresses blanked out, so that no sentence ends inside them.
    masked: str
    starts: list[int]
    ends: list[int]
    pairs: list[MarkerPair]
    citations: list[Span]
    # The marks that start footnotes.
    notes: list[Span]
    # Each link, after the span of its label, in order.
    links: list[tuple[Span, Link]]
    _by_opener_end: dict[int, MarkerPair] = field(init=False)
    _by_closer_start: dict[int, MarkerPair] = field(init=False)
    _citation_ends: dict[int, int] = field(init=False)
    _note_starts: dict[int, int] = field(init=False)

    def __post_init__(self) -> None:
        self._by_opener_end = {pair.opener[1]: pair for pair in self.pairs if pair.opener}
        self._by_closer_start = {pair.closer[0]: pair for pair in self.pairs if pair.closer}
        self._citation_ends = dict(self.citations)
        self._note_starts = {end: start for start, end in self.notes}

    def source_span(self, first: int, last: int) -> Span:
        """The source of plain[first:last], with its citations and the markup that is its alone."""
        start, end = self.starts[first], self.ends[last - 1]
        floor = self.ends[first - 1] if first else -1
        ceiling = self.starts[last] if last < len(self.starts) else float("inf")
        while (pair := self._by_opener_end.get(start)) and pair.opener:
            if not pair.closer or pair.closer[1] > ceiling:
                break
            start = pair.opener[0]
        while True:
            pair = self._by_closer_start.get(end)
            if pair and pair.opener and pair.closer and pair.opener[0] >= floor:
                end = pair.closer[1]
            elif end in self._citation_ends:
                end = self._citation_ends[end]
            else:
                return self._note_starts.get(start, start), end

    def references(self, first: int, last: int) -> tuple[list[Link], list[Span]]:
        """The links and the citations of plain[first:last]."""
        start, end = self.source_span(first, last)
        low, high = (bisect_left(self.citations, (at, 0)) for at in (start, end))
        cited = self.citations[low:high]
        for left, right in find_citations(self.plain[first:last]):
            if self.masked[first + left] != "X":
                cited.append((self.starts[first + left], self.ends[first + right - 1]))
        cited.sort()
        low = bisect_left(self.links, start, key=lambda link: link[0][1])
        high = bisect_left(self.links, end, key=lambda link: link[0][0])
        links = []
        for (at, _), link in self.links[low:high]:
            before = bisect_left(cited, (at, 0))
            if not (before and at < cited[before - 1][1]):
                links.append(link)
        return links, cited

    def is_title(self, first: int, last: int) -> bool:
        """Whether plain[first:last] is all emphasised."""
        pair = self._by_opener_end.get(self.starts[first])
        return bool(
            pair and pair.is_title and pair.closer and pair.closer[0] >= self.ends[last - 1]
        )


def read_inline(source: str, offset: int, definitions: Definitions) -> Inline:
    """Strip the markup from `source`, which starts at `offset` in the answer."""
    builder = _InlineBuilder(source, offset)
    for token, (start, end) in parse_inline(source, definitions):
        builder.take(token, start, end)
    return builder.finish()


class _InlineBuilder:
    def __init__(self, source: str, offset: int) -> None:
        self._source = source
        self._offset = offset
        # What stands in the plain text for a span of the source, and whether it is masked.
        self._edits: list[tuple[int, int, str, bool]] = []
        self._pairs: list[MarkerPair] = []
        self._citations: list[Span] = []
        self._notes: list[Span] = []
        # The span of each link's label, its target, and the span of that.
        self._links: list[tuple[Span, str, Span]] = []
        self._open_markers: list[Span] = []
        self._open_tags: defaultdict[str, list[Span]] = defaultdict(list)

    def take(self, token: Token, start: int, end: int) -> None:
        written = self._source[start:end]
        match token.type:
            case "code_inline":
                self._keep_whole(start, end, written[len(token.markup) : -len(token.markup)])
            case "maths":
                width = 1 if written[0] == "$" and written[1] != "$" else 2
                self._keep_whole(start, end, written[width:-width])
            case "url":
                self._keep_whole(start, end, written.strip("<>"))
            case "text_special" if token.content != written:
                is_entity = token.info == "entity"
                self._replace(start, end, html.unescape(written) if is_entity else token.content)
            case "power":
                self._replace(start, end, "^" + written[len("<sup>") : -len("</sup>")])
            case "hardbreak":
                self._replace(start, end, HARD_BREAK)
            case "line_break":
                self._replace(start, end, "\n")
            case "hidden":
                self._replace(start, end, "")
            # Bold text's marker with no partner goes too, but not that of "2**8" or "a ** b".
            case "asterisks" if end - start > 1 and not _OPERATOR.match(self._source, start):
                self._replace(start, end, "")
            case "citation":
                self._take_citation(start, end)
            case "tag":
                self._take_tag(token, start, end)
            case _ if token.nesting > 0:
                self._open_markers.append((start, end))
            case _ if token.nesting < 0:
                self._take_pair(token, self._open_markers.pop(), (start, end))

    def finish(self) -> Inline:
        for openers in self._open_tags.values():
            self._pairs += [MarkerPair(self._placed(opener), None) for opener in openers]
        plain, masked = [], []
        starts: list[int] = []
        ends: list[int] = []
        position, base, size = 0, self._offset, len(self._source)
        for start, end, text, is_masked in [*sorted(self._edits), (size, size, "", False)]:
            between = self._source[position:start]
            plain += [between, text]
            masked += [between, "X" * len(text) if is_masked else text]
            starts += [*range(base + position, base + start), *[base + start] * len(text)]
            ends += [*range(base + position + 1, base + start + 1), *[base + end] * len(text)]
            position = end
        text = "".join(plain)
        links = []
        for label, target, span in sorted(self._links):
            first, last = (bisect_left(starts, at) for at in label)
            words = text[first : min(last, first + _LONGEST_LABEL)].split()
            links.append((label, Link(" ".join(words), target, span)))
        marks = self._pairs, self._citations, self._notes, links
        return Inline(text, "".join(masked), starts, ends, *marks)

    def _placed(self, span: Span) -> Span:
        return self._offset + span[0], self._offset + span[1]

    def _replace(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text, False))

    def _keep_whole(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text.strip(), True))

    def _take_pair(self, token: Token, opener: Span, closer: Span) -> None:
        """The markers of emphasis or of a link."""
        self._replace(*opener, "")
        self._replace(*closer, "")
        is_title = token.tag in ("em", "strong")
        self._pairs.append(MarkerPair(self._placed(opener), self._placed(closer), is_title))
        label = self._placed((opener[1], closer[0]))
        if defined := token.meta.get("definition"):
            self._links.append((label, defined.target, defined.span))
        elif token.markup.startswith("]("):
            self._add_link(label, _TARGET.match(self._source, closer[0] + 2, closer[1] - 1))

    def _add_link(self, label: Span, target: re.Match[str] | None) -> None:
        if target:
            self._links.append(
                (label, target[1].replace("&amp;", "&"), self._placed(target.span(1)))
            )

    def _take_citation(self, start: int, end: int) -> None:
        is_number = self._source[start] == "[" and self._source[start + 1] != "^"
        if is_number and (
            end - start == len(self._source)
            or _TAKES_VALUE.search(self._source[max(0, start - 12) : start])
        ):
            return
        if start == 0 or self._source[max(0, start - 9) : start].rstrip(" ").endswith("\n"):
            self._notes.append(self._placed((start, end + self._source.startswith(" ", end))))
        elif start > 1 and self._source[start - 1] == " " and self._source[start - 2] not in " \n":
            start -= 1
        self._replace(start, end, "")
        self._citations.append(self._placed((start, end)))

    def _take_tag(self, token: Token, start: int, end: int) -> None:
        name, closes = token.tag, token.content[1] == "/"
        stand_in = HARD_BREAK if token.block else ""
        if name in ("td", "th") and closes and not _ROW_END.match(self._source, end):
            stand_in = "; "
        self._replace(start, end, stand_in)
        openers = self._open_tags[name]
        if closes:
            if name == "a" and openers:
                label = self._placed((openers[-1][1], start))
                self._add_link(label, _HREF.search(self._source, *openers[-1]))
            opener = self._placed(openers.pop()) if openers else None
            is_title = bool(_TITLE_TAG.fullmatch(name))
            self._pairs.append(MarkerPair(opener, self._placed((start, end)), is_title))
        elif name not in ("br", "hr", "img"):
            openers.append((start, end))
