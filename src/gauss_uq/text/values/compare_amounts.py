"""Comparing numbers and quantities: conversion, rounding, hedges, bounds and ranges."""

import math
from dataclasses import replace

from gauss_uq.text.values.units import conversion_of, is_money, ratio
from gauss_uq.text.values.value import (
    CONSISTENT,
    EQUAL,
    UNRELATED,
    Amount,
    Bound,
    Form,
    ValueComparison,
    best,
    different,
)

_LOWER, _UPPER = (Bound.AT_LEAST, Bound.OVER), (Bound.AT_MOST, Bound.UNDER)
# Units that measure different things, yet get written for each other.
_CONFUSED = (
    ("milligram", "milliliter", "international_unit", "milliequivalent", "mole"),
    ("percent", "percentage_point"),
    ("day", "business_day"),
    ("watt", "watt_hour", "volt", "ampere", "ampere_hour"),
    ("meter", "(meter)**2"),
    ("(meter)**2", "(meter)**3"),
)


def compare_amounts(claimed: Amount, found: Amount) -> ValueComparison:
    if (claimed.form is Form.ORDINAL) != (found.form is Form.ORDINAL):
        bare = not (claimed.units or found.units or claimed.noun or found.noun)
        return CONSISTENT if bare and _same_figures(claimed, found) else UNRELATED
    if (claimed.interval and _is_frequency(found)) or (found.interval and _is_frequency(claimed)):
        return _compare_frequencies(*((claimed, found) if claimed.interval else (found, claimed)))
    if bool(claimed.units) != bool(found.units):
        return _compare_with_bare(claimed, found)
    if claimed.units == found.units:
        unit = claimed.units[0] if claimed.units else ""
        return _compare_in(claimed, unit, found, unit)
    # A unit that both can be read in is the one meant: "5 dollars" is not 5 USD against 5 CAD.
    shared = [(unit, unit) for unit in claimed.units if unit in found.units]
    pairs = shared[:1] or [(a, b) for a in claimed.units for b in found.units]
    return best(_compare_in(claimed, a, found, b) for a, b in pairs)


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-12)


def _same_figures(a: Amount, b: Amount) -> bool:
    return _close(a.low, b.low) and _close(a.high, b.high)


def _scaled(amount: Amount, factor: float, offset: float = 0.0) -> Amount:
    low, high = (float(f"{x * factor + offset:.12g}") for x in (amount.low, amount.high))
    return replace(
        amount,
        low=round(low, 9) if offset else low,
        high=round(high, 9) if offset else high,
        step=amount.step * factor,
    )


def _is_frequency(amount: Amount) -> bool:
    return not amount.units and len(amount.per) == 1 and amount.low > 0


def _compare_frequencies(interval: Amount, frequency: Amount) -> ValueComparison:
    """ "Every 12 hours" against "twice a day"."""
    count, unit = frequency.per[0]
    if not interval.units or not (factor := ratio(unit, interval.units[0])):
        return UNRELATED
    period = Amount(count * factor / frequency.high, count * factor / frequency.low)
    return CONSISTENT if _compare_figures(interval, period, 0.0).agrees else different(0.6)


def _compare_with_bare(claimed: Amount, found: Amount) -> ValueComparison:
    bare, measured = (found, claimed) if claimed.units else (claimed, found)
    if measured.units == ("percent",) and 0 < bare.high < 1 and not bare.per:
        percent = replace(_scaled(bare, 100), units=measured.units)
        pair = (claimed, percent) if claimed.units else (percent, found)
        share = _compare_figures(*pair, 0.025 * percent.high if bare.form is Form.FRACTION else 0)
        if share.agrees or bare.form is Form.FRACTION:
            return share if share.agrees else different(0.6)
    if bare.noun or (bare.per and not measured.per):
        return UNRELATED
    return CONSISTENT if _compare_figures(claimed, found, 0.0).agrees else different(0.15)


