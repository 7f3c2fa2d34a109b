"""Lines and sentences of plain text, as spans."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex  # type: ignore[import-untyped]

from gauss_uq.text.inline import HARD_BREAK
from gauss_uq.text.thinking import Span
from gauss_uq.text.words import (
    AUXILIARIES,
    LINKING_WORDS,
    PRONOUNS,
    has_word,
    length_in_words,
    starts_with_verb,
    word_set,
)

_CLOSERS = "\"'”’»)]」』）*_ "
_STOPS = tuple(".!?…。！？।॥؟۔։።")
_LINE = re.compile(rf"[^\n{HARD_BREAK}]++")
LABEL = re.compile(r"(?P<label>[^:：.!?]{1,60}+)(?:: |：)\s*+(?P<value>\S.*)", re.DOTALL)
_MAY_END = re.compile(r"[.!?\x80-\U0010ffff].", re.DOTALL)
_UNSAFE = re.compile(r"[^\S ]|[\ud800-\udfff]")
_INCHES = re.compile(r'"(?<![\w.,!?]")[^"]{0,300}+"|(?<=\d)(")')
_BRACKETS = re.compile(r"[\"'“”‘’«»()\[\]「」『』（）]")
_NEW_SUBJECT = r"(?:The|It|Its|He|His|She|Her|They|Their|This|These|In) "
_MISSED_STOP = re.compile(
    rf"^[Nn]o\.|(?<=[a-z]{{3}}|\d{{3}})\.(?={_NEW_SUBJECT})"
    rf"|\d ?[A-Za-z°]{{1,3}}\.(?= {_NEW_SUBJECT})"
    r"|[。！？।॥؟۔](?= ?[0-9a-z])|(?<=[\u0621-\u064a]{3})\.(?=[\u0621-\u064a]{2})"
)
# List markers that Markdown doesn't know.
MARKER = re.compile(
    r"(?:\[[ xX]\]|\(?[a-z]\)|\(\d{1,2}\)|[a-z]\.(?= [A-Z])|[IV]{2,4}\.) |-(?=[A-Z])"
)
_TITLES = word_set("dr mr mrs ms prof st mt gen col lt sgt capt rev sen rep gov vs v e.g i.e cf डॉ")
_BEFORE_NUMBERS = word_set(
    "approx appr c ca circa vol vols no nos fig figs p pp ch sec art est b d r fl op ed eq pop "
    "max min avg rs jan feb mar apr jun jul aug sep sept oct nov dec"
)
_GERMAN_DATE = re.compile(
    r"(?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Jahrhunderts?)\b"
    r"|(?:April|August|September|November) \d{4}"
)
_UNITS = word_set("ft in lb lbs oz sq mi km yr yrs hr hrs etc inc ltd co corp jr sr dept incl esp")
# The splitter keeps a quotation or an aside in one piece. Past this length, that hides claims.
_LONGEST_QUOTATION = 300
# The splitter takes quadratic time on text with no spaces, so it reads this much at once.
_WINDOW = 2000
_NARROWEST_WRAP = 35


def is_finished(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith(_STOPS)


def split_lines(text: str) -> list[Span]:
    """Lines that stand alone. Those of hard-wrapped prose are joined."""
    lines = [span for found in _LINE.finditer(text) if (span := _trim(text, *found.span()))]
    if not lines:
        return []
    rows = [text[start:end] for start, end in lines]
    width = max(map(len, rows))
    is_prose = is_finished(rows[-1]) or rows[-1].endswith(":") or any(". " in row for row in rows)
    joined = [lines[0]]
    for index in range(1, len(lines)):
        start, end = lines[index]
        gap = text[joined[-1][1] : start]
        if HARD_BREAK not in gap and _runs_on(rows[index - 1], rows[index], width, is_prose):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _runs_on(line: str, following: str, width: int, is_prose: bool) -> bool:
    if line.endswith((":", "：")) or line.startswith("|") or following[0] == "|":
        return False
    if MARKER.match(following):
        return False
    if is_finished(line):
        return _ends_in_abbreviation(line, following)
    last_word = line.rsplit(None, 1)[-1]
    if line.endswith((",", "，", "、")) or last_word in LINKING_WORDS | AUXILIARIES:
        return True
    if LABEL.match(following) and length_in_words(following.partition(":")[0]) <= 3:
        return False
    if following[0].islower():
        return is_prose or not line[0].islower()
    first_word = following.split(None, 1)[0]
    if first_word.lower() in PRONOUNS or first_word in ("The", "A", "An", "In"):
        return False
    is_full = len(line) + 1 + len(first_word) >= 0.85 * width and len(line) >= _NARROWEST_WRAP
    return is_prose and is_full


def split_sentences(text: str) -> list[Span]:
    """The sentences of one line, without the blanks around them."""
    if not _MAY_END.search(text):
        return list(_between(text, [0, len(text)]))
    safe = _UNSAFE.sub(" ", text)
    safe = _INCHES.sub(lambda found: "x" if found[1] else found[0], safe)
    sentences: list[Span] = []
    for start, end in _candidates(safe):
        if sentences:
            first, last = sentences[-1]
            before = safe[max(first, last - 20) : last]
            if _continues(before, safe[start:end]):
                start = sentences.pop()[0]
        sentences.append((start, end))
    return sentences


def _continues(before: str, text: str) -> bool:
    if not has_word(text) or _ends_in_abbreviation(before, text):
        return True
    # As after a title: "Hello, Dolly! is a musical."
    return before.endswith(("!", "?")) and text[0].islower() and starts_with_verb(text)


def _candidates(text: str) -> Iterator[Span]:
    for start, end in _segment(text):
        parts = [(start, end)]
        if end - start > _LONGEST_QUOTATION and _BRACKETS.search(text, start, end):
            parts = _resplit(text[start:end], start)
        for first, last in parts:
            cuts = [first + stop.end() for stop in _MISSED_STOP.finditer(text[first:last])]
            yield from _between(text, [first, *cuts, last])


def _resplit(text: str, offset: int) -> list[Span]:
    """Split inside quotations too, but not at a title's "!" or "?"."""
    unquoted = _BRACKETS.sub(" ", re.sub(r"[!?](?=[\"'”’)])", ",", text))
    starts = [start for start, _ in _segment(unquoted)][1:]
    # An opening quotation mark goes with the sentence that follows it.
    cuts = [0, *(cut - bool(_BRACKETS.match(text, cut - 1)) for cut in starts), len(text)]
    return [(offset + start, offset + end) for start, end in _between(text, cuts)]


