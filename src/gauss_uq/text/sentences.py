"""Lines and sentences of plain text, as spans."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex  # type: ignore[import-untyped]

from gauss_uq.text.claims import Span
from gauss_uq.text.inline import HARD_BREAK
from gauss_uq.text.words import (
    AUXILIARIES,
    LINKING_WORDS,
    PRONOUNS,
    count_verbs,
    has_word,
    is_clause,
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
_QUOTES = re.compile(r"[\"“”„«»「」『』‘]|(?<!\w)['’]|['’](?!\w)")
_INNER_STOP = re.compile(r"[.!?][\"'”’»]? [\"'“‘«]?[^\W_a-z]|[。！？] ?\w")
_EXCLAIMED_NAME = re.compile(
    r"\b(?:Yahoo|Yum|Panic|Jeopardy|Wham|Mamma Mia|Kahoot|Joomla|Yu-Gi-Oh|Chips Ahoy|Westward Ho|E"
    r"|Moulin Rouge|Godspeed You)!$"
)
_EXCLAMATIONS = word_set("sure yes no hi hello hey thanks great certainly absolutely okay ok sorry")
_SENTENCE_STARTERS = PRONOUNS | word_set("the a an in but and that")
# The splitter keeps an aside in brackets in one piece. Past this length, that hides claims.
_LONGEST_QUOTATION = 300
# The splitter takes quadratic time on text with no spaces, so it reads this much at once.
_WINDOW = 2000
_NARROWEST_WRAP = 35
_FEWEST_QUOTED_WORDS = 3
_ENDS_TITLE = re.compile(
    r"(?:[\"“'‘](?:[A-Z]\w*+ ){0,3}[A-Z]\w*+[.!?]|[A-Z]\w*+ [A-Z]\w*+[!?][\"”'’]?|[!?][\"”'’]) *+$"
)
_FIRST_SENTENCE = re.compile(r"[^\W\d_a-z][^.!?]{0,300}+[.!?]")
_MID_LINE_STOP = re.compile(r"[a-z]{3}\. [A-Z]|\d{4}\. [A-Z]")
_NAME_THEN_NO_SUBJECT = re.compile(
    r"(?:[^\W\d_a-z][\w'’-]*+ ?){1,5}+(?:[.,(]|(?:in|on|at|and|for|from|with|to|as|by|who|which"
    r"|during|after|before|until|when|near)\b)"
)
_TAKES_NAME = word_set(
    "named called including near like after before against alongside married founded joined "
    "visited succeeded defeated when while because since until across through within"
)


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
        line, ahead = rows[index - 1], " ".join(rows[index : index + 4])
        is_wrapped = _runs_on(line, rows[index], width, is_prose) or _wraps_at_name(line, ahead)
        if HARD_BREAK not in gap and is_wrapped:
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


def _wraps_at_name(line: str, ahead: str) -> bool:
    """Whether the grammar shows a wrap that the lines' widths don't, before a capital letter."""
    begun = line[-200:].rpartition(". ")[2]
    ending = _FIRST_SENTENCE.match(ahead)
    if not ending or is_finished(line) or not line[-1].isalnum() or line.startswith("|"):
        return False
    rest, words = ending[0], begun.split()
    if LABEL.match(rest) or MARKER.match(rest) or starts_with_verb(rest):
        return False
    if rest.split()[0].lower() in _SENTENCE_STARTERS - {"the"}:
        return False
    if words[-1] in _TAKES_NAME or words[-1].endswith(("'s", "’s")):
        return len(words) > 1
    if rest.startswith("The "):
        return False
    # Prose that has had a full stop doesn't end a later sentence without one.
    if ". " in line and _MID_LINE_STOP.search(line):
        return True
    if is_clause(begun):
        return len(words) > 2 and bool(_NAME_THEN_NO_SUBJECT.match(rest))
    # "The French engineer" / "Gustave Eiffel built it."
    is_subject = words[0] in ("The", "A", "An", "In", "His", "Her", "Its") and words[-1].islower()
    return is_subject and len(words) > 3 and count_verbs(rest) > 0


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
    # The splitter takes "[2011]" after "et al." for a footnote's mark, which ends a sentence.
    if before.endswith("]") and (text[0].islower() or text[0] == ","):
        return True
    # As after a title: "Hello, Dolly! is a musical."
    if not before.endswith(("!", "?")):
        return False
    if text[0].islower() and starts_with_verb(text):
        return True
    word = before.split()[-1][:-1]
    if text[0].islower() or (text[0] == "(" and text[1:2].isdigit()):
        return before[-1] == "!" and word[:1].isupper() and word.lower() not in _EXCLAMATIONS
    is_new = text.split(None, 1)[0].lower().partition("'")[0] in _SENTENCE_STARTERS
    return not is_new and bool(_EXCLAIMED_NAME.search(before))


def _candidates(text: str) -> Iterator[Span]:
    for start, end in _segment(text):
        parts = [(start, end)]
        if end - start > _LONGEST_QUOTATION and _BRACKETS.search(text, start, end):
            parts = _resplit(text[start:end], start)
        elif _INNER_STOP.search(text, start, end) and _QUOTES.search(text, start, end):
            parts = _split_quotation(text[start:end], start)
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


def _split_quotation(text: str, offset: int) -> list[Span]:
    """The splitter keeps whatever stands between two quotation marks or apostrophes together."""
    cuts = [0]
    for start, end in list(_segment(_QUOTES.sub(" ", text)))[1:]:
        cut = start - bool(_QUOTES.match(text, start - 1) and text[start - 2] == " ")
        before, after = text[cuts[-1] : cut], text[cut:end]
        # A title may hold a stop: "Good Night. And Good Luck", "Who Knew? A Memoir".
        ends_title = bool(_ENDS_TITLE.search(before[-40:]))
        is_whole = min(length_in_words(before), length_in_words(after) + 1) >= _FEWEST_QUOTED_WORDS
        if is_whole and not (ends_title or text[start].islower()):
            cuts.append(cut)
    return [(offset + start, offset + end) for start, end in _between(text, [*cuts, len(text)])]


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
    if word == "al" and text.endswith("et al."):
        return following[0] in "([" or following[0].islower() or following[0].isdigit()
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
