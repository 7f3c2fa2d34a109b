"""Comparing formulas by their values at a few fixed points."""

import cmath
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import permutations

from gauss_uq.text.values.compare_names import similarity
from gauss_uq.text.values.expressions import Expression, evaluate, parse, variables
from gauss_uq.text.values.value import (
    CONSISTENT,
    EQUAL,
    UNRELATED,
    ValueComparison,
    best,
    different,
)

Sides = tuple[Expression, ...]
_MAX_RENAMED = 3
_MAX_SIDES = 4


@lru_cache(maxsize=1024)
def compare_formulas(claimed: str, found: str) -> ValueComparison:
    if claimed.replace(" ", "") == found.replace(" ", ""):
        return EQUAL
    results = [_compare(a, b) for a in _readings(claimed) for b in _readings(found)]
    if not results:  # Notation that we can't parse differs only if it is nearly the same.
        alike = similarity(*(re.sub(r"[ ()]", "", formula) for formula in (claimed, found)))
        return CONSISTENT if alike == 1 else different(0.5) if alike > 0.85 else UNRELATED
    return best(results)


def constant_of(formula: str) -> float | None:
    """The value of a formula without variables, such as π/4."""
    for sides in _readings(formula):
        if not variables(sides[-1]) and (value := _value(sides[-1], {})) and not value.imag:
            return value.real if cmath.isfinite(value) else None
    return None


def _readings(formula: str) -> set[Sides]:
    # Plain text drops the mark of a subscript: pK_a is written pKa.
    spellings = {formula, re.sub(r"_(?=\(?[A-Za-z])", "", formula)}
    readings = (parse(text, tight=tight) for text in spellings for tight in (False, True))
    return {sides[:_MAX_SIDES] for sides in readings if sides}


def _value(node: Expression, point: Mapping[str, complex]) -> complex:
    try:
        return evaluate(node, point)
    except (ArithmeticError, ValueError):
        return cmath.nan


def _points(names: frozenset[str]) -> Iterator[dict[str, complex]]:
    for seed in ("first", "second point"):
        yield {n: 0.5 + zlib.crc32(f"{n}{seed}{n}".encode()) % 9973 / 7001 + 0j for n in names}


def _close(a: complex, b: complex) -> bool:
    return cmath.isclose(a, b, rel_tol=1e-9)


def _names(sides: Sides) -> frozenset[str]:
    return frozenset().union(*map(variables, sides))


def _compare(a: Sides, b: Sides) -> ValueComparison:
    own, other = _names(a), _names(b)
    if (result := _agree(a, b, {})).agrees:
        return result
    # Other letters for the same things: only letters that the other side lacks are renamed.
    spare, missing = sorted(other - own), sorted(own - other)
    if 0 < len(spare) == len(missing) <= _MAX_RENAMED:
        for names in permutations(missing):
            renamed = dict(zip(spare, names, strict=True))
            if _agree(a, b, renamed).agrees:
                changed = {new for old, new in renamed.items() if old.lower() != new.lower()}
                return _judge_renaming(a, changed)
    if not own and not other:
        return different(0.6)
    shared = len(own & other) / len(own | other)
    return different(0.9 * shared) if shared >= 0.4 else UNRELATED


def _judge_renaming(sides: Sides, changed: set[str]) -> ValueComparison:
    """A = lw is A = bh with other letters throughout, but F = mv is not F = ma."""
    inputs = variables(sides[-1]) or _names(sides)
    if not changed & inputs or inputs <= changed:
        return CONSISTENT
    return different(0.4) if changed <= inputs else UNRELATED


def _is_name(node: Expression) -> bool:
    """Whether a side is only letters, as in "KE" and "f(x)"."""
    if node.operands:
        return node.symbol == "*" and all(map(_is_name, node.operands))
    return node.symbol[0].isalpha()


def _agree(a: Sides, b: Sides, renamed: Mapping[str, str]) -> ValueComparison:
    b = tuple(_rename(side, renamed) for side in b)
    points = list(_points(_names(a + b)))

    def same(x: Expression, y: Expression) -> bool:
        return all(_close(_value(x, point), _value(y, point)) for point in points)

    if len(a) == len(b) and all(map(same, a, b)):
        return EQUAL
    if len(a) == 1 or len(b) == 1:
        return EQUAL if any(same(x, y) for x in a for y in b) else UNRELATED
    if len(a) > 2 or len(b) > 2:  # a chain of steps holds the shorter chain
        short, long = sorted((a, b), key=len)
        held = len(short) < len(long) and all(any(same(x, y) for y in long) for x in short)
        return CONSISTENT if held else UNRELATED
    ratios = [_residual(a, p) / (_residual(b, p) or cmath.nan) for p in points]
    if _names(a) and ratios[0] and _close(*ratios):
        return EQUAL
    if _names(a) == _names(b) and (_solves(a, b, points) or _solves(b, a, points)):
        return EQUAL
    # "A = πr²" and "S = πr²" give one expression two names.
    named = _is_name(a[0]) and _is_name(b[0]) and variables(a[1])
    return CONSISTENT if named and same(a[1], b[1]) else UNRELATED


def _rename(node: Expression, names: Mapping[str, str]) -> Expression:
    operands = tuple(_rename(operand, names) for operand in node.operands)
    return Expression(names.get(node.symbol, node.symbol), operands)


def _residual(sides: Sides, point: Mapping[str, complex]) -> complex:
    return _value(sides[0], point) - _value(sides[1], point)


def _solves(solved: Sides, equation: Sides, points: list[dict[str, complex]]) -> bool:
    """Whether `solved` gives one variable in a way that satisfies `equation`."""
    name, expression = sorted(solved, key=lambda side: bool(side.operands))
    if name.operands or not variables(name):
        return False
    placed = [point | {name.symbol: _value(expression, point)} for point in points]
    return all(_close(_value(equation[0], p), _value(equation[1], p)) for p in placed)


def compare_chemicals(claimed: str, found: str) -> ValueComparison:
    if claimed == found:
        return EQUAL
    a, b = _atoms(claimed), _atoms(found)
    return CONSISTENT if a == b else different(0.8 if a.keys() == b.keys() else 0.3)


def _atoms(formula: str) -> Counter[str]:
    atoms: Counter[str] = Counter()
    for group, times, plain in re.findall(r"\((\w+)\)(\d+)|(\w+)", formula):
        for element, count in re.findall(r"([A-Z][a-z]?)(\d*)", group or plain):
            atoms[element] += int(count or 1) * int(times or 1)
    return atoms
