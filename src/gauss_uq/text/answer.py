"""An answer's claims."""

from dataclasses import dataclass

from gauss_uq.text.context import shown_text, statements
from gauss_uq.text.outline import read_outline
from gauss_uq.text.pieces import Piece
from gauss_uq.text.refusals import finds_no_answer, is_excuse
from gauss_uq.text.sentences import is_finished
from gauss_uq.text.speech import Role, has_refusal
from gauss_uq.text.thinking import Span, Visible


@dataclass(frozen=True)
class Claim:
    """A sentence, list item or table row that states something."""

    # Plain text, as users see it.
    text: str
    # Half-open code-point offsets into the text exactly as it was given.
    span: Span
    # What the models read: the text, with its heading, column names or query where it needs them.
    statement: str


@dataclass(frozen=True)
class ParsedAnswer:
    claims: tuple[Claim, ...]
    # A refusal has no claims.
    is_refusal: bool
    # Nothing but blanks, control characters or thinking.
    is_empty: bool
    # The text without its thinking.
    visible: str


def parse_answer(text: str, query: str | None = None) -> ParsedAnswer:
    visible = Visible(text)
    if not any(char.isprintable() and not char.isspace() for char in visible.text):
        return ParsedAnswer((), is_refusal=False, is_empty=True, visible=visible.text)
    pieces = read_outline(visible.text, query).pieces
    if _only_refuses(pieces):
        return ParsedAnswer((), is_refusal=True, is_empty=False, visible=visible.text)
    claiming = [piece for piece in pieces if piece.role is Role.CLAIM]
    claims = tuple(
        Claim(shown_text(piece), visible.to_source(piece.span), statement)
        for piece, statement in zip(claiming, statements(claiming, query), strict=True)
    )
    return ParsedAnswer(claims, is_refusal=False, is_empty=False, visible=visible.text)


def is_refusal(text: str) -> bool:
    """Whether the text refuses and claims nothing."""
    return parse_answer(text).is_refusal


def drop_unfinished_sentence(text: str) -> str:
    """A text that was cut off at a token limit, without the sentence, item or row it was in."""
    visible = Visible(text)
    pieces = read_outline(visible.text, None).pieces
    if not pieces:
        return text
    last = pieces[-1]
    start, end = visible.to_source(last.span)
    if last.cells:
        is_whole = text[end - 1] == "|" and len(last.cells) >= len((last.parent or last).cells)
    else:
        is_whole = last.role is Role.MATERIAL or is_finished(last.sentence)
    if is_whole or "\n" in text[end:]:
        return text
    line_start = text.rfind("\n", 0, start) + 1
    only_markers = not any(map(str.isalpha, text[line_start:start]))
    starts_block = len(pieces) == 1 or pieces[-2].block is not last.block
    return text[: line_start if only_markers and starts_block else start].rstrip()


def _excuses(piece: Piece) -> bool:
    """Also true of the items under "You could try:"."""
    lead_in = piece.parent if piece.parent and piece.parent.ends_in_colon else None
    return is_excuse(piece.text) or bool(lead_in and is_excuse(lead_in.text[:400]))


def _only_refuses(pieces: list[Piece]) -> bool:
    claims = [piece for piece in pieces if piece.role is Role.CLAIM]
    if not all(_excuses(piece) or finds_no_answer(piece.text) for piece in claims):
        return False
    return any(piece.role is Role.REFUSAL for piece in pieces) or any(
        has_refusal(piece.sentence) or finds_no_answer(piece.text) for piece in claims
    )