def _compare_in(claimed: Amount, unit: str, found: Amount, found_unit: str) -> ValueComparison:
    """Compare under one reading of each unit."""
    same_figures = _same_figures(claimed, found)
    factor, offset = 1.0, 0.0
    if unit != found_unit:
        target, source = conversion_of(unit), conversion_of(found_unit)
        if target.root != source.root:
            return _compare_dimensions(claimed, unit, found, found_unit)
        factor = source.factor / target.factor
        offset = (source.offset - target.offset) / target.factor
    rate, own, other = _match_rates(claimed, found)
    if own and other:
        return different(0.6) if same_figures else UNRELATED
    converted = (
        _scaled(found, factor * rate, offset) if (factor * rate, offset) != (1, 0) else found
    )
    slack = _conversion_slack(claimed, converted, unit, factor * rate, offset)
    result = _compare_figures(claimed, converted, slack)
    if result.agrees:
        per_weight = any(conversion_of(name).root == "gram" for name in own + other)
        if per_weight and unit and conversion_of(unit).root == "gram":
            return different(1.0)  # 5 mg/kg is not 5 mg
        return result.weakened() if own or other or "~" in unit + found_unit else result
    if (
        offset
        and 0 < claimed.high < 15
        and math.isclose(claimed.high, found.high * factor, rel_tol=0.03)
    ):
        return CONSISTENT  # a rise of 2 °C is one of 3.6 °F
    if result is UNRELATED:
        return result
    if same_figures and (unit != found_unit or rate != 1):
        return different(1.0)
    if unit:
        weight = 0.8 if unit == found_unit else 0.6
    else:
        named = (claimed.noun or claimed.label) and (claimed.noun or claimed.label) == (
            found.noun or found.label
        )
        weight = 0.8 if named else 0.3
        weight = 0.7 if claimed.per and found.per else weight
        weight = 0.1 if claimed.noun and found.noun and claimed.noun != found.noun else weight
    if claimed.low and _close(claimed.low, -converted.low):
        return different(1.0 if unit else 0.8)
    return different(weight * result.closeness * (0.6 if own or other else 1.0))


def _compare_dimensions(
    claimed: Amount, unit: str, found: Amount, found_unit: str
) -> ValueComparison:
    same_figures = _same_figures(claimed, found)
    if is_money(unit) and is_money(found_unit):
        return different(1.0 if same_figures else 0.3)
    roots = {conversion_of(unit).root, conversion_of(found_unit).root}
    if "business_day" in roots and "second" in roots:
        if {unit, found_unit} == {"business_day", "week"}:
            weeks = _scaled(found, 5 if found_unit == "week" else 0.2)
            if _compare_figures(claimed, weeks, 0.0).agrees:
                return CONSISTENT
        return different(0.85 if same_figures else 0.6)
    confused = any(roots <= {conversion_of(name).root for name in group} for group in _CONFUSED)
    return different(0.9) if same_figures and confused else UNRELATED


def _match_rates(claimed: Amount, found: Amount) -> tuple[float, list[str], list[str]]:
    """The factor that puts `found` over the claim's denominators, and those left unmatched."""
    factor, own, other = 1.0, [], list(found.per)
    for count, unit in claimed.per:
        for found_count, found_unit in other:
            if size := ratio(unit, found_unit):
                factor *= size * count / found_count
                other.remove((found_count, found_unit))
                break
        else:
            own.append(unit)
    return factor, own, [unit for _, unit in other]


def _round_step(amount: Amount) -> float:
    """The worth of the last digit that isn't a trailing zero."""
    step = amount.step
    while step < abs(amount.high) and _close(
        round(amount.high / step / 10) * step * 10, amount.high
    ):
        step *= 10
    return step


def _conversion_slack(
    claimed: Amount, found: Amount, unit: str, factor: float, offset: float
) -> float:
    """How far apart a figure and its rounded conversion may be. Whole multiples get nothing."""
    if offset:
        scale = conversion_of(unit)
        kelvin = claimed.high * scale.factor + scale.offset
        if kelvin > 390:  # Ovens are set in steps of 10 °C and 25 °F.
            return max(7, 0.01 * kelvin) / scale.factor
        fives = claimed.high % 5 == 0 and round((found.high - offset) / factor, 6) % 5 == 0
        return 1.2 / scale.factor if fives else (claimed.step + found.step) / 2
    multiple = max(factor, 1 / factor)
    if math.isclose(multiple, round(multiple), rel_tol=1e-9):
        return 0.0
    size = max(abs(claimed.high), abs(found.high))
    rounding = (_round_step(claimed) + _round_step(_scaled(found, 1 / factor)) * factor) / 2
    return max(0.015 * size, min(rounding, 0.085 * size))


