"""Reading a unit or a rate, and converting between units with Pint."""

import re
import threading
from functools import cache
from typing import Any, NamedTuple

from gauss_uq.text.values.context import is_plural, word_after
from gauss_uq.text.values.figures import read_figure
from gauss_uq.text.values.unit_names import CURRENCIES, DEFINITIONS, NAMES, SYMBOLS


class Unit(NamedTuple):
    readings: tuple[str, ...]
    per: tuple[tuple[float, str], ...]
    end: int


class Conversion(NamedTuple):
    """`x` of a unit is `x * factor + offset` of `root`."""

    factor: float
    offset: float
    root: str


_LETTERS = r"[A-Za-zµμΩł]{1,16}"
_GAP = re.compile(r"(?:\\[,; !]|[ \xa0\u2009\u202f~-])?(\\(?:text|mathrm)\{ ?)?")
_AREA = re.compile(r"(?ai:(square[ -]|sq\.?[ -]?)|(?:cubic|cu\.?)[ -])")
_SPELLINGS = (
    re.compile(rf"{_LETTERS}(?:[ -]{_LETTERS}){{3}}"),
    re.compile(rf"{_LETTERS}(?:[ -]{_LETTERS}){{2}}"),
    re.compile(rf"(?:{_LETTERS}\.?|U\.S\.|°)[ -]{_LETTERS}"),
    re.compile(rf"[°º]?{_LETTERS}"),
    re.compile(r"[°º℃℉%％‰′″€£¥₹₽¢$](?!\d)"),
)
_LATEX = re.compile(r"\\%|\^\{?\\circ\}?(?: ?(?:\\text\{)?([CF])\b\}?)?")
_POWER = re.compile(r"(?:\^?([23])(?!\d)|\^\{([23])\}|([²³]))| (squared|cubed)\b")
_POWERS = {"2": 2, "²": 2, "squared": 2, "3": 3, "³": 3, "cubed": 3}
_INCHES = re.compile(r"$|[.,;:)/²³]| ?[x×(]| (?:long|wide|tall|high|deep|thick|of|by)\b")
_PER = re.compile(r" ?/ ?\(?|[·⋅]|[ -]per[ -]| (?:for|in) (?:each|every) |( an? | each | every )")
_OTHER_PER = re.compile(r"(?: ?/ ?| per )[a-z]{2,14}(?=/| per | an? |,? (?:month|year|annual))")
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week"}
_ADVERBS |= {"monthly": "month", "yearly": "year", "annually": "year", "per annum": "year"}
_ADVERB = re.compile(rf" ({'|'.join(_ADVERBS)})\b")
DURATIONS = frozenset(("second", "minute", "hour", "day", "week", "fortnight", "month", "year"))
_LOCK = threading.Lock()


def read_unit(text: str, position: int) -> Unit | None:
    """The unit that follows a figure which ends at `position`."""
    if latex := _LATEX.match(text, position):
        symbol = "%" if latex[0] == r"\%" else f"°{latex[1] or ''}"
        return Unit(tuple(SYMBOLS[symbol].split("|")), (), latex.end())
    gap = _GAP.match(text, position)
    assert gap
    area = _AREA.match(text, gap.end())
    if not (spelled := _read_spelling(text, area.end() if area else gap.end())):
        return None
    name, end = spelled
    power = (2 if area[1] else 3) if area else 1
    if name.endswith(("meter", "second", "foot", "inch", "mile")) and (
        raised := _POWER.match(text, end)
    ):
        power, end = _POWERS[raised[raised.lastindex or 0]], raised.end()
    if text[end : end + 1].isalnum():
        return None
    if gap[1] and text.startswith("}", end):
        end += 1
    name, _, per = name.partition("/")
    readings = [unit if power == 1 else f"({unit})**{power}" for unit in name.split("|") if unit]
    if power > 1 and "|" in name:
        return None
    return Unit(tuple(readings), ((1.0, per),) if per else (), end)


def _read_spelling(text: str, start: int) -> tuple[str, int] | None:
    for pattern in _SPELLINGS:
        if not (match := pattern.match(text, start)):
            continue
        spelling = match[0].replace("-", " ")
        if spelling == "p" and not re.search(r"(?<!\d)\d\d?$", text[max(0, start - 3) : start]):
            return None  # 20p is money, but 1080p and "p. 20" are not
        if spelling == "in" and not _INCHES.match(text, match.end()):
            return None
        acronym = len(spelling) <= 3 and spelling.isupper()  # "the 2002 SEC title"
        if name := SYMBOLS.get(spelling) or (None if acronym else NAMES.get(spelling.lower())):
            return name, match.end()
    return None


def read_rate(
    text: str, position: int, is_price: bool = False
) -> tuple[tuple[tuple[float, str], ...], int]:
    """The denominators at `position` ("/kg/day", "per 100 g", "a month", "daily") and their end."""
    per: list[tuple[float, str]] = []
    start = end = position
    for _ in range(3):
        adverb = _ADVERB.match(text, position)
        if adverb and not is_plural(word_after(text, adverb.end())):  # "120 monthly payments"
            return (*per, (1.0, _ADVERBS[adverb[1]])), adverb.end()
        if not (link := _PER.match(text, position)) or (link[0] in "·⋅" and not per):
            break
        # In "5 mg every 8 hours" and "180 °C/350 °F", the second figure is a value of its own.
        counted = "per" in link[0] or text.endswith(("mg", "mcg", "µg", " L"), 0, position)
        count = read_figure(text, link.end()) if counted and not link[1] else None
        unit = read_unit(text, count.end if count else link.end())
        # "A" and "each" make a rate only of a duration, or after a price: "$0.62 a mile".
        if unit and unit.readings and (is_price or not link[1] or unit.readings[0] in DURATIONS):
            per.append(((count.value if count else 0) or 1.0, unit.readings[0]))
            position = end = unit.end
        elif other := _OTHER_PER.match(text, position):
            position = other.end()
        else:
            break
    closes = text.startswith(")", end) and "(" in text[start:end]
    return tuple(per), end + closes


def is_money(unit: str) -> bool:
    return unit.removeprefix("cent_") in CURRENCIES


@cache
def conversion_of(unit: str) -> Conversion:
    """The unit in root units. The cache is small, since units come from a fixed list."""
    with _LOCK:
        registry, name = _registry(), unit.removeprefix("~")
        zero, one = (registry.Quantity(x, name).to_root_units() for x in (0.0, 1.0))
        root = "*".join(
            base if power == 1 else f"{base}^{power:g}" for base, power in sorted(one.unit_items())
        )
        return Conversion(one.magnitude - zero.magnitude, zero.magnitude, root)


@cache
def _registry() -> Any:
    import pint  # Slow to load, and only needed once two units differ.

    registry: Any = pint.UnitRegistry()
    for definition in DEFINITIONS:
        registry.define(definition)
    return registry


def ratio(source: str, target: str) -> float | None:
    """How many of `target` make one `source`, or None if one isn't a multiple of the other."""
    if source == target:
        return 1.0
    a, b = conversion_of(source), conversion_of(target)
    return a.factor / b.factor if a.root == b.root and a.offset == b.offset else None
