"""The limits on waiting and on idempotency keys, and the parser of the `Prefer` header."""

import re
from collections.abc import Iterable

MAX_WAIT = 60
MAX_IDEMPOTENCY_KEY = 255

_SECONDS = re.compile(r"[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
# RFC 7240 separates preferences by commas, except inside a quoted string.
_PREFERENCE = re.compile(r'(?:[^,"]|"(?:[^"\\]|\\.)*+"?)++')


def preferred_wait(lines: Iterable[str]) -> float:
    """The first `wait` in `Prefer` lines. One that can't be read is ignored, as the RFC asks."""
    for line in lines:
        for preference in _PREFERENCE.findall(line):
            name, _, value = preference.partition(";")[0].partition("=")
            if name.strip().lower() == "wait":
                seconds = value.strip().strip('"')
                return min(float(seconds), MAX_WAIT) if _SECONDS.fullmatch(seconds) else 0
    return 0
