"""Markdown blocks, with their offsets."""

import re
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from markdown_it.token import Token

from gauss_uq.text.claims import Span
from gauss_uq.text.fences import BadFence, find_bad_fences
from gauss_uq.text.json_tree import JsonNode, read_json
from gauss_uq.text.markdown import parse_blocks

_LINE = re.compile(r"([^\r\n]*+)(?:\r\n|\r|\n|\Z)")
_ODD_BLANK = re.compile(r"[^\S\r\n\t ]|[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b]")
_ODD_BULLET = re.compile(r"^([ \t>]*+)[•◦▪▫‣●○■□·–・➤►→](?=[ \t])", re.MULTILINE)
_NUMBER = re.compile(r"^[ \t>*+-]*+([0-9]{1,9}+)[.)](?=[ \t\r\n]|\Z)([ \t]*+\S)?", re.MULTILINE)
_WRAPPER = re.compile(r"\s*+(`{3,}+)(?:markdown|md)(?=[\r\n])")
_PREFIX = re.compile(r"[ \t>]*+")
_ITEM_PREFIX = re.compile(r"(?:[ \t>]|[-+*](?=[ \t])|[0-9]{1,3}[.)](?=[ \t]))*+")
_CODE_SIGN = re.compile(
    r"[;{}]\s?$|\w\(\)|\w\([^() ]{1,80}+\)|^[\w.\[\]]{1,80}+ ?[-+*:]?= ?\S"
    r"|^(?:def|class|import|from|return|for|if|while|const|let|var|SELECT|sudo|pip|npm|git|\$"
    r"|#include) "
)


class BlockKind(Enum):
    PROSE = auto()
    HEADING = auto()
    CODE = auto()
    JSON = auto()
    RULE = auto()
    TABLE_HEAD = auto()
    TABLE_ROW = auto()


@dataclass(eq=False)
class Item:
    """A list item, by the line that holds its marker."""

    line: int


@dataclass(eq=False)
class Block:
    kind: BlockKind
    lines: range
    # One span for each line of text, without the markers of quotes and lists.
    content: list[Span]
    items: tuple[Item, ...]
    level: int = 0
    # What a fence names, in lower case.
    language: str = ""
    # For code, the span of each line that is neither blank nor a fence, by the line's number.
    code: dict[int, Span] = field(default_factory=dict)
    tree: JsonNode | None = None

    @property
    def span(self) -> Span:
        return self.content[0][0], self.content[-1][1]

    def source(self, text: str) -> str:
        """The block's part of the text, with blanks for the markers that start its lines."""
        return _joined(text, self.content)


def _joined(text: str, lines: list[Span]) -> str:
    parts = []
    position = lines[0][0]
    for start, end in lines:
        if start > position:
            parts.append("\n".ljust(start - position))
        parts.append(text[start:end])
        position = end
    return "".join(parts)


def _read_data(text: str, lines: list[Span]) -> JsonNode | None:
    """The tree of lines that are JSON. A bare "[1, 2]" is a short answer or a citation."""
    source = _joined(text, lines) if lines else ""
    return read_json(source, lines[0][0]) if '"' in source else None


@dataclass
class Layout:
    # Each line's span, with its line ending.
    lines: list[Span] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)


def read_layout(text: str) -> Layout:
    masked = _mask(text)
    builder = _LayoutBuilder(text, masked)
    whole = len(masked) - len(masked.lstrip()), len(masked.rstrip())
    if tree := _read_data(text, [whole]):
        builder.layout.blocks.append(
            Block(BlockKind.JSON, range(len(builder.rows)), [whole], (), tree=tree)
        )
        return builder.layout
    for token in parse_blocks(builder.without_bad_fences()):
        builder.take(token)
    builder.recover(len(builder.rows))
    return builder.layout


def _mask(text: str) -> str:
    """A text of the same length that CommonMark reads as its writer meant it."""
    masked = _ODD_BULLET.sub(r"\1-", _ODD_BLANK.sub(" ", text))
    wrapper = _WRAPPER.match(masked)
    if wrapper:
        close = masked.rfind(wrapper[1], wrapper.end())
        if close > 0:
            masked = masked[:close] + " " * len(wrapper[1]) + masked[close + len(wrapper[1]) :]
        opening = wrapper.end() - wrapper.start(1)
        masked = masked[: wrapper.start(1)] + " " * opening + masked[wrapper.end() :]
    # "1912." is an answer, not an empty list item.
    numbers = {int(found[1]) for found in _NUMBER.finditer(masked)}

    def unless_marker(found: re.Match[str]) -> str:
        number = int(found[1])
        is_lone_answer = number != 1 and len(numbers) == 1 and found.start() == 0
        counts = number - 1 in numbers or number + 1 in numbers
        if number < 1000 and (counts or (found[2] and not is_lone_answer)):
            return found[0]
        stop = found.end(1) - found.start()
        return f"{found[0][:stop]},{found[0][stop + 1 :]}"

    return _NUMBER.sub(unless_marker, masked)


