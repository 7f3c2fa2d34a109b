"""Finding mathematical and chemical formulas in prose."""

import re
import unicodedata
from collections.abc import Iterator

from gauss_uq.text.values.context import word_set
from gauss_uq.text.values.expressions import (
    FUNCTIONS,
    MAX_LENGTH,
    Expression,
    normalise,
    parse,
    variables,
)
from gauss_uq.text.values.figures import read_figure
from gauss_uq.text.values.units import read_unit
from gauss_uq.text.values.value import Name, Value, ValueKind, value_at

_SIGNS = re.compile(r"[=^²³⁴√π\\*×·+]|[\w)]/[\d(]|\d/[A-Za-z]|\)/|[OΘ]\(|(?:sin|cos|tan|ln|sqrt)\(")
_CHUNK = re.compile(r"(?:\\[^()\[\]\s]|(?<=\d),(?=\d{3})|[^\s$,;:\\])+")
_MATH = re.compile(r"[\w=≈^*/+\-−–±×·⋅÷√(){}\[\].,\\⁻⁺]+")
_LETTERS = re.compile(r"\\[A-Za-z]+|_\{?[A-Za-z]+|[A-Za-z]+")
_OPERATOR = "=≈^*/+-−–±×·⋅÷"
_LATEX_OPERATORS = (r"\times", r"\cdot", r"\div", r"\pm", r"\approx")
_NAME = re.compile(r"[^\W\d](?:[\w ]|_\(\w+\))*")
_SHORT_WORDS = word_set(
    "is of to in on or by as at if it be we so an do no up us my he me the and for are was but not "
    "you can has its per our use get let all any one two six ten via out how why who see "
    "his her"
)
_RESULT = re.compile(r" ?(?:[=≈]|\\approx) ?[-−]?[\d.,]+$")
_ELEMENTS = (
    "He|Li|Be|Ne|Na|Mg|Al|Si|Cl|Ar|Ca|Ti|Cr|Mn|Fe|Co|Ni|Cu|Zn|Ga|Ge|As|Se|Br|Sr|Zr|Mo|Ag|Cd|Sn|Sb|"
    "Xe|Cs|Ba|Pt|Au|Hg|Pb|Bi|[HBCNOFPSKVIWU]"
)
_COUNT = r"(?:[1-9]\d?|[₀-₉]{1,2}|_\d|_\{\d\d?\})"
_ATOMS = rf"(?:(?:{_ELEMENTS}){_COUNT}?){{1,12}}"
_CHEMICAL = re.compile(rf"{_ATOMS}(?:\({_ATOMS}\){_COUNT}){{0,2}}(?![\w-])")
_COMMON_ATOMS = re.compile(
    r"[ONH][23]$|(?![A-Z]{2,}[A-NP-Z]\d$)(?=.*(?:[OH]|[A-Z][a-z]))[A-Z].*[A-Z]"
)


def read_chemical(text: str, start: int) -> Value | None:
    if not (match := _CHEMICAL.match(text, start)):
        return None
    key = re.sub(r"[_{}]", "", unicodedata.normalize("NFKC", match[0]))
    subscripted = key != match[0]
    if not re.search(r"\d", key) or not (subscripted or _COMMON_ATOMS.match(key)):
        return None
    if re.search(r"(?<!\d)1(?!\d)", key):  # H1N1
        return None
    return value_at(ValueKind.FORMULA, text, start, match.end(), Name("chemical", key))


def find_formulas(text: str) -> dict[int, Value]:
    """The mathematical formulas in the text, by where they start."""
    if not _SIGNS.search(text):
        return {}
    formulas = {}
    for run in _runs(text):
        start, end = _trim(text, *run)
        if (result := _RESULT.search(text, start, end)) and "=" in text[start : result.start()]:
            end = result.start()  # In "A = πr² = 78.5 cm²", the result is a value of its own.
        written = text[start:end]
        if _SIGNS.search(written) and _is_formula(written, key := normalise(written)):
            formulas[start] = value_at(ValueKind.FORMULA, text, start, end, Name("math", key))
    return formulas


