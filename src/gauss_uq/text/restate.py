"""New sentences in place of an old one, with its links, emphasis, code and citations."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gauss_uq.text.claims import Span
from gauss_uq.text.edits import Edit, overlaps
from gauss_uq.text.inline import Inline, read_inline
from gauss_uq.text.locate import wording
from gauss_uq.text.markdown import find_definitions, parse_inline
from gauss_uq.text.outline import Outline
from gauss_uq.text.pieces import Piece
from gauss_uq.text.rewrite import as_line, escaped, plain_sentences

# "[returns-policy]" and "(Passage 2)", which the parser reads as plain text.
_NAMED_CITATION = re.compile(
    r"(?<= )(?:\[(?i:source: |doc: )?[\w.#/-]{1,80}+\](?![(\[])"
    r"|\((?i:passage|document|doc|source) \d{1,3}\))"
)
_LINE_BREAK = re.compile(r"[\r\n][\s>]*+")
_LINK_OPENERS = ("[", "<a ")
_STOPS = ".!?。！？"


@dataclass(frozen=True)
class _Marked:
    """Words of the old sentence as plain text, and as they were written at `span`."""

    span: Span
    words: str
    written: str


def restate(
    text: str, outline: Outline, piece: Piece, kept: Sequence[str], dropped: Sequence[str]
) -> str:
    """The `kept` facts as Markdown. Markup goes with its words, so that of a dropped fact goes."""
    sentences = plain_sentences(kept)
    if not sentences:
        return ""
    inline = outline.inlines.get(piece.block)
    source = text[slice(*piece.span)]
    inline = inline or read_inline(source, piece.span[0], find_definitions(text))
    citations = _citations(text, piece)
    marked = [
        each
        for each in _marked_words(text, piece, inline)
        if not any(start <= each.span[0] < end for start, end in citations)
    ]
    opener, closer = _wrapper(text, piece, inline)
    marked = [each for each in marked if not (opener and each.span[0] == piece.span[0])]
    edits, unplaced = _place(marked, sentences)
    # A link that no fact speaks of, such as "(source)", is a citation.
    said = f" {wording(' '.join([*kept, *dropped]))} "
    citations += [
        each.span
        for each in unplaced
        if each.written.startswith(_LINK_OPENERS) and f" {wording(each.words)} " not in said
    ]
    cited = _share_citations(text, piece, inline, sorted(citations), sentences)
    return as_line([opener + " ".join(map(_written, sentences, edits, cited)) + closer])


def _citations(text: str, piece: Piece) -> list[Span]:
    named = (found.span() for found in _NAMED_CITATION.finditer(text, *piece.span))
    own = [span for span in piece.citations if span[0] > piece.span[0]]  # not a footnote's label
    return own + [span for span in named if not any(overlaps(span, other) for other in own)]


def _plain(inline: Inline, start: int, end: int) -> str:
    first, last = (bisect_left(inline.starts, at) for at in (start, end))
    return " ".join(inline.plain[first:last].split())


def _one_line(text: str, span: Span) -> str:
    return _LINE_BREAK.sub(" ", text[slice(*span)])


def _marked_words(text: str, piece: Piece, inline: Inline) -> Iterator[_Marked]:
    """Each link, emphasis, code span, formula and address in the piece; outer ones first."""
    first, last = piece.span
    spans = [(p.opener[0], p.closer[1]) for p in inline.pairs if p.opener and p.closer]
    spans += [
        (first + start, first + end)
        for token, (start, end) in parse_inline(text[first:last], {})
        if token.type in ("code_inline", "maths", "url")
    ]
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if first <= span[0] and span[1] <= last and (words := _plain(inline, *span)):
            yield _Marked(span, words, _one_line(text, span))


def _wrapper(text: str, piece: Piece, inline: Inline) -> tuple[str, str]:
    """The markers of an emphasis that is around the whole piece."""
    for pair in inline.pairs:
        opener, closer = pair.opener, pair.closer
        if pair.is_title and opener and closer and (opener[0], closer[1]) == piece.span:
            return text[slice(*opener)], text[slice(*closer)]
    return "", ""


def _place(
    marked: Sequence[_Marked], sentences: Sequence[str]
) -> tuple[list[list[Edit]], list[_Marked]]:
    """For each sentence, the markup whose words stand in it first; and the markup left over."""
    edits: list[list[Edit]] = [[] for _ in sentences]
    unplaced, position = [], 0
    for each in marked:
        if each.span[0] < position:
            continue  # it went along inside another
        pattern = re.compile(rf"(?<!\w){re.escape(each.words)}(?!\w)")
        places = (
            (own, found.span())
            for sentence, own in zip(sentences, edits, strict=True)
            for found in pattern.finditer(sentence)
            if not any(overlaps(found.span(), edit.span) for edit in own)
        )
        if place := next(places, None):
            place[0].append(Edit(*place[1], each.written))
            position = each.span[1]
        else:
            unplaced.append(each)
    return edits, unplaced


def _share_citations(
    text: str, piece: Piece, inline: Inline, citations: Sequence[Span], sentences: Sequence[str]
) -> list[list[str]]:
    """Each sentence's citations. Where they stood in several places, each goes with its clause."""
    by_place: dict[str, list[str]] = {}
    position, before = piece.span[0], ""
    for span in citations:
        before = wording(_plain(inline, position, span[0])) or before
        by_place.setdefault(before, []).append(_one_line(text, span).strip())
        position = span[1]
    shared: list[list[str]] = [[] for _ in sentences]
    for before, written in by_place.items():
        last_word = before.rpartition(" ")[2]
        having = [at for at, each in enumerate(sentences) if last_word in wording(each).split()]
        if len(by_place) == 1:
            having = [len(sentences) - 1]
        for at in having[-1:]:
            shared[at] += [each for each in written if not any(each in s for s in sentences)]
    return shared


def _written(sentence: str, edits: Sequence[Edit], citations: Sequence[str]) -> str:
    parts, position = [], 0
    for start, end, markup in sorted(edits):
        parts += [escaped(sentence[position:start]), markup]
        position = end
    rest = sentence[position:]
    body = rest.rstrip(_STOPS)
    cited = "".join(f" {each}" for each in citations)
    return "".join(parts) + escaped(body) + cited + rest[len(body) :]
