"""Inline markup: a block's plain text, and the place that each character came from.

markdown-it gives no offsets inside a block, so this is one linear scan of our own.
"""

import html
import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from gauss_uq.text.citations import find_citations
from gauss_uq.text.claims import Link
from gauss_uq.text.thinking import Span

# Stands in the plain text for a break that is certain, such as <br>.
HARD_BREAK = "\u2029"

_BLOCK_TAGS = "p|div|br|hr|li|ul|ol|dl|dt|dd|h[1-6]|table|thead|tbody|tr|blockquote|details|summary"
_INLINE_TAGS = (
    "a|b|i|u|s|em|strong|span|font|mark|small|big|sub|sup|code|kbd|cite|abbr|del|ins|img|center"
    "|td|th|html|body|section|article|answer|response|output|final_answer|result"
)
_ATTRIBUTES = r"(?:\s[\w-]{1,30}+=[^<>]{0,500}+|\s?/?)"
HTML_TAG = rf"</?(?:{_BLOCK_TAGS}|{_INLINE_TAGS}){_ATTRIBUTES}>"
_NUMBERS = r"[1-9]\d{0,2}+(?:[,;–-] ?\d{1,3}+){0,20}+"
_ADDRESS = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_TOKEN = re.compile(
    r"(?P<maths>\$\$[^$]{1,2000}+\$\$|\\\((?:[^\\]|\\[^()]){1,500}+\\\)"
    r"|\\\[(?:[^\\]|\\[^\[\]]){1,2000}+\\\]|(?<![\w$])\$(?=\S)[^$\n]{1,200}+(?<=[^\s\\])\$(?!\w))"
    r"|(?P<escape>\\[!-/:-@\[-`{-~\n])"
    r"|(?P<code>`++)"
    r"|(?P<hidden><\|\w{1,30}+\|>|<!--(?:[^<>]|(?<!--)>){0,2000}+>"
    r"|<(?P<raw>pre|script|style)\b(?:[^<]|<(?!/?(?:pre|script|style)\b))*+</(?P=raw)>)"
    rf"|(?P<citation>\[\[?{_NUMBERS}\]\]?(?:{_ADDRESS})?|\[\^[\w-]{{1,30}}+\]:?"
    r"|【[^【】]{0,40}†[^【】]{0,100}+】|【\d{1,3}】|\ue200[^\ue200\ue201]{0,200}+\ue201"
    r"|:contentReference\[oaicite:\d{1,3}+\]\{index=\d{1,3}+\}"
    r"|\[(?:citation needed|cite_start|(?:source|doc|ref|cite|citation|web):? ?[\d, ]{1,20}+)\]"
    rf"|\(\[(?:[\w-]{{1,40}}+(?:\.[a-z]{{2,20}}+){{1,3}}+|source|wikipedia)\]{_ADDRESS}\)"
    rf"|<sup>\[{_NUMBERS}\]</sup>|(?<=[.,])<sup>{_NUMBERS}</sup>|(?<=[^\d]\.)[¹²³⁴-⁹⁰]++)"
    r"|(?P<power><sup>[-\w]{1,20}+</sup>)"
    rf"|(?P<image>!\[[^\[\]]{{0,300}}+\]{_ADDRESS})"
    r"|(?P<url><https?://[^\s<>]++>|https?://[^\s<>\[\]()*]++)"
    rf"|(?P<tag></?(?P<name>(?P<block>{_BLOCK_TAGS})|{_INLINE_TAGS})"
    rf"{_ATTRIBUTES}>)"
    rf"|(?P<link_start>\[)|(?P<link_end>\](?:{_ADDRESS}|\[[a-z][\w -]{{1,30}}+\])?)"
    r"|(?P<emphasis>\*++|_++|~~++)"
    r"|(?P<entity>&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,10});)"
    r"|(?P<line_break>[\x0b\x0c\x1c-\x1e\x85\u2028])"
    r"|(?P<control>[\x00-\x08\x0e-\x1b\x1f\x7f-\x9f\u200b\u2060\ufeff\xad]++)",
    re.IGNORECASE,
)
_MAY_START_TOKEN = re.compile(
    r"[$\\`<\[\](!*_~&【\ue200¹²³⁴-⁹⁰\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
    r"|[\xad\u200b\u2028\u2060\ufeff]|http|:contentReference"
)
_BACKTICKS = re.compile(r"`++")
# After these words, "[1, 2]" is a value.
_TAKES_VALUE = re.compile(
    r"(?:\b(?:is|are|of|in|to|be|and|as|interval|range|list|array|vector|returns?|gives)|[=:]) \Z"
)
_ROW_END = re.compile(r"\s*+</tr>", re.IGNORECASE)
_TITLE_TAG = re.compile(r"h\d|b|strong|summary|dt")
_TARGET = re.compile(r"\s*+<?([^\s<>]++)")
_HREF = re.compile(r"\shref=[\"']?([^\s\"'<>]++)", re.IGNORECASE)
_REFERENCE = re.compile(r"\[([^\[\]\n]{0,100}+)\]")
_DEFINITION = re.compile(
    r"^ {0,3}\[(?!\^)([^\[\]\n]{1,100}+)\]:[ \t]*+<?((?:\w{2,10}:|www\.|[./#])[^\s<>]++)>?"
    r"(?:[ \t]++[\"'(][^\n]{0,200}[\"')])?[ \t\r]*+$",
    re.MULTILINE,
)