def _runs(text: str) -> Iterator[tuple[int, int]]:
    """Stretches of operators, figures and short groups of letters."""
    start = end = 0
    previous = ""
    for match in _CHUNK.finditer(text):
        chunk = match[0].rstrip(".?!")
        is_math = _is_math(chunk) and not _is_unit(text, end, previous)
        if not (is_math and previous and _continues(previous, text[end : match.start()], chunk)):
            if previous and end - start <= MAX_LENGTH:
                yield start, end
            start = match.start()
        previous, end = (chunk, match.start() + len(chunk)) if is_math else ("", end)
    if previous and end - start <= MAX_LENGTH:
        yield start, end


def _is_math(chunk: str) -> bool:
    if len(chunk) > MAX_LENGTH or not _MATH.fullmatch(chunk):
        return False
    for word in _LETTERS.findall(chunk):
        short = len(word) <= 3 and (
            word.lower() not in _SHORT_WORDS or not chunk.strip("()").isalpha()
        )
        if not (short or word[0] in "\\_" or word in FUNCTIONS or word[:-1] in FUNCTIONS):
            return False
    return True


def _is_unit(text: str, end: int, previous: str) -> bool:
    is_figure = previous[-1:].isdigit() and previous[-2:-1] not in ("^", "/", "_")
    return is_figure and read_unit(text, end) is not None


def _continues(previous: str, gap: str, chunk: str) -> bool:
    """Whether two neighbouring chunks belong together. "Is a x + 1" starts at the x."""
    if gap.strip():
        return False
    if previous[-1] in _OPERATOR + "({" or chunk[0] in _OPERATOR + ")}":
        return True
    if previous.endswith(_LATEX_OPERATORS) or chunk.startswith(_LATEX_OPERATORS):
        return True
    if previous in ("a", "A", "I") or chunk in ("a", "I") or chunk.startswith(("(", "[")):
        return previous in FUNCTIONS or previous.endswith((")", "}")) or "\\" in previous
    return not any(
        len(word) > 1
        and word.isalpha()
        and word.isascii()
        and word not in (*FUNCTIONS, "pi")
        and not (word is chunk and (previous.endswith((")", "}", "½")) or "\\" in previous))
        for word in (previous, chunk)
    )


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Drop loose operators, and brackets that belong to the prose."""
    while start < end:
        unclosed = text.count("(", start, end) - text.count(")", start, end)
        if (
            text[start] in " =≈*/+×·–"
            or text.startswith("- ", start)
            or (text[start] == "(" and unclosed > 0)
        ):
            start += 1
        elif text[end - 1] in _OPERATOR + " " or (text[end - 1] == ")" and unclosed < 0):
            end -= 1
        else:
            break
    return start, end


def _is_formula(written: str, key: str) -> bool:
    """Plain arithmetic and "x = 5" are left to be read as numbers, and "m/s²" as a unit."""
    sides = parse(key, tight=False)
    if sides is None:
        whole = key.count("(") == key.count(")")
        return whole and "\\" in written and "=" in written and "\\text" not in written
    name, _, rest = key.partition("=")
    if rest and _NAME.fullmatch(name):
        figure = read_figure(rest := rest.strip(" -"), 0)
        unit = read_unit(rest, figure.end) if figure else None
        if figure and (unit or figure).end == len(rest):
            return False
        sides = (Expression("name"), *sides[1:])
    symbolic = [side for side in sides if side.operands and variables(side)]
    if not symbolic:
        return bool(re.search(r"π|sqrt", key)) and any(side.operands for side in sides)
    if len(sides) > 1:
        return True
    if re.search(r"/(?:tcp|udp)|^\([A-Z]+\) ", written):  # "80/tcp", "(EC) 261/2004"
        return False
    unit = read_unit(written, len(written) - len(written.lstrip("-−(.0123456789")))
    if unit and not re.search(r"[+*×·(]|\d/|/\d", written[unit.end :]):
        return False
    # "Ctrl+C", "5G/4G" and "Q1/2" have no lower-case variable or strong sign.
    return bool(re.search(r"[\^²³√π\\(]|(?<![A-Za-z])[a-z]{1,3}(?![A-Za-z])", written))
