"""The edits that put a note after each dropped fact, and leave Markdown and JSON well formed."""

import json
import re
from collections.abc import Iterator, Sequence

from gauss_uq.text.edits import Edit, in_source
from gauss_uq.text.outline import Outline, read_outline
from gauss_uq.text.pieces import Piece
from gauss_uq.text.removal import PlacedFact, assign
from gauss_uq.text.rewrite import as_sentences
from gauss_uq.text.thinking import VisibleText

_INDENT = re.compile(r"[ \t>]*+")
_BACKTICKS = re.compile(r"`++")
_BARE_PIPE = re.compile(r"(?<!\\)\|")


def notes(
    response: str, facts: Sequence[PlacedFact], note: str, query: str | None
) -> list[tuple[Edit, list[PlacedFact]]]:
    """The edits in order, each with the facts that it marks. They take the thinking out too."""
    visible = VisibleText(response)
    text = visible.text
    outline = read_outline(text, query)
    covering, unplaced = assign([f for f in facts if not f.kept], outline.pieces, visible)
    marked = [
        (edit, covering[piece])
        for piece in outline.pieces
        if covering[piece]
        for edit in _edits(text, outline, piece, note)
    ]
    # Lines of one block of code have their notes in one place.
    by_span: dict[tuple[int, int], tuple[str, list[PlacedFact]]] = {}
    for edit, own in marked:
        earlier, others = by_span.get(edit.span, ("", []))
        by_span[edit.span] = earlier + edit.text, others + own
    facts_at = {visible.to_source(span): own for span, (_, own) in by_span.items()}
    edits = in_source(visible, [Edit(*span, new) for span, (new, _) in by_span.items()])
    found = [(edit, facts_at.get(edit.span, [])) for edit in edits]
    end = len(response)
    return found + [
        (Edit(end, end, f"\n\n{as_sentences([fact.text])} {note}"), [fact]) for fact in unplaced
    ]


def _edits(text: str, outline: Outline, piece: Piece, note: str) -> Iterator[Edit]:
    if piece.json_field:
        yield from _in_json(text, piece, note)
    elif piece.code:
        yield _after_code(text, outline, piece, note)
    elif piece.cells:
        end = max((end for start, end in piece.cell_spans if start < end), default=piece.span[1])
        yield Edit(end, end, " " + _BARE_PIPE.sub(r"\\|", note))
    else:
        yield Edit(piece.span[1], piece.span[1], f" {note}")


def _in_json(text: str, piece: Piece, note: str) -> Iterator[Edit]:
    """The note goes inside the value, or inside a short list's last. A number becomes a string."""
    assert piece.json_field is not None
    node = piece.json_field.node
    start, end = (node.children[-1] if node.children else node).value
    if text[start] == '"':
        yield Edit(end - 1, end - 1, json.dumps(f" {note}", ensure_ascii=False)[1:-1])
    else:
        yield Edit(start, end, json.dumps(f"{text[start:end]} {note}", ensure_ascii=False))


def _after_code(text: str, outline: Outline, piece: Piece, note: str) -> Edit:
    """A note inside the block would break the code, so the line is quoted below it."""
    end = piece.block.span[1]
    found = _INDENT.match(text, outline.layout.lines[piece.block.lines[-1]][0])
    indent = found[0] if found else ""
    ticks = "`" * (max(map(len, _BACKTICKS.findall(piece.code)), default=0) + 1)
    gap = " " if "`" in piece.code else ""
    return Edit(
        end, end, f"\n{indent.rstrip()}\n{indent}{ticks}{gap}{piece.code}{gap}{ticks} {note}"
    )
