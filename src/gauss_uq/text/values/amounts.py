"""Reading a number or a quantity, with its sign, currency, unit, rate, range and bound."""

import re
from dataclasses import replace
from typing import NamedTuple

from gauss_uq.text.values.context import is_plural, read_bound, word_after, word_set, words_before
from gauss_uq.text.values.figures import CARDINALS, ORDINALS, Figure, add_part, read_figure
from gauss_uq.text.values.unit_names import SYMBOLS
from gauss_uq.text.values.units import (
    DURATIONS,
    Unit,
    is_money,
    ratio,
    read_rate,
    read_unit,
)
from gauss_uq.text.values.value import Amount, Form, Value, ValueKind, value_at


class _Term(NamedTuple):
    amount: Amount
    start: int
    end: int
    scale: float = 1.0


_MONEY = sorted(
    (s for s, unit in SYMBOLS.items() if is_money(unit.split("|")[0]) and "cent" not in unit),
    key=len,
)[::-1]
_CURRENCY = re.compile(rf"\\?({'|'.join(map(re.escape, _MONEY))})(?: ?\$)?[ \xa0]?(?=[-−]?\.?\d)")
_SIGN = re.compile(r"[-−–]|([+±])|(?:[Mm]inus|[Nn]egative) ")
_BELOW_ZERO = re.compile(r" below (?:zero|freezing)\b")
_TIMES = {"once": 1.0, "twice": 2.0, "thrice": 3.0}
_TIMES_WORD = re.compile(r"([Oo]nce|[Tt]wice|[Tt]hrice)\b")
_MULTIPLE = re.compile(r" times\b|[x×](?![^\W\d])|-?fold\b")
_ARTICLE = re.compile(r"[Aa]n?(?= )")
_OF_A = re.compile(r"(?: of)?[ -]an?(?=[ -])")
_OUT_OF = re.compile(r" (?:out of|in)(?: every)? ")
_COUNTED = re.compile(r"(?: of)?(?: (?!(?:and|or|to|for|in|at|per|times|once|twice)\b)[a-z]+)")
_HEIGHT = re.compile(
    r"(\d)(?:['′’] ?|[ -](?:ft|foot)[ -])(\d\d?)"
    r"(?:[\"″”]|''|[ -]?in(?:ch(?:es)?)?\b|(?![\d%]|[.,]\d))"
)
_COMPOUND = re.compile(r",? (?:and )?|")
_SMALLER = {"hour": "minute", "minute": "second", "foot": "inch", "pound": "ounce"}
_SMALLER |= {"year": "month", "stone": "pound", "day": "hour"}
RANGE_LINK = re.compile(r" ?[-–—‑~] ?|[ -](?:to|through|thru|until|till|(and)|(or))[ -]")
_CHANGE = re.compile(
    r"\b(?:r[io]se|gr[eo]w|increas|rais|jump|climb|went|mov|chang|doubl|expand|improv|extend|up\b)"
)
_DETERMINERS = word_set("the a an his her its their my your our whose ranked ranks finished placed")
_BEFORE_PRONOUN = word_set("the this that no which each any every another some a new last next")
_AFTER_PRONOUN = word_set(
    "of another can could may might must should would will who that which is was has had does "
    "with for in on at to and if you we they by from as such way thing"
)
_BEFORE_DURATION = word_set(
    "for in within about around after than takes take took lasts last lasted over under to is of "
    "least wait nearly almost roughly only just add approximately"
)
_LINKS = word_set("is was of no number")
_LABELS = word_set("step day week phase part stage level option chapter section tier plan")
OPENERS = frozenset(
    [
        *CARDINALS,
        *ORDINALS,
        *_TIMES,
        *(sign.lower().rstrip("$") for sign in _MONEY),
        "a",
        "an",
        "half",
        "minus",
        "negative",
    ]
)


def read_amount(text: str, start: int) -> Value | None:
    if not (first := _read_term(text, start)):
        return None
    before = words_before(text, start)
    ends = _read_range(text, first, before)
    if not ends and _is_no_number(text, first, before):
        return None
    last = ends[1] if ends else first
    per, end = _read_far_rate(text, last)
    noun = "" if last.amount.units else word_after(text, last.end)
    shared = replace(
        last.amount,
        per=last.amount.per + per,
        bound=read_bound(text, start, end),
        noun=noun.removesuffix("s") if is_plural(noun) else "",
        label=noun.lower() if last.amount.form is Form.ORDINAL else _label(before),
        interval=before[-1] == "every",
    )
    if not ends:
        return _value(text, start, end, shared)
    low, high = (replace(e.amount, per=shared.per, noun=shared.noun) for e in ends)
    factor = ratio(low.units[0], high.units[0]) if low.units and high.units else 1.0
    whole = replace(shared, low=low.low * (factor or 1.0))
    parts = (_value(text, start, first.end, low), _value(text, last.start, end, high))
    return _value(text, start, end, whole, parts)


