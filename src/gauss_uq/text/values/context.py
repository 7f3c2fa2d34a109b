"""The words around a value: hedges, bounds and neighbours. Each look is of a fixed length."""

import re

from gauss_uq.text.values.value import Bound

_WORD = re.compile(r"[^\W\d_]+(?:['’][a-z]+)?|\S")
_NEXT_WORD = re.compile(r"[ -]([^\W\d_]{1,30})")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|avoid|without)\b|n['’]t\b")
_BEFORE = {
    Bound.ABOUT: "about,around,approximately,approx .,approx,roughly,nearly,almost,circa,c .,ca .,"
    "close to,some,estimated,estimated at,near,~,≈,∼,just over,just under,upwards of",
    Bound.AT_LEAST: "at least,minimum,minimum of,minimum is,min,≥,> =,as low as,as little as,"
    "as few as,starting at,starts at,start at",
    Bound.AT_MOST: "up to,at most,maximum,maximum of,maximum is,max,within,≤,< =,limit of,"
    "limit is,limited to,capped at,cap of,as much as,as many as,as high as,as long as",
    Bound.OVER: "over,above,more than,greater than,higher than,longer than,older than,"
    "larger than,exceed,exceeds,exceeding,exceeded,in excess of,beyond,>",
    Bound.UNDER: "under,below,less than,fewer than,lower than,shorter than,younger than,"
    "smaller than,<",
}
_PHRASES = {tuple(p.split()): bound for bound, text in _BEFORE.items() for p in text.split(",")}
_AFTER = re.compile(
    r"(?P<AT_LEAST>\+(?!\w)| (?:or|and) (?:more|over|above|older|higher|longer|greater|up)\b)"
    r"|(?P<AT_MOST> (?:or|and) (?:less|fewer|under|below|younger|lower)\b| max(?:imum)?\b)"
    r"|(?P<ABOUT> or so\b|-?ish\b)"
)
_NEGATED = {Bound.OVER: Bound.AT_MOST, Bound.UNDER: Bound.AT_LEAST}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def words_before(text: str, start: int) -> list[str]:
    """The last few words and marks before `start` in lower case, after some empty strings."""
    return ["", "", "", *_WORD.findall(text[max(0, start - 40) : start].lower())]


def word_after(text: str, end: int) -> str:
    match = _NEXT_WORD.match(text, end)
    return match[1] if match else ""


def is_plural(word: str) -> bool:
    if word in ("people", "men", "women", "children", "staff"):
        return True
    verbs = ("was", "has", "does", "its", "means", "gives", "equals", "always", "towards")
    ends_in_s = word.endswith("s") and not word.endswith(("ss", "us", "is"))
    return ends_in_s and len(word) > 2 and word.islower() and word not in verbs


def read_bound(text: str, start: int, end: int) -> Bound:
    before = words_before(text, start)
    if before[-1] in ("a", "an", "the", ":"):
        before.pop()
    for length in (3, 2, 1):
        if bound := _PHRASES.get(tuple(before[-length:])):
            if bound in _NEGATED and _NEGATION.search(" ".join(before[-7:]).rpartition(",")[2]):
                return _NEGATED[bound]
            return bound
    after = _AFTER.match(text, end)
    return Bound[after.lastgroup] if after and after.lastgroup else Bound.EXACT