_LONGEST_LABEL = 500

# The targets of reference links, by their names in lower case.
Definitions = Mapping[str, Link]


@dataclass(frozen=True)
class Wrap:
    """A pair of markers, such as those of emphasis or a link. An unpaired tag lacks one."""

    opener: Span | None
    closer: Span | None
    is_title: bool = False


@dataclass
class Inline:
    plain: str
    # `plain` with code, maths and addresses blanked out, so that no sentence ends inside them.
    shielded: str
    starts: list[int]
    ends: list[int]
    wraps: list[Wrap]
    citations: list[Span]
    # The marks that start footnotes.
    notes: list[Span]
    # Each link, after the span of its label, in order.
    links: list[tuple[Span, Link]]
    _by_opener_end: dict[int, Wrap] = field(init=False)
    _by_closer_start: dict[int, Wrap] = field(init=False)
    _citation_ends: dict[int, int] = field(init=False)
    _note_starts: dict[int, int] = field(init=False)

    def __post_init__(self) -> None:
        self._by_opener_end = {wrap.opener[1]: wrap for wrap in self.wraps if wrap.opener}
        self._by_closer_start = {wrap.closer[0]: wrap for wrap in self.wraps if wrap.closer}
        self._citation_ends = dict(self.citations)
        self._note_starts = {end: start for start, end in self.notes}

    def source_span(self, first: int, last: int) -> Span:
        """The source of plain[first:last], with its citations and the markup that is its alone."""
        start, end = self.starts[first], self.ends[last - 1]
        floor = self.ends[first - 1] if first else -1
        ceiling = self.starts[last] if last < len(self.starts) else float("inf")
        while (wrap := self._by_opener_end.get(start)) and wrap.opener:
            if not wrap.closer or wrap.closer[1] > ceiling:
                break
            start = wrap.opener[0]
        while True:
            wrap = self._by_closer_start.get(end)
            if wrap and wrap.opener and wrap.closer and wrap.opener[0] >= floor:
                end = wrap.closer[1]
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
            if self.shielded[first + left] != "X":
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
        wrap = self._by_opener_end.get(self.starts[first])
        return bool(
            wrap and wrap.is_title and wrap.closer and wrap.closer[0] >= self.ends[last - 1]
        )


def find_definitions(text: str) -> dict[str, Link]:
    """The lines such as "[docs]: https://example.org" that reference links point to."""
    found = _DEFINITION.finditer(text)
    return {line[1].lower(): Link(line[1], line[2], line.span(2)) for line in found}


def read_inline(source: str, offset: int, definitions: Definitions) -> Inline:
    """Strip the markup from `source`, which starts at `offset` in the answer."""
    scanner = _Scanner(source, offset, definitions)
    position = 0
    while candidate := _MAY_START_TOKEN.search(source, position):
        token = _TOKEN.match(source, candidate.start())
        position = scanner.take(token) if token else candidate.end()
    return scanner.finish()


