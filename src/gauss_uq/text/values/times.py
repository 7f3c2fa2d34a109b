"""Reading and comparing times of day."""

import re

from gauss_uq.text.values.amounts import RANGE_LINK
from gauss_uq.text.values.context import word_set, words_before
from gauss_uq.text.values.figures import CARDINALS
from gauss_uq.text.values.value import (
    EQUAL,
    Time,
    Value,
    ValueComparison,
    ValueKind,
    different,
    value_at,
)

_DAY, _HALF_DAY = 86400, 43200
_ZONES: dict[str, tuple[float, ...]] = {"UTC": (0,), "GMT": (0,), "Z": (0,), "BST": (1,)}
_ZONES |= {"CET": (1, 2), "CEST": (2,), "IST": (5.5, 1), "JST": (9,), "AEST": (10,)}
for _name, _offset in (("Eastern", -5), ("Central", -6), ("Mountain", -7), ("Pacific", -8)):
    # People write "EST" all year round.
    _spellings = (_name, f"{_name[0]}T", f"{_name[0]}ST", f"{_name[0]}DT")
    _ZONES |= dict.fromkeys(_spellings, (_offset, _offset + 1))
_CLOCK = re.compile(
    r"(?:(?<=\d)T)?(?:(?P<word>[Nn]oon|[Mm]idday|[Mm]idnight)\b"
    r"|(?P<hour>[01]?\d|2[0-4])(?:(?P<mark>[:.])(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?"
    r"(?![\d:])(?:[ \xa0\u202f]?(?:(?P<half>[AaPp])(?:\.[Mm]\.|\.?[Mm]\b)|(?P<noon>noon|midnight)\b"
    r"|(?P<clock>o['’]clock)\b))?(?: (?:in the|at) (?P<part>morning|afternoon|evening|night)\b)?)"
    rf"(?: ?(?P<zone>{'|'.join(_ZONES)})\b)?(?!\w)"
)
_SPOKEN = re.compile(
    rf"([Hh]alf(?= past)|(?:a )?[Qq]uarter) (past|to) "
    rf"(1[0-2]|\d|{'|'.join(list(CARDINALS)[1:13])})\b"
)
_BEFORE_HOUR = word_set("at by until till from to before after around about")
OPENERS = word_set("noon midday midnight quarter")


def read_time(text: str, start: int) -> Value | None:
    if spoken := _SPOKEN.match(text, start):
        hour = int(spoken[3]) if spoken[3].isdecimal() else CARDINALS[spoken[3]]
        minutes = (30 if spoken[1].lower() == "half" else 15) * (-1 if spoken[2] == "to" else 1)
        seconds = (3600 * hour + 60 * minutes) % _HALF_DAY
        return value_at(
            ValueKind.TIME, text, start, spoken.end(), Time((seconds, seconds + _HALF_DAY))
        )
    if not (first := _CLOCK.match(text, start)):
        return None
    link = RANGE_LINK.match(text, first.end())
    if link and not link[2] and (not link[1] or words_before(text, start)[-1] == "between"):
        last = _CLOCK.match(text, link.end())
        if last and _is_time(last):
            offsets = _ZONES.get(first["zone"] or last["zone"], ())
            ends = tuple(
                value_at(ValueKind.TIME, text, *end.span(), Time(_readings(end), offsets))
                for end in (first, last)
            )
            return value_at(ValueKind.TIME, text, start, last.end(), ends[0].content, ends)
    if not _is_time(first):
        return None
    time = Time(_readings(first), _ZONES.get(first["zone"], ()))
    return value_at(ValueKind.TIME, text, start, first.end(), time)


def _is_time(match: re.Match[str]) -> bool:
    if match["mark"] == ":" or any(match.group("word", "half", "noon", "clock")):
        return True
    # "Take 1 in the morning" counts tablets.
    return bool(match["part"]) and words_before(match.string, match.start())[-1] in _BEFORE_HOUR


def _readings(match: re.Match[str]) -> tuple[int, ...]:
    if word := match["word"] or match["noon"]:
        return (0 if word.lower() == "midnight" else _HALF_DAY,)
    hour = int(match["hour"])
    seconds = 3600 * hour + 60 * int(match["minute"] or 0) + int(match["second"] or 0)
    if hour > 12 or (match["hour"].startswith("0") and not match["half"]):
        return (seconds % _DAY,)
    morning = seconds % _HALF_DAY
    if match["half"] or match["part"] not in (None, "night"):
        is_morning = match["half"] in ("a", "A") or match["part"] == "morning"
        return (morning if is_morning else morning + _HALF_DAY,)
    return (morning, morning + _HALF_DAY)


def compare_times(claimed: Time, found: Time) -> ValueComparison:
    shifts = {0.0}
    if claimed.offsets and found.offsets and claimed.offsets != found.offsets:
        # Zones that both keep summer time shift together.
        paired = len(claimed.offsets) == len(found.offsets)
        shifts = {
            3600 * (a - b)
            for i, a in enumerate(claimed.offsets)
            for j, b in enumerate(found.offsets)
            if i == j or not paired
        }
    gaps = {(a - b) % _DAY for a in claimed.readings for b in found.readings}
    if gaps & {shift % _DAY for shift in shifts}:
        return EQUAL
    return different(1.0 if gaps & {0, _HALF_DAY} else 0.7)


def lies_between(point: Time, first: Time, last: Time) -> bool:
    low, high = min(
        ((a, b) for a in first.readings for b in last.readings), key=lambda e: (e[1] - e[0]) % _DAY
    )
    return any((x - low) % _DAY <= (high - low) % _DAY for x in point.readings)