class _LayoutBuilder:
    def __init__(self, text: str, masked: str) -> None:
        self._text = text
        found = [line for line in _LINE.finditer(masked) if line[0]]
        self.rows = [line[1] for line in found]
        self.layout = Layout(lines=[line.span() for line in found])
        self._items: list[Item] = []
        self._opening = Token("", "", 0)
        self._in_head = False
        self._read_to = 0
        self._endings = [line[0][len(line[1]) :] for line in found]
        self._bad_fences: deque[BadFence] = deque()

    def without_bad_fences(self) -> str:
        """The text to parse, with blanks for the fences that the parser would misread."""
        self._bad_fences.extend(find_bad_fences(self.rows))
        for fence in self._bad_fences:
            for line in fence.lines:
                self.rows[line] = " " * len(self.rows[line])
            for line, (start, end) in fence.shared:
                self.rows[line] = self.rows[line][:start].ljust(end) + self.rows[line][end:]
        return "".join(map(str.__add__, self.rows, self._endings))

    def take(self, token: Token) -> None:
        lines = range(*token.map) if token.map else range(0)
        match token.type:
            case "list_item_open":
                self._items.append(Item(lines.start))
            case "list_item_close":
                self._items.pop()
            case "thead_open" | "thead_close":
                self._in_head = token.nesting > 0
            case "tr_open":
                self._take_row(lines.start)
            case "fence" | "hr":
                start = self.layout.lines[lines.start][0]
                start += self.rows[lines.start].find(token.markup[0])
                content = [(start, self._rest(lines[-1], _PREFIX)[1])]
                block = self._add(
                    BlockKind.CODE if token.type == "fence" else BlockKind.RULE, lines, content
                )
                if block.kind is BlockKind.CODE:
                    block.language = "".join(token.info.lower().split()[:1])
                    self._take_code(block, self._find_rows(lines[1:], token.content))
            case "inline" if self._opening.type in ("paragraph_open", "heading_open"):
                self._take_text(token.content)
        self._opening = token

    def recover(self, until: int) -> None:
        """Keep the lines that the parser skips when lists or quotes are nested too deeply."""
        for line in range(self._read_to, until):
            if self._bad_fences and self._bad_fences[0].lines.start <= line:
                self._take_bad_fence(self._bad_fences.popleft())
            start, end = self._rest(line, _ITEM_PREFIX)
            rest = self.rows[line][start - self.layout.lines[line][0] :]
            if any(map(str.isalpha, rest)):
                self.layout.blocks.append(
                    Block(BlockKind.PROSE, range(line, line + 1), [(start, end)], ())
                )

    def _take_bad_fence(self, fence: BadFence) -> None:
        lines = self.layout.lines
        rows = {}
        for line, row in fence.code.items():
            if code := row.strip():
                start = lines[line][0] + row.find(code)
                rows[line] = start, start + len(code)
        span = lines[fence.lines[0]][0], lines[fence.lines[-1]][0] + len(self.rows[fence.lines[-1]])
        self.layout.blocks.append(Block(BlockKind.CODE, fence.lines, [span], (), 0, fence.language))
        self._take_code(self.layout.blocks[-1], rows)

    def _add(self, kind: BlockKind, lines: range, content: list[Span], level: int = 0) -> Block:
        self.recover(lines.start)
        self._read_to = lines.stop
        self.layout.blocks.append(Block(kind, lines, content, tuple(self._items), level))
        return self.layout.blocks[-1]

    def _find_rows(self, lines: range, text: str) -> dict[int, Span]:
        """Where the parser's lines of text stand, without the markers and blanks around them."""
        spans = {}
        for line, row in zip(lines, map(str.strip, text.split("\n")), strict=False):
            if row:
                start = self.layout.lines[line][0] + self.rows[line].rfind(row)
                spans[line] = start, start + len(row)
        return spans

    def _take_code(self, block: Block, rows: dict[int, Span]) -> None:
        if block.language in ("", "json"):
            block.tree = _read_data(self._text, list(rows.values()))
        if block.tree:
            block.kind = BlockKind.JSON
        else:
            block.code = rows

    def _rest(self, line: int, prefix: re.Pattern[str]) -> Span:
        row, start = self.rows[line].rstrip(), self.layout.lines[line][0]
        skipped = prefix.match(row)
        return start + (skipped.end() if skipped else 0), start + len(row)

    def _take_row(self, line: int) -> None:
        if self._in_head:
            self._add(BlockKind.TABLE_HEAD, range(line, line + 2), [self._rest(line, _ITEM_PREFIX)])
        else:
            kind = BlockKind.TABLE_ROW if "|" in self.rows[line] else BlockKind.PROSE
            self._add(kind, range(line, line + 1), [self._rest(line, _PREFIX)])

    def _take_text(self, text: str) -> None:
        opening = self._opening
        if not text or not opening.map:
            return
        lines = range(*opening.map)
        rows = [row.strip() for row in text.split("\n")]
        found = self._find_rows(lines, text)
        content = list(found.values())
        # Text above a rule is a heading to CommonMark, however long it is.
        if opening.type == "heading_open" and len(rows) == 1:
            self._add(BlockKind.HEADING, lines, content, int(opening.tag[1]))
        elif self._is_code(lines, rows):
            self._take_code(self._add(BlockKind.CODE, lines, content), found)
        else:
            self._take_prose(lines, content)

    def _take_prose(self, lines: range, content: list[Span]) -> None:
        """A paragraph, which may end in JSON that has no fence."""
        at = next((at for at, (start, _) in enumerate(content) if self._text[start] in "{["), 0)
        tree = _read_data(self._text, content[at:])
        if at or not tree:
            self._add(
                BlockKind.PROSE, lines[:at] if tree else lines, content[:at] if tree else content
            )
        if tree:
            self._add(BlockKind.JSON, lines[at:], content[at:]).tree = tree

    def _is_code(self, lines: range, rows: list[str]) -> bool:
        if self._items or not self.rows[lines.start].startswith(("    ", "\t")):
            return False
        if any(row.endswith(".") for row in rows):
            return False
        return 2 * sum(bool(_CODE_SIGN.search(row)) for row in rows) >= len(rows)
