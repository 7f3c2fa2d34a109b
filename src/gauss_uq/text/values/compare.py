"""How a value that was found in the evidence bears on a claimed one."""

import re

from gauss_uq.text.values import dates, times
from gauss_uq.text.values.compare_amounts import compare_amounts
from gauss_uq.text.values.compare_formulas import compare_chemicals, compare_formulas, constant_of
from gauss_uq.text.values.compare_names import compare_names
from gauss_uq.text.values.value import (
    CONSISTENT,
    EQUAL,
    UNRELATED,
    Amount,
    Date,
    Day,
    Form,
    Name,
    Relation,
    Time,
    Value,
    ValueComparison,
    best,
    different,
)


def compare_values(claimed: Value, found: Value) -> Relation:
    """How `found` bears on `claimed`, if both are about the same thing."""
    return _compare(claimed, found).relation


def closeness(claimed: Value, found: Value) -> float:
    """How much two different values look like rivals for one slot, from 0 to 1.

    Values that agree give 1, and unrelated ones 0.
    """
    return _compare(claimed, found).closeness


def _compare(claimed: Value, found: Value) -> ValueComparison:
    a, b = claimed.content, found.content
    if isinstance(a, Amount) and isinstance(b, Amount):
        return compare_amounts(a, b)
    if type(a) is not type(b):
        return _compare_kinds(claimed, found)
    if claimed.ends or found.ends:
        return _compare_periods(claimed, found)
    if isinstance(a, Date) and isinstance(b, Date):
        return dates.compare_dates(a, b)
    if isinstance(a, Time) and isinstance(b, Time):
        return times.compare_times(a, b)
    assert isinstance(a, Name)
    assert isinstance(b, Name)
    if a.sort == b.sort == "math":
        return compare_formulas(a.key, b.key)
    if a.sort == b.sort == "chemical":
        return compare_chemicals(a.key, b.key)
    return compare_names(a, b)


def _compare_periods(claimed: Value, found: Value) -> ValueComparison:
    """Two periods must share both ends: a life from 1921 is not one from 1925."""
    if claimed.ends and found.ends:
        ends = [_compare(a, b) for a, b in zip(claimed.ends, found.ends, strict=True)]
        if UNRELATED in ends:
            return UNRELATED
        if all(end.agrees for end in ends):
            return EQUAL if ends == [EQUAL, EQUAL] else CONSISTENT
        return different(0.9 if any(end.agrees for end in ends) else 0.55)
    period, point = (claimed, found) if claimed.ends else (found, claimed)
    nearest = best(_compare(point, end) for end in period.ends)
    match point.content, period.ends[0].content, period.ends[1].content:
        case Date() as day, Date() as first, Date() as last if dates.lies_between(day, first, last):
            return CONSISTENT
        case Time() as time, Time() as start, Time() as end if times.lies_between(time, start, end):
            return CONSISTENT
    return nearest.weakened()


def _compare_kinds(claimed: Value, found: Value) -> ValueComparison:
    """Digits can be read as a number in one sentence and as a year or a version in another."""
    if claimed.text == found.text:
        return EQUAL
    if isinstance(claimed.content, Amount):
        number, amount, other = claimed, claimed.content, found
    elif isinstance(found.content, Amount):
        number, amount, other = found, found.content, claimed
    else:
        return UNRELATED
    content = other.content
    if isinstance(content, Name) and content.sort != "math":
        return _compare_digits(number, amount, content)
    if isinstance(content, Date) and any(_names_day(number, amount, d) for d in content.readings):
        return CONSISTENT
    if not (reread := _as_amount(other)):
        return UNRELATED
    result = compare_amounts(*((amount, reread) if number is claimed else (reread, amount)))
    if isinstance(content, Date):
        if result.agrees and reread.low in (amount.low, amount.high):
            return result
        rivals = content.maybe_number and not amount.units and 100 <= amount.high < 100_000
        return result if rivals else UNRELATED
    return result


def _names_day(number: Value, amount: Amount, day: Day) -> bool:
    """Whether "the 20th" or "5/20" is that day."""
    if amount.form is Form.ORDINAL:
        return amount.low == day.day
    return number.text in (f"{day.month}/{day.day}", f"{day.day}/{day.month}")


def _as_amount(value: Value) -> Amount | None:
    if isinstance(value.content, Name):
        constant = constant_of(value.content.key)
        return None if constant is None else Amount(constant, constant, 1e-9, Form.SCALED)
    texts = [end.text for end in value.ends or (value,)]
    if isinstance(value.content, Date) and all(text.isdecimal() for text in texts):
        return Amount(float(texts[0]), float(texts[-1]))
    return None


def _compare_digits(number: Value, amount: Amount, name: Name) -> ValueComparison:
    if name.sort == "digits" and not amount.units:
        digits = re.sub(r"[ ,-]", "", number.text)
        if digits.isdecimal() and (digits == name.key or min(len(digits), len(name.key)) > 3):
            return compare_names(Name("digits", digits), name)
    if amount.units or amount.per or not re.fullmatch(r"\d+(?:\.\d+)?", number.text):
        return UNRELATED
    if name.sort == "version" and not amount.noun:
        result = compare_names(Name("version", number.text), name)
        if "." in number.text and "." in name.key:
            return result
        return result if result.agrees else different(0.2)
    if name.sort == "code" and re.sub(r"^[a-z]+", "", name.key) == number.text and not amount.noun:
        return CONSISTENT if len(number.text) > 1 else UNRELATED  # "SHA 256" and "SHA-256"
    return UNRELATED
