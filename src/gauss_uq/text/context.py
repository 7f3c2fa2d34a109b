"""What the models read for a claim: its text, with the context that it can't do without."""

from gauss_uq.text.outline import ancestors
from gauss_uq.text.pieces import Piece
from gauss_uq.text.speech import undecorated
from gauss_uq.text.words import is_clause, is_section_name, length_in_words


def shown_text(piece: Piece) -> str:
    if not piece.cells or not piece.parent:
        return piece.text
    if len(piece.cells) == 2:
        return ": ".join(filter(None, piece.cells))
    named = zip(piece.parent.cells + [""] * len(piece.cells), piece.cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)


def statement(piece: Piece, query: str | None) -> str:
    text = undecorated(shown_text(piece))
    if is_clause(text):
        return text
    titles = [
        above.cells[0] if above.cells else above.text.rstrip(":") for above in ancestors(piece)
    ][:2]
    context = [title[:100] for title in reversed(titles) if not is_section_name(title)]
    if not context and query and length_in_words(text) < 6:
        return f"{query[-200:]} {text}"
    return ": ".join([*context, text])
