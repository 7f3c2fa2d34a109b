"""Takes pieces out of Markdown, or replaces them, and leaves it well formed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby

from gauss_uq.text.blocks import Block, BlockKind, Item
from gauss_uq.text.claims import Span
from gauss_uq.text.edits import Edit, merged, narrowed, without_last_line_break
from gauss_uq.text.inline import Inline
from gauss_uq.text.json_tree import deletions
from gauss_uq.text.markdown import interrupts_paragraph
from gauss_uq.text.outline import Outline
from gauss_uq.text.pieces import Piece
from gauss_uq.text.sentences import is_finished

_Edit = tuple[int, int, str]  # unlike an `Edit`, it may overlap another

_MARKUP = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)")
_BLOCK_START = re.compile(r"[0-9]{1,9}+(?=[.)](?:\s|$))|(?=#{1,6}+(?:\s|$)|[-+=]++(?:\s|$))")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_INDENT = re.compile(r"(?:[ \t]*+>)*+([ \t]*+)")
_LINE_BREAK = re.compile(r"[ \t]*+\\?(?:\r\n|\r|\n)[ \t>]*+|<br ?/?>\s*+", re.IGNORECASE)
_BLANK = " \t\r\n>"
_UNSPACED_STOPS = ("。", "！", "？")


def as_sentences(facts: Iterable[str]) -> str:
    """Facts as one line of Markdown that shows them literally."""
    return as_line(map(escaped, plain_sentences(facts)))


def plain_sentences(facts: Iterable[str]) -> list[str]:
    """Each distinct fact on one line, with its full stop."""
    texts = (" ".join(_CONTROL.sub(" ", fact).split()) for fact in dict.fromkeys(facts))
    return [text if is_finished(text) else text.rstrip(":") + "." for text in texts if text]


def escaped(text: str) -> str:
    """Plain text as inline Markdown."""
    return _MARKUP.sub(r"\\\g<0>", text)


def as_line(sentences: Iterable[str]) -> str:
    """Inline Markdown, joined into a line that starts no list or heading."""
    line = " ".join(sentences)
    at = _block_marker(line)
    return line if at is None else f"{line[:at]}\\{line[at:]}"


def _block_marker(text: str, start: int = 0) -> int | None:
    """Where a backslash must go if this text is to start a line, as in "1912\\."."""
    found = _BLOCK_START.match(text, start)
    return found.end() if found else None


def rewrite(text: str, outline: Outline, changes: dict[Piece, str]) -> list[Edit]:
    """The edits that put each changed piece's replacement in its place."""
    if not changes:
        return []
    edits: list[_Edit] = []
    gone: set[Block] = set()
    needed = {piece.parent for piece in outline.pieces if piece.cells and changes.get(piece) != ""}
    for block, group in groupby(outline.pieces, key=lambda piece: piece.block):
        pieces = list(group)
        if not any(piece in changes for piece in pieces):
            continue
        start, end = block.span
        if block in outline.inlines:
            own = list(_Paragraph(text, block, outline.inlines[block]).edits(pieces, changes))
        elif block.tree:
            dropped = {p.json_field.node for p in pieces if p.json_field and p in changes}
            cuts = deletions(block.tree, dropped)
            own = [(cut[0], cut[1], "") for cut in ([block.span] if cuts is None else cuts)]
        elif block.kind is BlockKind.CODE:
            own = _code_edits(outline.layout.lines, pieces, changes)
        elif changes[pieces[0]] or (block.kind is BlockKind.TABLE_HEAD and pieces[0] in needed):
            own = [(start, end, _replace_whole(pieces[0], changes[pieces[0]]))]
        else:
            own = [(start, end, "")]
        if own == [(start, end, "")]:
            gone.add(block)
        else:
            edits += own
    edits += _line_edits(text, outline, gone)
    joined = merged(edits)
    if not text.endswith(("\n", "\r")):
        joined = without_last_line_break(text, joined)
    return narrowed(text, joined)


def _code_edits(lines: list[Span], pieces: list[Piece], changes: dict[Piece, str]) -> list[_Edit]:
    """Delete the changed lines of one block of code, or the block if none would be left."""
    if all(piece in changes for piece in pieces):
        return [(*pieces[0].block.span, "")]
    edits = []
    for piece in filter(changes.__contains__, pieces):
        first = bisect_right(lines, piece.span[0], key=lambda line: line[1])
        last = bisect_left(lines, piece.span[1], key=lambda line: line[1])
        edits.append((lines[first][0], lines[last][1], ""))
    return edits


def _replace_whole(piece: Piece, replacement: str) -> str:
    if not piece.cells:
        return replacement
    return f"| {replacement} |" + " |" * (len(piece.cells) - 1)


