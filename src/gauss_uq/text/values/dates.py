"""Reading and comparing dates: days, months, years, decades, centuries, weekdays and ranges."""

import re
from dataclasses import replace
from datetime import date

from gauss_uq.text.values.amounts import RANGE_LINK
from gauss_uq.text.values.context import is_plural, read_bound, word_after, word_set, words_before
from gauss_uq.text.values.figures import ORDINALS, read_figure
from gauss_uq.text.values.units import read_unit
from gauss_uq.text.values.value import (
    CONSISTENT,
    EQUAL,
    UNRELATED,
    Bound,
    Date,
    Day,
    Form,
    Value,
    ValueComparison,
    ValueKind,
    best,
    different,
    value_at,
)


def _names(words: str, start: int, **others: int) -> dict[str, int]:
    full = {word: n for n, word in enumerate(words.split(), start)}
    return full | {word[:3]: n for word, n in full.items()} | others


_MONTHS = _names(
    "january february march april may june july august september october november december",
    1,
    sept=9,
)
_WEEKDAYS = _names("monday tuesday wednesday thursday friday saturday sunday", 0, tues=1, thurs=3)
_DECADES = word_set("twenties thirties forties fifties sixties seventies eighties nineties")
OPENERS = frozenset([*_MONTHS, *_WEEKDAYS, *(f"{d}s" for d in _WEEKDAYS), *_DECADES, "ad"])

_MONTH = rf"(?P<month>(?ai:{'|'.join(sorted(_MONTHS, key=len, reverse=True))}))(?![^\W\d])"
_ORDINAL_WORD = rf"(?:twenty-|thirty-)?(?:{'|'.join(ORDINALS)})\b"
_DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th)?(?!\w|[.,:]\d(?!\d{{3}}))|{_ORDINAL_WORD})"
_LAST_DAY = r"(?:(?: ?[-–] ?| to | through )(?P<last>\d\d?)(?:st|nd|rd|th)?(?![\w:]))?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_WEEKDAY = re.compile(rf"((?ai:{'|'.join(sorted(_WEEKDAYS, key=len, reverse=True))}))s?\b")
_AFTER_WEEKDAY = re.compile(r"\.?,? (?:the )?")
_WRITTEN = (
    re.compile(rf"{_DAY}{_LAST_DAY}(?: of | |-){_MONTH}(?:\.?(?: ?, ?| |-){_YEAR})?"),
    re.compile(rf"{_MONTH}\.? (?:the )?{_DAY}{_LAST_DAY}(?:(?: ?, ?| ){_YEAR})?"),
    re.compile(rf"{_MONTH}\.?(?: ?, | of | |-){_YEAR}"),
    re.compile(_MONTH),
)
_ISO = re.compile(r"([12]\d{3})([-/.])(\d\d?)\2(\d\d?)(?![^\WT]|[-.]\d)")
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|\d\d)(?!\w|[-/.]\d)")
_MONTH_YEAR = re.compile(r"(?:(0[1-9]|1[0-2])/([12]\d{3})|([12]\d{3})-(0[1-9]|1[0-2]))(?![\w/-])")
_DECADE = re.compile(r"(?:(1\d|20)|['’])?(\d0)['’]?s\b")
_CENTURY = re.compile(r"[ -]centur(?:y|ies)( BCE?)?\b")
_ERA = re.compile(
    r"(?:AD|A\.D\.) (\d{1,4})\b"
    r"|(\d{1,2},\d{3}|\d{1,5}) ?(?:(BCE?\b|B\.C\.(?:E\.)?)|AD\b|CE\b|A\.D\.)"
)
_BARE_YEAR = re.compile(r"(1\d{3}|20\d\d|2100|[1-9]\d\d)(?![\w%]|[.,]\d(?!\d{3}\b)|,\d00)")
_SHORT_END = re.compile(r"[-–/](\d\d)(?![\w/-]|[.,]\d)")
_AFTER_SHORT_YEAR = re.compile(r"$|[.,;:)]| (?:and|by|when|after)\b")
_BEFORE_YEAR = word_set("in since until till during year circa born died early late mid")
_BEFORE_MONTH = _BEFORE_YEAR | word_set("from to through by of between and or last next every - –")


