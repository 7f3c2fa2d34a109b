"""Reading one figure, in digits or in words, with its fraction and its magnitude."""

import re
import unicodedata
from typing import NamedTuple

from gauss_uq.text.values.context import is_plural, word_after
from gauss_uq.text.values.value import Form


class Figure(NamedTuple):
    value: float
    step: float
    end: int
    form: Form = Form.PLAIN
    scale: float = 1.0


def _numbered(small: str, tens: str) -> dict[str, int]:
    return {word: n for n, word in enumerate(small.split())} | {
        word: 10 * n for n, word in enumerate(tens.split(), 2)
    }


CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    "twenty thirty forty fifty sixty seventy eighty ninety",
)
ORDINALS = _numbered(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth",
    "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth",
)
_SCALES = {"dozen": 12.0, "hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "million": 1e6}
_SCALES |= {"crore": 1e7, "billion": 1e9, "trillion": 1e12, "quadrillion": 1e15}
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mm": 1e6, "mil": 1e6, "mln": 1e6, "b": 1e9}
_SHORT_SCALES |= {"bn": 1e9, "t": 1e12, "tn": 1e12}
_PARTS = {word: n for word, n in ORDINALS.items() if n > 2} | {"quarter": 4, "half": 2}
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−", "0123456789-+-")

_VULGAR = "[¼-¾⅐-⅞]"
_FRACTION = re.compile(
    r"(?:(?P<whole>\d{1,4})(?:[ -]|(?!\d)))?"
    rf"(?:(?P<vulgar>{_VULGAR})|(?P<top>\d{{1,3}})[/⁄](?P<bottom>\d{{1,4}})(?![\d/]|[.,]\d)"
    r"|\\[dt]?frac\{(?P<above>\d{1,9})\}\{(?P<below>\d{1,9})\})"
)
_DIGITS = re.compile(
    r"(?:(?<!\d,)(?P<european>\d{1,3}(?:\.\d{3}){0,4}),(?P<cents>\d\d?)(?!,?\d)"
    r"|(?P<grouped>[1-9]\d{0,2}(?:(?:,\d\d){0,3}(?:(?:,|\{,\}|\\,|['’\u2009\u202f\xa0])\d{3}){1,7}"
    r"|(?: \d{3}){0,3} \d00(?!-[a-z])))(?!\d)|(?P<plain>\d{1,15})(?!\d)|(?=\.\d))"
    r"(?:\.(?P<decimals>\d{1,20})(?!\d))?"
)
_EXPONENT = re.compile(
    r"[eE](?P<e>[-+−]?\d\d?)(?!\w)"
    r"|(?P<times> ?(?:[×x*·]|\\times|\\cdot) ?10)?"
    r"(?:(?:\^|\*\*)(?P<open>[{(])?(?P<power>[-+−]?\d\d?)(?(open)[})]|(?!\d))"
    r"|(?P<raised>⁻?[⁰¹²³⁴-⁹]{1,2}))"
)
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_WORD = re.compile(r"[ \xa0-]?([A-Za-z]{1,12})(?![^\W_]|['’]\w)")
_AND_PART = re.compile(r"[ -]and[ -](a|one|two|three)[ -](half|third|quarter)s?\b")
_OF_A = re.compile(r"(?: of)?[ -]an?(?= (?:dozen|hundred|thousand|[mb]illion|trillion))")


def read_figure(text: str, start: int, *, money: bool = False) -> Figure | None:
    """The figure at `start`. After a currency sign, "5m" is five million."""
    in_words = text[start : start + 1].isalpha()
    figure = _read_words(text, start) if in_words else _read_digits(text, start)
    if figure is None or figure.form is Form.ORDINAL:
        return figure
    figure = add_part(text, figure)
    if figure.form is Form.FRACTION and (article := _OF_A.match(text, figure.end)):
        figure = figure._replace(end=article.end())
    for _ in range(2):
        word = _WORD.match(text, figure.end)
        if not word or not (scale := _scale(word, money=money)):
            break
        form = Form.SCALED if scale > 100 else Form.PLAIN
        step = figure.step * scale if scale > 100 else 1.0
        figure = Figure(figure.value * scale, step, word.end(), form, figure.scale * scale)
    return figure


def add_part(text: str, figure: Figure) -> Figure:
    """The figure with an "and a half" that follows it."""
    if not (part := _AND_PART.match(text, figure.end)):
        return figure
    added = CARDINALS.get(part[1], 1) / _PARTS[part[2]]
    return figure._replace(value=figure.value + added * figure.scale, step=0.1, end=part.end())


def _scale(word: re.Match[str], *, money: bool) -> float | None:
    name = word[1].lower()
    if name in _SCALES or name in ("lakhs", "crores"):
        return _SCALES[name.removesuffix("s")]
    counts = word[0] == "m" and is_plural(word_after(word.string, word.end()))  # "5m users"
    if money or name in ("bn", "mn", "mln") or word[0] in ("k", "K", "M", "B") or counts:
        return None if word[0].startswith("-") else _SHORT_SCALES.get(name)
    return None


def _read_digits(text: str, start: int) -> Figure | None:
    if fraction := _read_fraction(text, start):
        return fraction
    if not (match := _DIGITS.match(text, start)) or match.end() == start:
        return None
    whole = re.sub(r"\D", "", match["european"] or match["grouped"] or match["plain"] or "0")
    decimals = match["cents"] or match["decimals"] or ""
    value, step, end = float(f"{whole}.{decimals}"), 10.0 ** -len(decimals), match.end()
    if power := _EXPONENT.match(text, end):
        exponent = int((power["e"] or power["power"] or power["raised"]).translate(SUPERSCRIPTS))
        end = power.end()
        if power["e"] or power["times"]:
            return Figure(value * 10.0**exponent, step * 10.0**exponent, end, Form.SCALED)
        if 0 < value <= 100:
            return Figure(value**exponent, min(1.0, value**exponent), end)
        end = match.end()
    if not decimals and (suffix := _ORDINAL.match(text, end)):
        return Figure(value, 1.0, suffix.end(), Form.ORDINAL)
    return Figure(value, step, end, Form.GROUPED if match["grouped"] else Form.PLAIN)


def _read_fraction(text: str, start: int) -> Figure | None:
    if not (match := _FRACTION.match(text, start)):
        return None
    if match["vulgar"]:
        part = unicodedata.numeric(match["vulgar"])
    else:
        top, bottom = int(match["top"] or match["above"]), int(match["bottom"] or match["below"])
        # 120/80 and 24/7 are pairs of numbers, but 5/3 and 22/7 are fractions.
        pair = match["top"] and top >= bottom and (bottom > 9 or (top, bottom) == (24, 7))
        if not bottom or pair:
            return None
        part = top / bottom
    return Figure(int(match["whole"] or 0) + part, 1e-6, match.end(), Form.FRACTION)


def _read_words(text: str, start: int) -> Figure | None:
    if not (first := _WORD.match(text, start)):
        return None
    name = first[1].lower()
    if name == "half":
        return Figure(0.5, 1e-6, first.end(), Form.FRACTION)
    article = name in ("a", "an")
    figure = Figure(1.0, 1.0, first.end()) if article else _read_cardinal(text, start)
    if figure is None or figure.form is Form.ORDINAL:
        return figure
    if word := _WORD.match(text, figure.end):
        name = word[1].lower()
        parts = _PARTS.get(name if figure.value == 1 else name.removesuffix("s"), 0)
        # "A third option" counts, where "a third of them" divides.
        counts = (
            article and name != "half" and not re.match(r" of\b|[^\w -]|$", text[word.end() :][:4])
        )
        if figure.value < parts and not counts and (figure.value == 1 or name.endswith("s")):
            return Figure(figure.value / parts, 1e-6, word.end(), Form.FRACTION)
        if name == "point" and not article:
            return _read_decimals(text, figure, word.end())
        if article and name in _SCALES:
            return _read_cardinal(text, first.end(), group=1)
    return None if article else figure


def _read_decimals(text: str, whole: Figure, position: int) -> Figure:
    for _ in range(6):
        word = _WORD.match(text, position)
        if not word or (digit := CARDINALS.get(word[1], 10)) > 9:
            break
        position = word.end()
        whole = Figure(whole.value + digit * whole.step / 10, whole.step / 10, position)
    return whole


def _read_cardinal(text: str, position: int, group: float = 0) -> Figure | None:
    """Words such as "two thousand and forty-first". Each must be smaller than the room left."""
    total, room, last_scale = 0.0, 100.0, float("inf")
    figure = None
    while word := _WORD.match(text, position):
        name, position = word[1].lower(), word.end()
        number = CARDINALS.get(name, ORDINALS.get(name))
        scale = _SCALES.get(name, 0)
        if name == "and" and figure and room == 100 and figure.end == word.start():
            continue
        if number is not None and number < room:
            if name == "second" and figure and (" " in word[0] or room == 100):
                break  # "a thirty second wait"
            group, room = group + number, 10 if number >= 20 else 0
            form = Form.ORDINAL if name in ORDINALS else Form.PLAIN
            figure = Figure(total + group, 1.0, position, form)
            if form is Form.ORDINAL:
                break
        elif scale in (12, 100) and 0 < group < 100:
            group, room = group * scale, 100 if scale == 100 else 0
            figure = Figure(total + group, 1.0, position, Form.PLAIN, scale)
        elif 100 < scale < last_scale and group:
            total, group, room, last_scale = total + group * scale, 0, 100, scale
            figure = Figure(total, scale, position, Form.SCALED, scale)
        else:
            break
    return figure
