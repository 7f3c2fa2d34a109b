"""An answer as a tree: which heading, lead-in or parent item each piece stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from gauss_uq.text.assertions import states, title_asserts
from gauss_uq.text.blocks import Block, BlockKind, Layout, read_layout
from gauss_uq.text.inline import Inline
from gauss_uq.text.markdown import find_definitions
from gauss_uq.text.pieces import BOLD_LEVEL, Piece, read_pieces
from gauss_uq.text.refusals import explains_refusal, finds_no_answer
from gauss_uq.text.sentence_roles import Role, asks_for_details, has_refusal, undecorated
from gauss_uq.text.sentences import LABEL, is_finished
from gauss_uq.text.short_answers import YES_OR_NO, affirms, last_question
from gauss_uq.text.v1_stems import v1_stems
from gauss_uq.text.words import (
    count_verbs,
    has_digit,
    is_clause,
    is_section_name,
    is_topic_word,
    length_in_words,
    starts_with_verb,
    words_of,
)

_SOURCES = re.compile(
    r"(?:(?P<plain>sources?)|references?|citations?|footnotes?|works cited|further reading"
    r"|see also)\W*",
    re.IGNORECASE,
)
_CITES = re.compile(
    r"https?://|www\.|\bdoi\b|wikipedia|britannica|et al\.|\. \(\d{4}\)\.", re.IGNORECASE
)
_LINK = re.compile(r"\(?\[[^\[\]]{1,60}+\]\(https?://\S{1,500}\)\.?")
_LOOKS_PUBLISHED = re.compile(r"\b(?:19|20)\d\d\b|[\"“]|\.(?:com|org|gov|edu)\b|website")
_FOOTNOTE = re.compile(r"\[\^?\w{1,30}\]:? ")
_ASKS_FOR_A_NAME = re.compile(r"(?:what|which|who|where|when|how (?:many|much))\b", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"(?:(?:Step|Tip|Part|Rule) )?\(?(\d{1,2})[.)]")
_STARTS_REFERENCE = re.compile(
    r"[\"“*_\[]|https?:|[A-Z][\w'’-]{1,30}(?:, [A-Z]| et al| \(\d{4}|\. )"
    r"|(?i:retrieved|accessed|published|adapted|edited|translated|based|cited|quoted|taken|see)\b"
)
_LONGEST_NAME = 8
_LONGEST_TOPIC = 3


@dataclass
class Outline:
    layout: Layout
    pieces: list[Piece] = field(default_factory=list)
    inlines: dict[Block, Inline] = field(default_factory=dict)
    # The answer refuses, and any claim in it only explains why.
    only_refuses: bool = False


def read_outline(text: str, query: str | None) -> Outline:
    """Read a text that holds no thinking."""
    outline = Outline(read_layout(text))
    definitions = find_definitions(text)
    for block in outline.layout.blocks:
        pieces, inline = read_pieces(block, text, definitions)
        outline.pieces += pieces
        if inline:
            outline.inlines[block] = inline
    _find_plain_titles(outline.pieces)
    _link(outline.pieces)
    _find_sources(outline.pieces, text)
    _find_requests(outline.pieces)
    _find_replies(outline.pieces)
    _find_answers_in_titles(outline.pieces, query)
    _find_claims_in_titles(outline.pieces, query)
    _find_list_numbers(outline.pieces)
    _find_topics(outline.pieces)
    if len(outline.pieces) == 1 and affirms(outline.pieces[0].text, query):
        outline.pieces[0].role = Role.CLAIM
    outline.only_refuses = _only_refuses(outline.pieces)
    return outline


def ancestors(piece: Piece) -> Iterator[Piece]:
    """Nearest first."""
    while piece.parent:
        piece = piece.parent
        yield piece


def _starts_line(piece: Piece, previous: Piece | None) -> bool:
    return previous is None or (previous.block, previous.line) != (piece.block, piece.line)


def _opens_list(piece: Piece, following: Piece) -> bool:
    items = piece.block.items
    return len(following.block.items) > len(items) and following.block.items[: len(items)] == items


def _find_plain_titles(pieces: list[Piece]) -> None:
    """A bare name above a list, or a section's name above anything, is a title."""
    previous = None
    for piece, following in pairwise(pieces):
        alone = _starts_line(piece, previous) and _starts_line(following, piece)
        previous = piece
        text = piece.text
        if not alone or piece.role is not Role.CLAIM or piece.cells or is_finished(text):
            continue
        if length_in_words(text) > _LONGEST_NAME or LABEL.match(text):
            continue
        items = piece.block.items
        if is_section_name(text) and not items and is_clause(following.text):
            piece.role, piece.level = Role.TITLE, BOLD_LEVEL
        elif not has_digit(text) and not count_verbs(text) and _heads(piece, following):
            piece.role = Role.TITLE