def read_date(text: str, start: int) -> Value | None:
    first = _read_single(text, start)
    if first is None or first.ends:
        return first
    assert isinstance(first.content, Date)
    day, end = first.content.readings[0], first.span[1]
    if day.year and len(first.text) == 4 and (short := _SHORT_END.match(text, end)):
        year = day.year + (int(short[1]) - day.year) % 100
        last = value_at(ValueKind.DATE, text, *short.span(1), Date((Day(year),)))
        return _range(text, first, last)
    link = RANGE_LINK.match(text, end)
    if not link or link[2] or (link[1] and words_before(text, start)[-1] != "between"):
        return first
    other = _read_single(text, link.end(), in_range=True)
    if other is None or other.ends:
        return first
    assert isinstance(other.content, Date)
    later = other.content.readings[0]
    if day.year is None and day.month and later.year and later.month:
        year = later.year - (day.month > later.month)
        first = replace(first, content=Date((day._replace(year=year),)))
    elif (day.year is None) != (later.year is None) or (day.year or 0) > (later.year or 0):
        return first
    return _range(text, first, other)


def _range(text: str, first: Value, last: Value) -> Value:
    return value_at(ValueKind.DATE, text, first.span[0], last.span[1], first.content, (first, last))


def _read_single(text: str, start: int, *, in_range: bool = False) -> Value | None:
    if weekday := _WEEKDAY.match(text, start):
        return _read_weekday(text, weekday, in_range=in_range)
    return (
        _read_numeric(text, start)
        or _read_written(text, start, in_range=in_range)
        or _read_years(text, start)
        or _read_bare_year(text, start)
    )


def _read_weekday(text: str, match: re.Match[str], *, in_range: bool) -> Value | None:
    number = _WEEKDAYS[match[1].lower()]
    gap = _AFTER_WEEKDAY.match(text, match.end())
    rest = gap and (_read_numeric(text, gap.end()) or _read_written(text, gap.end()))
    if rest and not rest.ends and isinstance(rest.content, Date) and rest.content.readings[0].day:
        days = tuple(day._replace(weekday=number) for day in rest.content.readings)
        return value_at(ValueKind.DATE, text, match.start(), rest.span[1], Date(days))
    if not match[1].lower().endswith("day"):  # "Sun" and "sat" are also words
        link = RANGE_LINK.match(text, match.end())
        if not match[1].istitle() or not (in_range or (link and _WEEKDAY.match(text, link.end()))):
            return None
    return value_at(ValueKind.DATE, text, *match.span(), Date((Day(weekday=number),)))


def _read_numeric(text: str, start: int) -> Value | None:
    if match := _ISO.match(text, start):
        days = [Day(int(match[1]), int(match[3]), int(match[4]))]
    elif (match := _NUMERIC.match(text, start)) and (match[2] == "/" or len(match[4]) == 4):
        a, b, year = int(match[1]), int(match[3]), int(match[4])
        years = [year] if year > 99 else [2000 + year, 1900 + year]
        days = [Day(y, month, day) for y in years for month, day in ((a, b), (b, a))]
    elif match := _MONTH_YEAR.match(text, start):
        year, month = int(match[2] or match[3]), int(match[1] or match[4])
        if match[3] and year % 100 < month:  # 2010-11 is a season
            return None
        days = [Day(year, month)]
    else:
        return None
    days = [d for d in days if 1 <= (d.month or 0) <= 12 and d.day != 0 and (d.day or 1) <= 31]
    return value_at(ValueKind.DATE, text, start, match.end(), Date(tuple(days))) if days else None


def _read_written(text: str, start: int, *, in_range: bool = False) -> Value | None:
    match = next(filter(None, (pattern.match(text, start) for pattern in _WRITTEN)), None)
    if not match:
        return None
    parts = match.groupdict()
    name, year = match["month"], int(match["year"]) if parts.get("year") else None
    figure = read_figure(match["day"], 0) if parts.get("day") else None
    if name.islower() and not year and (len(name) < 4 or name in ("march", "august")):
        return None
    if figure and not 1 <= figure.value <= 31:
        return None
    if not figure and not year and not in_range and not _is_month(text, match):
        return None
    day = Day(year, _MONTHS[name.lower()], int(figure.value) if figure else None)
    value = value_at(ValueKind.DATE, text, start, match.end(), Date((day,)))
    if not parts.get("last"):
        return value
    first = value_at(ValueKind.DATE, text, start, match.end("day"), value.content)
    last = Date((day._replace(day=int(match["last"])),))
    return _range(
        text, first, value_at(ValueKind.DATE, text, match.start("last"), match.end(), last)
    )


def _is_month(text: str, match: re.Match[str]) -> bool:
    """Whether a month's name alone is a month, and no person or verb."""
    name = match["month"].lower()
    link = RANGE_LINK.match(text, match.end())
    if link and _WRITTEN[-1].match(text, link.end()):
        return True
    if word_after(text, match.end()).istitle() or (len(name) < 5 and name[:2] not in "ma ju"):
        return False
    ambiguous = len(name) < 5 or name in ("march", "april", "august")
    alone = len(text) <= len(name) + 1
    return not ambiguous or alone or words_before(text, match.start())[-1] in _BEFORE_MONTH


