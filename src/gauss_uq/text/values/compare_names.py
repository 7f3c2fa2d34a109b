"""Comparing addresses, flags, versions and identifiers."""

import re
from difflib import SequenceMatcher

from gauss_uq.text.values.value import (
    CONSISTENT,
    EQUAL,
    UNRELATED,
    Name,
    ValueComparison,
    different,
)


def similarity(a: str, b: str) -> float:
    """From 0 to 1. The work is quadratic, so long strings are judged by their starts."""
    return SequenceMatcher(None, a[:120], b[:120], autojunk=False).ratio()


def compare_names(claimed: Name, found: Name) -> ValueComparison:
    a, b = claimed.key, found.key
    if claimed.sort != found.sort:
        if a.lower() == b.lower():
            return EQUAL
        if {claimed.sort, found.sort} != {"digits", "code"}:
            return UNRELATED
        if re.sub(r"^\D+", "", a) == re.sub(r"^\D+", "", b):  # ORD-48213 and #48213
            return CONSISTENT
    if a == b:
        return EQUAL
    if claimed.sort == "version":
        return _compare_versions(a, b)
    if claimed.sort == "url":
        return _compare_urls(a, b)
    if claimed.sort == found.sort and _is_short_form(claimed.sort, *sorted((a, b), key=len)):
        return CONSISTENT
    floor = {"email": 0.6, "flag": 0.4, "address": 0.5, "ratio": 0.6}.get(claimed.sort, 0.0)
    if claimed.sort in ("digits", "code") and _shape(a) == _shape(b) and len(a) > 4:
        floor = 0.6
    if claimed.sort == "flag" and a.startswith("--") != b.startswith("--"):
        return different(0.2)  # -a may be short for anything
    return different(floor + (1 - floor) * similarity(a.lower(), b.lower()) ** 2)


def _shape(key: str) -> list[bool]:
    return [character.isdigit() for character in key]


def _is_short_form(sort: str, short: str, long: str) -> bool:
    if sort == "digits":  # a phone number without its country code
        national = short.removeprefix("0")
        return len(national) >= 9 and long.endswith(national) and len(long) - len(national) <= 4
    if sort == "path":
        return long.endswith(short if short.startswith(".") else "/" + short.removeprefix("~/"))
    if sort == "name":
        return long.endswith((f".{short}", f"::{short}"))
    if sort == "flag" and not short.startswith("--"):
        if long.startswith("--"):
            return len(short) == 2 and short[1] == long[2]
        return len(long) <= 5 and set(short) < set(long)
    return sort == "address" and long.startswith((f"{short}/", f"{short}:"))


def _compare_versions(a: str, b: str) -> ValueComparison:
    (first, _, tag), (second, _, other_tag) = a.partition("-"), b.partition("-")
    x, y = sorted(([p.lstrip("0") for p in v.split(".")] for v in (first, second)), key=len)
    if y[: len(x)] == x and (tag == other_tag or not tag or not other_tag):
        return CONSISTENT if any(y[len(x) :]) or tag != other_tag else EQUAL
    return different(0.9 if x[0] == y[0] else 0.7)


def _compare_urls(a: str, b: str) -> ValueComparison:
    (page, _, fragment), (other, _, other_fragment) = a.partition("#"), b.partition("#")
    if page == other and not (fragment and other_fragment):
        return CONSISTENT
    host, other_host = (re.split(r"[/?]", url, maxsplit=1)[0] for url in (page, other))
    if page == other_host:  # A site is borne out by its page, but a page isn't by its site.
        return CONSISTENT
    if host == other:
        return different(0.4)
    return different((0.7 if host == other_host else 0.5) + 0.3 * similarity(a, b))