def _heads(piece: Piece, following: Piece) -> bool:
    if _opens_list(piece, following) or following.block.kind is BlockKind.TABLE_HEAD:
        return True
    items = piece.block.items
    is_first_line = bool(items) and piece.line == 0 and items[-1].line == piece.block.lines.start
    return is_first_line and following.block.items == items and is_finished(following.sentence)


def _link(pieces: list[Piece]) -> None:
    headings: list[Piece] = []
    # Lead-ins and parent items whose list or paragraph is still going on.
    openers: list[Piece] = []
    table: Piece | None = None
    previous: Piece | None = None
    for index, piece in enumerate(pieces):
        if piece.block.kind is BlockKind.TABLE_ROW:
            piece.parent, previous = table, piece
            continue
        while openers and previous and not _governs(openers[-1], piece, previous):
            openers.pop()
        if piece.level and not piece.block.items:
            # A bold line right under the opening one is a section of it.
            while headings and headings[-1].level >= piece.level:
                if headings[-1] is previous is pieces[0] and piece.level == BOLD_LEVEL:
                    headings[-1].level -= 1
                else:
                    headings.pop()
            if previous not in openers:
                openers.clear()
            piece.parent = next(reversed(headings + openers), None)
            openers.clear()
            headings.append(piece)
        else:
            piece.parent = openers[-1] if openers else next(reversed(headings), None)
            following = pieces[index + 1] if index + 1 < len(pieces) else None
            if piece.block.kind is BlockKind.TABLE_HEAD:
                table = piece
            elif following and _opens(piece, following):
                if piece.parent in openers and piece.parent.block.items == piece.block.items:
                    piece.parent = (
                        openers.pop().parent if previous is not piece.parent else previous
                    )
                openers.append(piece)
                del openers[: -2 * BOLD_LEVEL]
        previous = piece


def _opens(piece: Piece, following: Piece) -> bool:
    if piece.role is Role.TITLE or piece.ends_in_colon:
        return True
    return bool(piece.block.items) and _opens_list(piece, following)


def _governs(opener: Piece, piece: Piece, previous: Piece) -> bool:
    own, items = opener.block.items, piece.block.items
    if items[: len(own)] != own:
        return False
    if own or previous is opener:
        return True
    if items:
        return bool(previous.block.items)
    return piece.block is previous.block and not piece.ends_in_colon


def _find_sources(pieces: list[Piece], text: str) -> None:
    lines: dict[tuple[Block, int], list[Piece]] = {}
    for piece in pieces:
        if piece.role is Role.CLAIM and not piece.json_field:
            lines.setdefault((piece.block, piece.line), []).append(piece)
    for line in lines.values():
        is_entry = _is_source(line, text)
        for piece in line:
            is_cited_link = piece is not line[0] and _is_bare_link(piece, text)
            if is_entry or is_cited_link or _credits_a_source(piece, text):
                piece.role = Role.CODE_OR_SOURCE


def _is_bare_link(piece: Piece, text: str) -> bool:
    is_link = bool(_LINK.fullmatch(text, *piece.span))
    return is_link and not (count_verbs(piece.text) or has_digit(piece.text))


def _credits_a_source(piece: Piece, text: str) -> bool:
    """True for "Source: Wikipedia", but not for "Source: Lake Victoria"."""
    labelled = LABEL.match(piece.text)
    is_credit = labelled and _SOURCES.fullmatch(labelled["label"])
    return bool(is_credit and _CITES.search(text, *piece.span))


def _is_source(line: list[Piece], text: str) -> bool:
    start, end = line[0].span[0], line[-1].span[1]
    written = text[start:end]
    if find_definitions(written):
        return True
    note = _FOOTNOTE.match(written)
    is_note = bool(note)
    parent = line[0].parent
    title = _SOURCES.fullmatch(undecorated(parent.text[:40])) if parent else None
    if not (is_note or title):
        return False
    plain = " ".join(piece.text for piece in line)
    cites = bool(_CITES.search(written))
    if is_clause(plain) and is_finished(plain) and not (title and line[0].block.items and cites):
        return False
    entry = written[note.end() :] if note else written
    is_statement = states(line[0].text) or (starts_with_verb(plain) and len(plain.split()) > 2)
    if is_statement and not _STARTS_REFERENCE.match(entry) and not line[0].text.istitle():
        return False
    published = cites or bool(_LOOKS_PUBLISHED.search(written))
    # "Sources" may as well head a list of foods or rivers.
    return (is_note and published) or bool(title and (published or is_note or not title["plain"]))


def _find_requests(pieces: list[Piece]) -> None:
    """The items under "Could you tell me:" or "I can also help with:" claim nothing."""
    asking = {p for p in pieces if p.ends_in_colon and asks_for_details(p.sentence)}
    for piece in pieces:
        is_item = piece.parent in asking and piece.block.items and piece.role is Role.CLAIM
        if is_item and not (piece.json_field or has_digit(piece.text) or is_clause(piece.text)):
            piece.role = Role.CHAT