class _Paragraph:
    def __init__(self, text: str, block: Block, inline: Inline) -> None:
        self._text = text
        self._block = block
        # Each marker of emphasis, a link or a tag, with its partner and whether it opens.
        self._markers: list[tuple[Span, Span | None, bool]] = sorted(
            (
                (own, partner, own is pair.opener)
                for pair in inline.pairs
                for own, partner in ((pair.opener, pair.closer), (pair.closer, pair.opener))
                if own
            ),
            key=lambda marker: marker[0],
        )
        self._starts = [marker[0][0] for marker in self._markers]

    def edits(self, pieces: list[Piece], changes: dict[Piece, str]) -> Iterator[_Edit]:
        """One edit for each run of changed pieces, from the piece before it to the one after."""
        for is_changed, group in groupby(range(len(pieces)), lambda at: pieces[at] in changes):
            if not is_changed:
                continue
            run = list(group)
            has_before, has_after = run[0] > 0, run[-1] + 1 < len(pieces)
            start = pieces[run[0] - 1].span[1] if has_before else self._block.span[0]
            end = pieces[run[-1] + 1].span[0] if has_after else self._block.span[1]
            closers, openers = self._loose_markers(start, end)
            middle, gap, is_started = "", "", has_before
            for index in run:
                gap = self._wider(gap, pieces, index)
                if changes[pieces[index]]:
                    middle += (gap if is_started else "") + changes[pieces[index]]
                    gap, is_started = "", True
            if has_after and is_started:
                middle += self._wider(gap, pieces, run[-1] + 1)
            if has_after and not openers and (not is_started or "\n" in middle):
                at = _block_marker(self._text, end)
                if at is not None:
                    yield at, at, "\\"
            yield start, end, closers + middle + openers

    def _loose_markers(self, start: int, end: int) -> tuple[str, str]:
        """The markers in a span whose partners lie outside it, and which must therefore stay."""
        closers = openers = ""
        inside = self._markers[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        for own, partner, opens in inside:
            if partner is None or not start <= partner[0] < end:
                if opens:
                    openers += self._text[own[0] : own[1]]
                else:
                    closers += self._text[own[0] : own[1]]
        return closers, openers

    def _wider(self, gap: str, pieces: list[Piece], index: int) -> str:
        """The gap before a piece, unless an earlier one that it absorbs breaks the line."""
        if index == 0 or _LINE_BREAK.fullmatch(gap):
            return gap
        between = self._text[pieces[index - 1].span[1] : pieces[index].span[0]]
        if found := _LINE_BREAK.search(between.lstrip(" \t") and between[-200:]):
            return found[0]
        return "" if pieces[index - 1].sentence.endswith(_UNSPACED_STOPS) and not between else " "


def _line_edits(text: str, outline: Outline, gone: set[Block]) -> Iterator[_Edit]:
    """Delete the lines of emptied blocks, and the blank lines and rules that they leave over."""
    lines, blocks = outline.layout.lines, outline.layout.blocks
    gone = gone | _stranded_rules(blocks, gone)
    deleted = {line for block in gone for line in block.lines}
    kept = {line: block for block in blocks if block not in gone for line in block.lines}
    blank = [not text[start:end].strip(_BLANK) for start, end in lines]
    for is_gap, group in groupby(range(len(lines)), lambda line: line in deleted or blank[line]):
        run = list(group)
        if not is_gap or deleted.isdisjoint(run):
            continue
        spare = [line for line in run if line not in deleted]
        is_inside = run[0] > 0 and run[-1] + 1 < len(lines)
        # The shortest blank line has the fewest ">", so it joins no quotes that were apart.
        keep = min(spare, key=lambda line: lines[line][1] - lines[line][0], default=None)
        for line in run:
            if not (is_inside and line == keep):
                yield *lines[line], ""
        before, after = kept.get(run[0] - 1), kept.get(run[-1] + 1)
        if before and after and not spare:
            row = text[slice(*lines[run[-1] + 1])]
            if _would_merge(before, after, row, deleted):
                start, last = lines[run[0]][0], text[slice(*lines[run[0] - 1])]
                quotes = min(_quote_marks(last), _quote_marks(row), key=len)
                yield start, start, quotes + last[len(last.rstrip("\r\n")) :]
    yield from _promote_orphans(text, outline, gone)


def _quote_marks(row: str) -> str:
    found = _INDENT.match(row)
    return row[: found.start(1)] if found else ""


def _would_merge(before: Block, after: Block, row: str, deleted: set[int]) -> bool:
    """Whether two blocks need a blank line between them once they are neighbours."""
    if after.kind is BlockKind.TABLE_ROW or interrupts_paragraph(row):
        return False
    if before.kind in (BlockKind.HEADING, BlockKind.RULE):
        return False
    depths = [sum(item.line not in deleted for item in block.items) for block in (before, after)]
    starts_item = bool(after.items) and after.items[-1].line == after.lines.start
    return not (starts_item and depths[0] >= depths[1])


def _stranded_rules(blocks: list[Block], gone: set[Block]) -> set[Block]:
    """Rules beside a section that has been emptied."""
    stranded: set[Block] = set()
    rule: Block | None = None
    has_lost = has_kept = False
    for block in blocks:
        if block.kind is BlockKind.RULE:
            if has_lost and not has_kept:
                stranded.add(block)
            else:
                rule = block
            has_lost = has_kept = False
        else:
            has_lost |= block in gone
            has_kept |= block not in gone
    if rule and has_lost and not has_kept:
        stranded.add(rule)
    return stranded


def _promote_orphans(text: str, outline: Outline, gone: set[Block]) -> Iterator[_Edit]:
    """What stood under a deleted list item moves out to that item's own indent."""
    lines = outline.layout.lines
    deleted = {line for block in gone for line in block.lines}
    shifts: dict[Item, int] = {}

    def indent(line: int) -> Span:
        found = _INDENT.match(text, *lines[line])
        return found.span(1) if found else (lines[line][0], lines[line][0])

    def width(line: int) -> int:
        return indent(line)[1] - lines[line][0]

    for block in outline.layout.blocks:
        if block in gone:
            continue
        shift = 0
        for depth, item in enumerate(block.items):
            if item.line in deleted:
                child = block.items[depth + 1].line if depth + 1 < len(block.items) else None
                first = block.lines.start if child is None else child
                shift += shifts.setdefault(item, max(0, width(first) - width(item.line)))
        for line in block.lines if shift else ():
            start, end = indent(line)
            yield max(start, end - shift), end, ""