def _label(before: list[str]) -> str:
    words = (word for word in reversed(before[-3:]) if word.isalpha() and word not in _LINKS)
    label = next(words, "")
    return "" if label in _DETERMINERS | _AFTER_PRONOUN | _BEFORE_DURATION else label


def _value(text: str, start: int, end: int, amount: Amount, ends: tuple[Value, ...] = ()) -> Value:
    kind = ValueKind.QUANTITY if amount.units or amount.per else ValueKind.NUMBER
    return value_at(kind, text, start, end, amount, ends)


def _read_term(text: str, start: int) -> _Term | None:
    """One figure with its sign and unit."""
    if height := _HEIGHT.match(text, start):
        inches = 12.0 * int(height[1]) + int(height[2])
        return _Term(Amount(inches, inches, units=("inch",)), start, height.end())
    if times := _TIMES_WORD.match(text, start):
        count = _TIMES[times[1].lower()]
        per, end = read_rate(text, times.end())
        return _Term(Amount(count, count, per=per), start, end)
    sign = _read_sign(text, start)
    position = sign.end() if sign else start
    if currency := _CURRENCY.match(text, position):
        position = currency.end()
        if inner := _SIGN.match(text, position):
            sign, position = inner, inner.end()
    figure = read_figure(text, position, money=bool(currency))
    figure, unit = _with_unit(text, figure) if figure else _read_article(text, start)
    if figure is None:
        return None
    if currency:
        readings = tuple(SYMBOLS[currency[1]].split("|"))
        named = unit and unit.readings and unit.readings[0] in readings  # "$5 CAD"
        unit = unit if named else Unit(readings, (), figure.end)
    end = unit.end if unit else figure.end
    if not unit and (multiple := _MULTIPLE.match(text, end)):
        end = multiple.end()
    elif text[end : end + 1].isalnum():
        return None
    number = -figure.value if sign and not sign[1] else figure.value
    if below := _BELOW_ZERO.match(text, end):
        number, end = -abs(number), below.end()
    readings, per = (unit.readings, unit.per) if unit else ((), ())
    rate, end = read_rate(text, end, is_price=any(map(is_money, readings[:1])))
    amount = Amount(number, number, figure.step, figure.form, readings, per + rate)
    return _Term(amount, start, end, figure.scale)


def _read_sign(text: str, start: int) -> re.Match[str] | None:
    sign = _SIGN.match(text, start)
    if not sign or (len(sign[0]) == 1 and text[start : sign.end() + 1][-1:].isalpha()):
        return None
    before = text[max(0, start - 2) : start]
    subtracts = len(sign[0]) > 1 and before[:1].isdigit()
    return None if subtracts or before[-1:].isalnum() or before[-1:] in ("%", ")") else sign


def _read_article(text: str, start: int) -> tuple[Figure | None, Unit | None]:
    """ "An hour" and "a cup", where the article means one."""
    article = _ARTICLE.match(text, start)
    unit = read_unit(text, article.end()) if article else None
    if not article or not unit or not unit.readings or unit.end - article.end() < 4:
        return None, None
    name, before = unit.readings[0], words_before(text, start)[-1]
    plain = name in ("fortnight", "decade_of_years", "century", "teaspoon", "tablespoon")
    measure = name in DURATIONS - {"second"} or name in ("mile", "inch", "cup", "liter", "meter")
    if not plain and not (measure and (not before or before in _BEFORE_DURATION)):
        return None, None
    figure = add_part(text, Figure(1.0, 1.0, unit.end))
    return figure, unit._replace(end=figure.end)


