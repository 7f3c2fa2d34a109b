"""An answer's citations of the caller's documents: "[2]", "(Passage 1)" or "[returns-policy]"."""

import re
from collections.abc import Iterator, Set

from gauss_uq.text.markdown import parse_inline

_KIND = r"(?i:(?:passage|document|doc|source|context|excerpt|reference|ref)s?[ _-]?#?)"
_NUMBERS = rf"\d{{1,3}}(?:(?:, ?(?:and )?| and | & |; ?|[-–]){_KIND}?\d{{1,3}}){{0,12}}"
_BRACKETED = re.compile(
    rf" ?(?:\((?i:see |from |in )?{_KIND}{_NUMBERS}\)|[\[【]\^?{_KIND}?(?!0){_NUMBERS}[\]】])"
)
_IN_PROSE = re.compile(rf"\b(?:[Tt]he )?{_KIND}{_NUMBERS}\b(?![.,]\d)")
_NAMED = re.compile(r" ?\[(?i:(?:source|doc|document|id): ?)?([^\[\]\n]{1,200})\](?!\()")
_CREDIT = re.compile(r"(?i)(?:\W|sources?|references?|see|from|and)*+")
_RANGE = re.compile(r"(\d+)(?:[-–](\d+))?")
_WIDEST_RANGE = 20


def cited_names(text: str, ids: Set[str]) -> list[str]:
    """The numbers and ids that a fact's own Markdown cites, each once."""
    text = "".join(  # `rows[2]` cites nothing
        " " if token.type == "code_inline" else text[slice(*span)]
        for token, span in parse_inline(text, {})
    )
    names = [name for found in _NAMED.finditer(text) for name in _ids_in(found[1], ids)]
    text = _without_ids(text, ids)
    numbered = (*_BRACKETED.finditer(text), *_IN_PROSE.finditer(text))
    for citation in sorted(numbered, key=lambda found: found.start()):
        names += _numbers(citation[0])
    return list(dict.fromkeys(names))


def without_document_citations(text: str, ids: Set[str]) -> str:
    """The text as a judge should read it, since no document says what its own number is."""
    text = _BRACKETED.sub(_keep_index, _without_ids(text, ids))
    return _IN_PROSE.sub(lambda found: "the text" if found.start() else "The text", text)


def is_only_citation(text: str, ids: Set[str]) -> bool:
    """True for a "(Passage 2)" or a "Source: [faq]" that stands as a sentence of its own."""
    rest = _IN_PROSE.sub("", _BRACKETED.sub("", _without_ids(text, ids)))
    return rest != text and bool(_CREDIT.fullmatch(rest))


def _without_ids(text: str, ids: Set[str]) -> str:
    return _NAMED.sub(lambda found: "" if _ids_in(found[1], ids) else found[0], text)


def _ids_in(bracketed: str, ids: Set[str]) -> list[str]:
    """One id, or a list of nothing but ids."""
    names = [bracketed] if bracketed in ids else re.split(r" ?[,;] ?", bracketed)
    return names if ids >= set(names) else []


def _keep_index(found: re.Match[str]) -> str:
    """In plain text an answer's numeric citations are gone already, so "rows[2]" is code."""
    return "" if any(map(str.isalpha, found[0])) else found[0]


def _numbers(citation: str) -> Iterator[str]:
    for first, last in _RANGE.findall(citation):
        is_range = last and 0 < int(last) - int(first) <= _WIDEST_RANGE
        yield from map(str, range(int(first), int(last if is_range else first) + 1))