def _hedge_slack(amount: Amount) -> float:
    if amount.bound is not Bound.ABOUT:
        return 0.0
    size = abs(amount.high)
    step = size / 5 if amount.form is Form.FRACTION else _round_step(amount)
    return max(0.025 * size, min(step / 2, 0.15 * size)) * 0.999


def _rounds_to(precise: Amount, rounded: Amount) -> bool:
    """Whether `rounded` is a plain rounding. 30 is none of 28, nor port 8000 of 8080."""
    gap, size = abs(precise.low - rounded.low), abs(rounded.low)
    if precise.step < rounded.step and gap <= rounded.step * 0.5001 and gap <= 0.048 * size:
        return not (rounded.step == 1 and _close(gap, 0.5))
    measured = rounded.form in (Form.GROUPED, Form.SCALED) or bool(rounded.units)
    step = _round_step(rounded)
    finer = _round_step(precise) < step
    return measured and finer and size >= 100 and gap < step / 2 and gap <= 0.025 * size


def _compare_figures(claimed: Amount, found: Amount, slack: float) -> ValueComparison:
    """Compare amounts in one unit. A difference's closeness is that of the figures alone."""
    bounds = {claimed.bound, found.bound}
    opposed = bool(bounds.intersection(_LOWER) and bounds.intersection(_UPPER))
    if _same_figures(claimed, found):
        if not opposed:
            return EQUAL
        # "Up to 4" and "more than 4" draw the same line.
        one_line = bounds in ({Bound.AT_MOST, Bound.OVER}, {Bound.AT_LEAST, Bound.UNDER})
        return CONSISTENT if one_line else different(0.7)
    slack = max(slack, _hedge_slack(claimed), _hedge_slack(found), 1e-12 * abs(claimed.high))
    if claimed.low != claimed.high or found.low != found.high:
        return _compare_ranges(claimed, found, slack)
    if abs(claimed.low - found.low) <= slack or _rounds_to(found, claimed):
        return CONSISTENT
    approximate = found.form is Form.SCALED or found.step < 1 or _round_step(found) >= 1e4
    if approximate and _rounds_to(claimed, found):
        return CONSISTENT
    if opposed:
        low, high = (claimed, found) if claimed.bound in _LOWER else (found, claimed)
        return UNRELATED if low.low < high.low else different(1.0)
    return CONSISTENT if _holds(claimed, found) or _holds(found, claimed) else different(1.0)


def _holds(bound: Amount, point: Amount) -> bool:
    """Whether a bound describes a plain figure. A far figure is more likely a rival limit."""
    if point.bound in _LOWER + _UPPER or bound.bound not in _LOWER + _UPPER:
        return False
    inside = (point.low - bound.low) * (1 if bound.bound in _LOWER else -1)
    reach = 0.3 if bound.bound in (Bound.OVER, Bound.UNDER) else 0.03
    return 0 <= inside <= reach * abs(bound.low)


def _compare_ranges(claimed: Amount, found: Amount, slack: float) -> ValueComparison:
    (a, b), (c, d) = sorted((claimed.low, claimed.high)), sorted((found.low, found.high))
    if (a - slack <= c and d <= b + slack) or (c - slack <= a and b <= d + slack):
        # "2–40 mg" holds "2–4 mg", but is no way of saying it.
        far = a != b and c != d and b > 0 and d > 0 and max(b / d, d / b) >= 3
        return different(0.9) if far else CONSISTENT
    for bound, low, high in ((claimed, c, d), (found, a, b)):
        end = replace(bound, bound=Bound.EXACT, low=low if bound.bound in _LOWER else high)
        if bound.low == bound.high and _holds(bound, end):
            return CONSISTENT
    overlap = min(b, d) - max(a, c)
    return different(0.6 if overlap > 0 else 1.0)
