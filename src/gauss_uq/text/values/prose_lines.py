"""Comparing a line of prose that stands in a code block."""

import re

from gauss_uq.text.values.words import CommandMatch, Difference

_PROSE = re.compile(r"^\W{0,3}[A-Z][a-z'’]*,? |\s(?:is|are|was|were|will|has|have|the|not|of)\s")
_SHELL_SIGNS = re.compile(r"\s--?[A-Za-z]|\||&&")
_WORD = re.compile(r"\S*[^\s.,;!]")


def is_prose(line: str) -> bool:
    bare = re.sub(r"""\s(?:"[^"]*"|'[^']*'|# .*)""", " s", line)
    return bool(_PROSE.search(bare)) and not _SHELL_SIGNS.search(bare)


def compare_prose(claimed: str, found: str) -> CommandMatch | None:
    """Word by word. Only a model could tell what another wording means."""
    own, other = list(_WORD.finditer(claimed)), _WORD.findall(found)
    if not own or len(own) != len(other):
        return None
    pairs = [(a, b) for a, b in zip(own, other, strict=True) if a[0].lower() != b.lower()]
    if not pairs:
        return CommandMatch(1.0, (), is_same=True)
    share = 1 - len(pairs) / len(own)
    # "$50" and "$50.00" differ only in their spelling.
    changed = tuple(Difference(a.span(), b) for a, b in pairs if _plain(a[0]) != _plain(b))
    if share < 0.5 or not changed:
        return None
    if all(_shape(a[0]) == _shape(b) for a, b in pairs):
        return CommandMatch(share, changed)
    return CommandMatch(share, (), swaps=changed) if share >= 2 / 3 else None


def _plain(word: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.0+$", "", word)


def _shape(word: str) -> str:
    return re.sub(r"\d+(?:[.,]\d+)*", "0", word.lower())
