"""Two things that change places around a word with a direction. The reader often misses it."""

import re
from functools import lru_cache

from gauss_uq.retrieval.keywords import keywords

_DIRECTED = re.compile(
    r"\b(?:(?!multiplied)[a-z]+ed by|[a-z]+er than|(?:more|less) [a-z]+ than|before|after|into"
    r"|over|above|below|minus|inside)\b"
)
_CLAUSE_END = re.compile(r"[,;:.()]")


def is_reversed(claimed: str, found: str) -> bool:
    """True for "volume divided by mass" against "mass divided by volume"."""
    own, other = _relations(claimed), _relations(found)
    return any((right, link, left) in other for left, link, right in own - other)


@lru_cache(maxsize=4096)
def _relations(text: str) -> frozenset[tuple[str, str, str]]:
    """Each directed link, with the nearest keyword on each side of it in its clause."""
    relations = set()
    for clause in _CLAUSE_END.split(text):
        for link in _DIRECTED.finditer(clause):
            before = list(keywords(clause[max(link.start() - 60, 0) : link.start()]))
            after = next(keywords(clause[link.end() : link.end() + 60]), None)
            if before and after and before[-1].stem != after.stem:
                relations.add((before[-1].stem, link[0], after.stem))
    return frozenset(relations)