def _read_years(text: str, start: int) -> Value | None:
    """A decade, a century, or a year with its era."""
    if match := _ERA.match(text, start):
        year = int((match[1] or match[2]).replace(",", ""))
        content = Date((Day(-year if match[3] else year),), bound=_hedge(text, start))
        return value_at(ValueKind.DATE, text, start, match.end(), content)
    if match := _DECADE.match(text, start):
        if match[0][0].isdigit() and not match[1] and words_before(text, start)[-1] != "the":
            return None
        centuries = [int(match[1])] if match[1] else [19, 20, 18]
        days = [Day(100 * century + int(match[2]), years=10) for century in centuries]
        if match[2] == "00" and match[1] != "20":
            days.append(days[0]._replace(years=100))
        return value_at(ValueKind.DATE, text, start, match.end(), Date(tuple(days)))
    word = word_after(f" {text[start : start + 12]}", 0)
    if word.lower() in _DECADES and words_before(text, start)[-1] == "the":
        tens = ("tw", "th", "fo", "fi", "si", "se", "ei", "ni").index(word[:2].lower()) + 2
        content = Date((Day(1900 + 10 * tens, years=10),))
        return value_at(ValueKind.DATE, text, start, start + len(word), content)
    figure = read_figure(text, start)
    if figure and figure.form is Form.ORDINAL and (match := _CENTURY.match(text, figure.end)):
        first = -100 * int(figure.value) if match[1] else 100 * int(figure.value) - 100
        return value_at(ValueKind.DATE, text, start, match.end(), Date((Day(first, years=100),)))
    return None


def _read_bare_year(text: str, start: int) -> Value | None:
    if not (match := _BARE_YEAR.match(text, start)):
        return None
    before, after = words_before(text, start)[-1], word_after(text, match.end())
    dated = before in _BEFORE_YEAR or (len(match[1]) == 4 and text.endswith("By ", 0, start))
    if len(match[1]) == 3 and not (dated and _AFTER_SHORT_YEAR.match(text, match.end())):
        return None
    counts = is_plural(after) and not dated and before not in ("the", "a", "his", "her", "its")
    if counts or read_unit(text, match.end()):
        return None
    content = Date((Day(int(match[1])),), not dated, _hedge(text, start))
    return value_at(ValueKind.DATE, text, start, match.end(), content)


def _hedge(text: str, start: int) -> Bound:
    return Bound.ABOUT if read_bound(text, start, start) is Bound.ABOUT else Bound.EXACT


def compare_dates(claimed: Date, found: Date) -> ValueComparison:
    hedged = Bound.ABOUT in (claimed.bound, found.bound)
    return best(_compare_days(a, b, hedged) for a in claimed.readings for b in found.readings)


def _compare_days(a: Day, b: Day, hedged: bool) -> ValueComparison:
    same = []
    if a.year is not None and b.year is not None:
        slack = (25 if a.year % 50 == 0 or b.year % 50 == 0 else 2) if hedged else 0
        slack = min(slack, 2) if a.year > 1800 else slack
        same.append(a.year - slack < b.year + b.years and b.year - slack < a.year + a.years)
    same += [x == y for x, y in ((a.month, b.month), (a.day, b.day)) if x and y]
    # A weekday is worked out only for a side that states none, against a side that does.
    if a.weekday is not None or b.weekday is not None:
        weekdays = _weekday(a), _weekday(b)
        same += [weekdays[0] == weekdays[1]] if None not in weekdays else []
    if not same:
        return UNRELATED
    if all(same):
        return EQUAL if (a[:3], a.years) == (b[:3], b.years) else CONSISTENT
    alike = [part is None for part in a[:3]] == [part is None for part in b[:3]]
    if len(same) > 1:
        return different(0.9 if same.count(False) == 1 else 0.5)
    near = a.year is None or b.year is None or abs(a.year - b.year) <= 20 * max(a.years, b.years)
    return different((0.7 if alike and a.years == b.years else 0.55) - (0.0 if near else 0.15))


def _weekday(day: Day) -> int | None:
    if day.weekday is not None or not (day.year and day.month and day.day):
        return day.weekday
    try:
        return date(day.year, day.month, day.day).weekday()
    except ValueError:
        return None


def lies_between(point: Date, first: Date, last: Date) -> bool:
    day, low, high = point.readings[0], first.readings[0], last.readings[0]
    shared = [i for i in range(4) if None not in (day[i], low[i], high[i])]
    x, a, b = ([d[i] or 0 for i in shared] for d in (day, low, high))
    wraps = a > b and 0 not in shared  # November to February
    return bool(shared) and (x >= a or x <= b if wraps else a <= x <= b)