def _segment(text: str) -> Iterator[Span]:
    """sentencex's boundaries, used only as cuts, so that no character can go missing."""
    cuts = [0]
    start = 0
    while True:
        found = sentencex.get_sentence_boundaries("en", text[start : start + _WINDOW])
        ends = [start + sentence["end_index"] for sentence in found[:-1]]
        if start + _WINDOW >= len(text):
            return _between(text, [*cuts, *ends, len(text)])
        # A quotation may close past the window, so the window's end is read again.
        trusted = start + _WINDOW - _LONGEST_QUOTATION
        cuts += [end for end in ends if end <= trusted]
        start = cuts[-1] if cuts[-1] > start else trusted - _LONGEST_QUOTATION


def _between(text: str, cuts: list[int]) -> Iterator[Span]:
    return (span for start, end in pairwise(cuts) if (span := _trim(text, start, end)))


def _ends_in_abbreviation(text: str, following: str) -> bool:
    if not text.endswith("."):
        return False
    written = text.rsplit(None, 1)[-1].lstrip("([\"'“")[:-1]
    word = written.lower()
    if word in _TITLES:
        return word != "st" or following.split(None, 1)[0].lower() not in PRONOUNS | {"the"}
    if word.isdigit() and len(word) < 3:
        return bool(_GERMAN_DATE.match(following))
    if word in _BEFORE_NUMBERS and (following[0].isdigit() or following[0] in "$€£"):
        return True
    is_short_form = word in _UNITS or word in _BEFORE_NUMBERS or "." in word or len(word) == 1
    return is_short_form and following[0].islower()


def _trim(text: str, start: int, end: int) -> Span | None:
    part = text[start:end]
    stripped = part.strip()
    if not stripped:
        return None
    start += len(part) - len(part.lstrip())
    return start, start + len(stripped)
