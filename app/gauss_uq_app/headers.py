"""Read what a request says about waiting and retrying."""

import re
from collections.abc import Iterable

from fastapi import Request

from gauss_uq.errors import InvalidRequestError

MAX_WAIT = 60
MAX_IDEMPOTENCY_KEY = 255

_SECONDS = re.compile(r"[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?")
# RFC 7240 separates preferences by commas, except inside a quoted string.
_PREFERENCE = re.compile(r'(?:[^,"]|"(?:[^"\\]|\\.)*+"?)++')


def wait_seconds(request: Request) -> float:
    """How long to hold the reply: `?wait`, or else `Prefer: wait`, up to `MAX_WAIT`."""
    asked = request.query_params.get("wait")
    if asked is None:
        return preferred_wait(request.headers.getlist("prefer"))
    if not _SECONDS.fullmatch(asked):
        raise InvalidRequestError(
            f"`wait`: must be a number of seconds, from 0 to {MAX_WAIT}.", field="wait"
        )
    return min(float(asked), MAX_WAIT)


def preferred_wait(lines: Iterable[str]) -> float:
    """The first `wait` in `Prefer` lines. One that can't be read is ignored, as the RFC asks."""
    for line in lines:
        for preference in _PREFERENCE.findall(line):
            name, _, value = preference.partition(";")[0].partition("=")
            if name.strip().lower() == "wait":
                seconds = value.strip().strip('"')
                return min(float(seconds), MAX_WAIT) if _SECONDS.fullmatch(seconds) else 0
    return 0


def idempotency_key(request: Request) -> str | None:
    key = request.headers.get("idempotency-key")
    if key is not None and not 0 < len(key) <= MAX_IDEMPOTENCY_KEY:
        raise InvalidRequestError(
            f"`Idempotency-Key`: must have 1 to {MAX_IDEMPOTENCY_KEY} characters; a UUID is ideal.",
            field="Idempotency-Key",
        )
    return key
