"""Edits that put other words, or another sentence, into a response as text and never as markup."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence

from gauss_uq.text.claims import Span
from gauss_uq.text.edits import Edit, overlaps
from gauss_uq.text.markdown import parse_inline
from gauss_uq.text.outline import read_outline
from gauss_uq.text.pieces import Piece
from gauss_uq.text.restate import restate
from gauss_uq.text.rewrite import escaped
from gauss_uq.text.thinking import VisibleText

_WORD = re.compile(r"\w+|\W")
_MARKUP = re.compile(r"[`*\[\]<>|~\r\n]|(?<![^\W_])_|_(?![^\W_])")
_ADDRESS = re.compile(r"[^\s<>()\[\]\"'`|]+")
_JSON_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_ARTICLE = re.compile(r"\b([Aa])n? \Z")
_TAKES_AN = re.compile(r"(?i:[aeio]|u(?![a-z][aeiou])|hour|hon[eo])|8|1[18](?![0-9])")


class Replacer:
    """Makes edits to one response. Spans and edits are in the response's own offsets."""

    def __init__(self, response: str, query: str | None) -> None:
        self._visible = VisibleText(response)
        self._text = self._visible.text
        self._outline = read_outline(self._text, query)

    def words(self, replacements: Sequence[Edit]) -> list[Edit]:
        """Edits that put plain words in these spans. Any that would break markup is left out."""
        edits: list[Edit] = []
        for replacement in sorted(replacements):
            span = self._visible.from_source(replacement.span)
            piece = self._piece_at(span)
            for edit in self._written(piece, Edit(*span, replacement.text)) if piece else ():
                if not any(overlaps(edit.span, other.span) for other in edits):
                    edits.append(edit)
        return [Edit(*self._visible.to_source(edit.span), edit.text) for edit in sorted(edits)]

    def plain_sentence(self, span: Span) -> str | None:
        """The sentence as plain text. None unless another could take its place."""
        span = self._visible.from_source(span)
        piece = self._piece_at(span)
        if piece is None or piece.span != span or piece.block not in self._outline.inlines:
            return None
        is_crossed = any(
            overlaps(pair.opener, span) != overlaps(pair.closer, span)
            for pair in self._outline.inlines[piece.block].pairs
            if pair.opener and pair.closer
        )
        return None if is_crossed else piece.sentence

    def sentence(self, span: Span, new: str) -> Edit:
        """The edit that puts a new sentence where `plain_sentence` found one."""
        piece = self._piece_at(self._visible.from_source(span))
        assert piece is not None
        return Edit(*span, restate(self._text, self._outline, piece, [new], [piece.sentence]))

    def _piece_at(self, span: Span) -> Piece | None:
        pieces = self._outline.pieces
        at = bisect_right(pieces, span[0], key=lambda piece: piece.span[0]) - 1
        return pieces[at] if at >= 0 and span[1] <= pieces[at].span[1] else None

    def _written(self, piece: Piece, edit: Edit) -> list[Edit]:
        """The edit as the syntax around it requires; nothing if it can't be written there."""
        edit = edit._replace(text=" ".join(edit.text.split()))
        if self._text[edit.start - 1 : edit.start] == "\\":
            return []  # part of an escape, or of a LaTeX command
        if piece.json_field:
            return self._in_json(piece, edit)
        if piece.code:
            return [] if "```" in edit.text or "~~~" in edit.text else [edit]
        if any(overlaps(link.span, edit.span) for link in piece.links):
            return self._in_link(piece, edit)
        first, last = piece.span
        for token, (start, end) in parse_inline(self._text[first:last], {}):
            if first + start <= edit.start and edit.end <= first + end:
                if token.type == "url":
                    return [edit] if _ADDRESS.fullmatch(edit.text) else []
                if token.type in ("code_inline", "maths"):
                    return [] if set(edit.text) & set("`$|") else [edit]
        if _MARKUP.search(self._text[edit.start : edit.end]):
            edit = self._differing_words(edit)
        if _MARKUP.search(self._text[edit.start : edit.end]):
            return []
        return [self._with_article(piece, edit._replace(text=escaped(edit.text)))]

    def _in_json(self, piece: Piece, edit: Edit) -> list[Edit]:
        assert piece.json_field is not None
        for node in piece.json_field.node.children or [piece.json_field.node]:
            start, end = node.value
            if self._text[start] == '"' and start < edit.start and edit.end < end:
                is_whole = "\\" not in self._text[edit.start : edit.end]
                written = json.dumps(edit.text, ensure_ascii=False)[1:-1]
                return [edit._replace(text=written)] if is_whole else []
            if edit.span == node.value and _JSON_LITERAL.fullmatch(edit.text):
                return [edit]
        return []

    def _in_link(self, piece: Piece, edit: Edit) -> list[Edit]:
        """A label that spells the old address out changes with it."""
        link = next(link for link in piece.links if overlaps(link.span, edit.span))
        if edit.span != link.span or not _ADDRESS.fullmatch(edit.text):
            return []
        if not edit.text.startswith(("https://", "http://")):
            edit = edit._replace(text=f"https://{edit.text}")
        at = self._text.rfind(link.label, piece.span[0], edit.start)
        if at < 0 or "." not in link.label or link.label not in link.target:
            return [edit]
        label = edit.text if "://" in link.label else re.sub(r"^\w+://(?:www\.)?", "", edit.text)
        return [Edit(at, at + len(link.label), escaped(label)), edit]

    def _differing_words(self, edit: Edit) -> Edit:
        """In "**50** mg", only "mg" need change to make "50 mcg"."""
        old, new = _WORD.findall(self._text[edit.start : edit.end]), _WORD.findall(edit.text)
        start, end = edit.span
        while old and new and (old[0] == new[0] or _MARKUP.fullmatch(old[0])):
            new = new[old[0] == new[0] :]
            start += len(old.pop(0))
        while old and new and (old[-1] == new[-1] or _MARKUP.fullmatch(old[-1])):
            new = new[: len(new) - (old[-1] == new[-1])]
            end -= len(old.pop())
        return Edit(start, end, "".join(new))

    def _with_article(self, piece: Piece, edit: Edit) -> Edit:
        """Makes "an electron" of "a neutron", and keeps the capital that starts a sentence."""
        if edit.start == piece.span[0] and self._text[edit.start : edit.start + 2].istitle():
            return edit._replace(text=edit.text[:1].upper() + edit.text[1:])
        found = _ARTICLE.search(self._text, max(piece.span[0], edit.start - 4), edit.start)
        if (
            not found
            or edit.text[:2].isupper()
            or (found[1] == "A" and found.start() > piece.span[0])
        ):
            return edit
        article = found[1] + ("n " if _TAKES_AN.match(edit.text) else " ")
        return edit if article == found[0] else Edit(found.start(), edit.end, article + edit.text)