class _Scanner:
    def __init__(self, source: str, offset: int, definitions: Definitions) -> None:
        self._source = source
        self._definitions = definitions
        # The span of each link's label, its target, and the span of that.
        self._links: list[tuple[Span, str, Span]] = []
        self._offset = offset
        # What stands in the plain text for a span of the source, and whether it is shielded.
        self._edits: list[tuple[int, int, str, bool]] = []
        self._wraps: list[Wrap] = []
        self._citations: list[Span] = []
        self._notes: list[Span] = []
        self._open: defaultdict[str, list[Span]] = defaultdict(list)
        self._backticks: defaultdict[int, deque[int]] = defaultdict(deque)
        for run in _BACKTICKS.finditer(source):
            self._backticks[len(run[0])].append(run.start())

    def take(self, token: re.Match[str]) -> int:
        """Handle one token, and return where the scan goes on."""
        start, end = token.span()
        match token.lastgroup:
            case "code":
                return self._take_code(start, end)
            case "maths":
                width = 1 if token[0][0] == "$" and token[0][1] != "$" else 2
                self._keep_whole(start, end, token[0][width:-width])
            case "url":
                address = token[0].strip("<>") if token[0][0] == "<" else token[0].rstrip(".,;:!?")
                end = end if token[0][0] == "<" else start + len(address)
                self._keep_whole(start, end, address)
            case "escape":
                self._replace(start, end, token[0][1].replace("\n", HARD_BREAK))
            case "entity":
                self._replace(start, end, html.unescape(token[0]))
            case "power":
                self._replace(start, end, "^" + token[0][len("<sup>") : -len("</sup>")])
            case "line_break":
                self._replace(start, end, "\n")
            case "citation":
                self._take_citation(start, end)
            case "tag":
                self._take_tag(token)
            case "link_start":
                self._open["["].append((start, end))
            case "link_end":
                return self._take_link(start, end)
            case "emphasis":
                self._take_emphasis(start, end)
            case _:
                self._replace(start, end, "")
        return end

    def finish(self) -> Inline:
        for key, openers in self._open.items():
            for start, end in openers:
                if key.startswith("<"):
                    self._wraps.append(Wrap(self._placed((start, end)), None))
                elif key == "*" and end - start > 1:
                    self._replace(start, end, "")
        plain, shielded = [], []
        starts: list[int] = []
        ends: list[int] = []
        position, base, size = 0, self._offset, len(self._source)
        for start, end, text, shield in [*sorted(self._edits), (size, size, "", False)]:
            between = self._source[position:start]
            plain += [between, text]
            shielded += [between, "X" * len(text) if shield else text]
            starts += [*range(base + position, base + start), *[base + start] * len(text)]
            ends += [*range(base + position + 1, base + start + 1), *[base + end] * len(text)]
            position = end
        text = "".join(plain)
        links = []
        for label, target, span in sorted(self._links):
            first, last = (bisect_left(starts, at) for at in label)
            words = text[first : min(last, first + _LONGEST_LABEL)].split()
            links.append((label, Link(" ".join(words), target, span)))
        marks = self._wraps, self._citations, self._notes, links
        return Inline(text, "".join(shielded), starts, ends, *marks)

    def _placed(self, span: Span) -> Span:
        return self._offset + span[0], self._offset + span[1]

    def _replace(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text, False))

    def _keep_whole(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text.strip(), True))

    def _pair(self, opener: Span, closer: Span, *, is_title: bool) -> None:
        self._replace(*opener, "")
        self._replace(*closer, "")
        self._wraps.append(Wrap(self._placed(opener), self._placed(closer), is_title))

    def _take_link(self, start: int, end: int) -> int:
        if not self._open["["]:
            return end
        opener = self._open["["].pop()
        label = self._placed((opener[1], start))
        if self._source.startswith("(", start + 1, end):
            self._add_link(label, _TARGET.match(self._source, start + 2, end - 1))
        elif not self._source.startswith(":", start + 1):
            named = _REFERENCE.match(self._source, start + 1)
            name = (named and named[1]) or self._source[max(opener[1], start - 101) : start]
            if defined := self._definitions.get(name.lower()):
                self._links.append((label, defined.target, defined.span))
                self._pair(opener, (start, end := named.end() if named else end), is_title=False)
                return end
        # Straight after a word, two brackets are a formula or an index: "k[RX][Nu]".
        follows_word = self._source[max(opener[0] - 1, 0) : opener[0]].isalnum()
        if end - start > 1 and not (follows_word and self._source[start + 1] == "["):
            self._pair(opener, (start, end), is_title=False)
        return end

    def _add_link(self, label: Span, target: re.Match[str] | None) -> None:
        if target:
            self._links.append(
                (label, target[1].replace("&amp;", "&"), self._placed(target.span(1)))
            )

    def _take_code(self, start: int, end: int) -> int:
        later = self._backticks[end - start]
        while later and later[0] < end:
            later.popleft()
        if not later:
            return end
        close = later[0] + end - start
        self._keep_whole(start, close, self._source[end : later[0]])
        return close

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

    def _take_tag(self, token: re.Match[str]) -> None:
        name, closes = token["name"].lower(), token[0][1] == "/"
        stand_in = HARD_BREAK if token["block"] else ""
        if name in ("td", "th") and closes and not _ROW_END.match(self._source, token.end()):
            stand_in = "; "
        self._replace(*token.span(), stand_in)
        openers = self._open[f"<{name}"]
        if closes:
            if name == "a" and openers:
                label = self._placed((openers[-1][1], token.start()))
                self._add_link(label, _HREF.search(self._source, *openers[-1]))
            opener = self._placed(openers.pop()) if openers else None
            is_title = bool(_TITLE_TAG.fullmatch(name))
            self._wraps.append(Wrap(opener, self._placed(token.span()), is_title))
        elif name not in ("br", "hr", "img"):
            openers.append(token.span())

    def _take_emphasis(self, start: int, end: int) -> None:
        mark = self._source[start]
        before = self._source[start - 1] if start else " "
        after = self._source[end : end + 1] or " "
        openers = self._open[mark]
        same_width = bool(openers) and openers[-1][1] - openers[-1][0] == end - start
        in_word = (before + after).isalnum() and (before + after).isascii()
        if in_word and (mark == "_" or end - start == 1 or (before.isdigit() and not same_width)):
            return
        if not before.isspace() and (same_width or not after.isalnum()):
            while openers and start < end:
                first, last = openers.pop()
                width = min(last - first, end - start)
                self._pair((last - width, last), (start, start + width), is_title=mark != "~")
                if last - width > first:
                    openers.append((first, last - width))
                start += width
        if start < end and not after.isspace():
            openers.append((start, end))
        elif end - start > 1 and mark == "*" and not before.isspace():
            self._replace(start, end, "")
