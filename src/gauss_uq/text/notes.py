"""The edits that put a note after each dropped fact, and leave Markdown and JSON well formed."""

import json
import re
from collections.abc import Sequence
from itertools import groupby

from gauss_uq.text.edits import Edit, in_source
from gauss_uq.text.fields import Field
from gauss_uq.text.outline import Outline, read_outline
from gauss_uq.text.pieces import Piece
from gauss_uq.text.removal import PlacedFact, assign
from gauss_uq.text.rewrite import as_sentences
from gauss_uq.text.thinking import VisibleText

_INDENT = re.compile(r"[ \t>]*+")
_BACKTICKS = re.compile(r"`++")
_BARE_PIPE = re.compile(r"(?<!\\)\|")
_TEXT_ON_NEXT_LINE = re.compile(r"[ \t]*+(?:\r\n|\r|\n)[ \t>]*+\S")


def notes(
    response: str, facts: Sequence[PlacedFact], note: str, query: str | None
) -> list[tuple[Edit, list[PlacedFact]]]:
    """The edits in order, each with the facts that it marks. They take the thinking out too."""
    visible = VisibleText(response)
    text = visible.text
    outline = read_outline(text, query)
    covering, unplaced = assign([f for f in facts if not f.kept], outline.pieces, visible)
    marked: dict[Edit, list[PlacedFact]] = {}
    for _, group in groupby(filter(covering.get, outline.pieces), lambda piece: piece.block):
        pieces = list(group)
        if pieces[0].code:
            own = [fact for piece in pieces for fact in covering[piece]]
            marked[_after_code(text, outline, pieces, note)] = own
        else:
            marked |= {_after(text, piece, note): covering[piece] for piece in pieces}
    facts_at = {visible.to_source(edit.span): own for edit, own in marked.items()}
    end = len(response)
    return [(edit, facts_at.get(edit.span, [])) for edit in in_source(visible, marked)] + [
        (Edit(end, end, f"\n\n{as_sentences([fact.text])} {note}"), [fact]) for fact in unplaced
    ]


def _after(text: str, piece: Piece, note: str) -> Edit:
    if piece.json_field:
        return _in_json(text, piece.json_field, note)
    if piece.cells:
        end = max((end for start, end in piece.cell_spans if start < end), default=piece.span[1])
        return Edit(end, end, " " + _BARE_PIPE.sub(r"\\|", note))
    return Edit(piece.span[1], piece.span[1], f" {note}")


def _in_json(text: str, field: Field, note: str) -> Edit:
    """The note goes inside the value, or inside a short list's last. A number becomes a string."""
    start, end = (field.node.children or [field.node])[-1].value
    if text[start] == '"':
        return Edit(end - 1, end - 1, json.dumps(f" {note}", ensure_ascii=False)[1:-1])
    return Edit(start, end, json.dumps(f"{text[start:end]} {note}", ensure_ascii=False))


def _after_code(text: str, outline: Outline, pieces: Sequence[Piece], note: str) -> Edit:
    """A note inside the block would break the code, so each line is quoted below it."""
    block = pieces[0].block
    found = _INDENT.match(text, outline.layout.lines[block.lines[-1]][0])
    indent = found[0] if found else ""
    blank_line = f"\n{indent.rstrip()}"
    added = "".join(f"{blank_line}\n{indent}{_as_code(piece.code)} {note}" for piece in pieces)
    end = block.span[1]
    return Edit(end, end, added + (blank_line if _TEXT_ON_NEXT_LINE.match(text, end) else ""))


def _as_code(line: str) -> str:
    ticks = "`" * (max(map(len, _BACKTICKS.findall(line)), default=0) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"