def _find_replies(pieces: list[Piece]) -> None:
    """In "Can dogs eat grapes? Absolutely!", the claim needs the question."""
    for asking, piece in pairwise(pieces):
        if asking.text.endswith("?") and YES_OR_NO.fullmatch(piece.text):
            piece.question = last_question(asking.text)
            if affirms(piece.text, asking.text):
                piece.role = Role.CLAIM


def _find_answers_in_titles(pieces: list[Piece], query: str | None) -> None:
    """A title with nothing under it, such as a bold "Paris", is the answer itself."""
    filled: set[Piece] = set()
    only_titles = not any(piece.role in (Role.CLAIM, Role.REFUSAL) for piece in pieces)
    for piece in reversed(pieces):
        is_styled = piece.level > 0 or piece.block.kind is BlockKind.TABLE_HEAD
        if piece.role is Role.TITLE and is_styled and _could_answer(piece):
            introduced = piece.parent is not None and piece.parent.ends_in_colon
            is_bold = piece.block.kind is BlockKind.PROSE
            is_alone = piece not in filled and (is_bold or only_titles or introduced)
            if is_alone or (is_bold and piece is pieces[0] and _answers(piece.text, query)):
                piece.role = Role.CLAIM
        if piece.parent and (piece in filled or piece.role not in (Role.CHAT, Role.TITLE)):
            filled.add(piece.parent)


def _find_claims_in_titles(pieces: list[Piece], query: str | None) -> None:
    """Such a title keeps its place above what follows it."""
    for piece in pieces:
        is_title = piece.role is Role.TITLE and not piece.cells and not piece.text.endswith("?")
        if is_title and title_asserts(undecorated(piece.text), query):
            piece.role, piece.is_title = Role.CLAIM, True


def _find_list_numbers(pieces: list[Piece]) -> None:
    """A number that is a sentence of its own is a list's if it is 1, or has a neighbour."""
    numbers = {
        piece: int(found[1])
        for piece, following in pairwise(pieces)
        if (found := _LIST_NUMBER.fullmatch(piece.text)) and following.block is piece.block
    }
    counted = {int(found[1]) for piece in pieces if (found := _LIST_NUMBER.match(piece.text))}
    for piece, number in numbers.items():
        # In "**3. Keep records.**" the emphasis runs on past the number.
        is_inside = piece.span[0] > piece.block.span[0] and piece.is_bold
        if number == 1 or is_inside or not counted.isdisjoint((number - 1, number + 1)):
            piece.role = Role.NUMBER


def _find_topics(pieces: list[Piece]) -> None:
    """Headings with no heading's markup: a bare line between paragraphs, or a bold "Cost."."""
    for index, (piece, following) in enumerate(pairwise(pieces)):
        words = words_of(piece.text) if piece.role is Role.CLAIM and not piece.cells else []
        if not 0 < len(words) <= _LONGEST_TOPIC or following.role is not Role.CLAIM:
            continue
        previous = pieces[index - 1] if index else None
        is_apart = (
            previous is not None
            and is_finished(previous.sentence)
            and not previous.sentence.endswith("?")
            and previous.block is not piece.block
            and piece.block.kind is BlockKind.PROSE
            and not piece.block.items
            and is_finished(following.sentence)
            and piece.text.replace(" ", "").isalpha()
            and piece.text.isascii()
            and not (piece.level or count_verbs(piece.text) or YES_OR_NO.fullmatch(piece.text))
        )
        is_run_in = piece.is_bold and following.block is piece.block
        if is_apart or (is_run_in and previous and all(map(is_topic_word, words))):
            piece.role = Role.TITLE


def _could_answer(title: Piece) -> bool:
    text = undecorated(title.text)
    return not (
        title.ends_in_colon
        or text.endswith("?")
        or is_section_name(text)
        or _SOURCES.fullmatch(text)
    )


def _answers(title: str, query: str | None) -> bool:
    if not query or not _ASKS_FOR_A_NAME.match(query.strip()):
        return False
    return not set(v1_stems(title)) & set(v1_stems(query))


def _explains_refusal(piece: Piece) -> bool:
    """Also true of the items under "You could try:"."""
    lead_in = piece.parent if piece.parent and piece.parent.ends_in_colon else None
    return explains_refusal(piece.text) or bool(lead_in and explains_refusal(lead_in.text[:400]))


def _only_refuses(pieces: list[Piece]) -> bool:
    claims = [piece for piece in pieces if piece.role is Role.CLAIM]
    if not all(_explains_refusal(piece) or finds_no_answer(piece.text) for piece in claims):
        return False
    return any(piece.role is Role.REFUSAL for piece in pieces) or any(
        has_refusal(piece.sentence) or finds_no_answer(piece.text) for piece in claims
    )