def _with_unit(text: str, figure: Figure) -> tuple[Figure, Unit | None]:
    if figure.form is Form.ORDINAL:
        return figure, None
    article = _OF_A.match(text, figure.end) if figure.form is Form.FRACTION else None
    unit = read_unit(text, article.end() if article else figure.end)
    if unit is None:
        return _read_share(text, figure), None
    if (with_part := add_part(text, figure._replace(end=unit.end))).end > unit.end:
        return with_part, unit._replace(end=with_part.end)
    # "1 hour 30 minutes" is one quantity, in the smaller unit.
    while unit.readings and (smaller := _SMALLER.get(unit.readings[0])):
        gap = _COMPOUND.match(text, unit.end)
        rest = read_figure(text, gap.end()) if gap else None
        last = read_unit(text, rest.end) if rest else None
        if not rest or not last:
            break
        if last.readings[:1] != (smaller,) and (smaller, text[rest.end : last.end]) != (
            "minute",
            "m",
        ):
            break
        factor = round(ratio(unit.readings[0], smaller) or 0)
        if rest.value >= factor:
            break
        figure = rest._replace(value=figure.value * factor + rest.value)
        unit = last._replace(readings=(smaller,))
    return figure, unit


def _read_share(text: str, figure: Figure) -> Figure:
    """ "One in five" and "3 out of 4" are fractions, unlike "3 in 2019" and "3 in 10 days"."""
    link = _OUT_OF.match(text, figure.end)
    whole = read_figure(text, link.end()) if link else None
    if not link or not whole or whole.value <= figure.value or whole.form is Form.ORDINAL:
        return figure
    year = whole.form is Form.PLAIN and whole.value > 1000
    if year or read_unit(text, whole.end):
        return figure
    return Figure(figure.value / whole.value, 1e-6, whole.end, Form.FRACTION)


def _read_far_rate(text: str, term: _Term) -> tuple[tuple[tuple[float, str], ...], int]:
    """The rate in "100 requests per minute" or "2 g of protein per kg"."""
    position = term.end
    for _ in range(0 if term.amount.per or term.amount.form is Form.ORDINAL else 2):
        counted = _COUNTED.match(text, position, position + 30)
        if not counted or counted[0].split()[-1] in OPENERS:
            break
        if term.amount.units and position == term.end and not counted[0].startswith(" of "):
            break
        position = counted.end()
        per, end = read_rate(text, position)
        if per:
            return per, end
    return (), term.end


def _read_range(text: str, first: _Term, before: list[str]) -> tuple[_Term, _Term] | None:
    link = RANGE_LINK.match(text, first.end)
    if not link or (link[1] and before[-1] != "between"):
        return None
    if before[-1] == "from" and _CHANGE.search(" ".join(before)):
        return None
    if before[-1] in _LABELS and link[0].startswith(" ") and len(link[0]) == 3:
        return None
    if not (last := _read_term(text, link.end())):
        return None
    low, high = first.amount, last.amount
    if low.per not in ((), high.per) or (low.form is Form.ORDINAL) != (high.form is Form.ORDINAL):
        return None
    if first.scale == 1 and low.low * last.scale < high.low:  # "5 to 7 million"
        number = low.low * last.scale
        low = replace(low, low=number, high=number, step=low.step * last.scale)
    if low.units and not high.units:
        if not is_money(low.units[0]):
            return None
        high = replace(high, units=low.units)
    low = replace(low, units=low.units or high.units)
    factor = ratio(low.units[0], high.units[0]) if low.units else 1.0
    if factor is None or (link[2] and high.low - low.low * factor != 1):
        return None
    # "-18 to -20 °C" runs down, but "from 7 to 5" is a change.
    if low.low * factor >= high.low and not high.low < low.low < 0:
        return None
    return first._replace(amount=low), last._replace(amount=high)


def _is_no_number(text: str, term: _Term, before: list[str]) -> bool:
    """Whether a number word has another sense here: "no one", "first, mix", "once it boils"."""
    word, after = text[term.start : term.end].lower(), word_after(text, term.end).lower()
    if word.isalpha() and text[term.start].isupper() and before[-1].isalpha():
        return True  # part of a name: "League One", "the Second World War"
    if word == "once":
        return before[-1] not in ("only", "just", "least", "than") and after != "every"
    if word == "one":
        hyphen = text[term.end : term.end + 1] == "-" or before[-1] == "-"
        if (
            before[-1] in ("only", "just", "exactly", "least", "than", "number")
            or before[-1] == ":"
        ):
            return False
        pronoun = before[-1] in _BEFORE_PRONOUN or after in _AFTER_PRONOUN
        return hyphen or pronoun or not (after or len(text) < 5)
    if word in ("half", "a half"):
        return text[term.end : term.end + 1] == "-" or before[-1] in (
            "first",
            "second",
            "in",
            "the",
        )
    if word in ("first", "second", "third"):
        possessive = before[-1].endswith(("'s", "’s"))
        compound = after in ("party", "hand", "aid", "person", "time", "half")
        return compound or not (possessive or before[-1] in _DETERMINERS or len(text) < 8)
    return False
