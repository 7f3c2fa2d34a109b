"""Read the labelled wrong parts of a response."""

import re
from typing import Any

from gauss_uq.files.cells import structure
from gauss_uq.files.columns import KEEP_HINT
from gauss_uq.files.rows import RowError

_EXAMPLE = "such as [[0, 12], [40, 44]], or [] if nothing is wrong"
_NUMPY_GAP = re.compile(r"(?<=[\d\])])\s+(?=[\d\[(])")


def read_wrong_spans(value: Any, response: Any) -> list[tuple[int, int]]:
    """Half-open code-point offsets into `response`, in the order given. They may overlap."""
    if isinstance(value, str):
        try:
            value = structure(
                "wrong_spans", _NUMPY_GAP.sub(",", value.replace("array", "").strip())
            )
        except RowError as error:
            raise RowError(f"`wrong_spans` {error}") from None
    if not isinstance(value, list):
        raise RowError(f"`wrong_spans` must be a list of [start, end] pairs, {_EXAMPLE}.")
    if not isinstance(response, str):
        raise RowError(f"`wrong_spans` needs the `response` that it is about. Add it, {KEEP_HINT}.")
    return [_span(number, pair, len(response)) for number, pair in enumerate(value, 1)]


def after_stripping(spans: list[tuple[int, int]], cell: str) -> list[tuple[int, int]]:
    """Spans in a table's cell, moved to where they lie once the blanks around it are dropped."""
    lead, length = len(cell) - len(cell.lstrip()), len(cell.strip())
    moved = ((max(start - lead, 0), min(end - lead, length)) for start, end in spans)
    return [(start, end) for start, end in moved if start < end]


def _span(number: int, pair: Any, length: int) -> tuple[int, int]:
    entry = f"entry {number} of `wrong_spans`"
    if not isinstance(pair, list) or len(pair) != 2 or not all(map(_is_whole, pair)):
        raise RowError(f"{entry} isn't two whole numbers. Write [start, end] pairs, {_EXAMPLE}.")
    start, end = map(int, pair)
    if not 0 <= start < end:
        raise RowError(f"{entry} must have a start from 0, and an end above its start.")
    if end > length:
        raise RowError(
            f"{entry} ends past the response, which has {length:,} characters. Count Unicode code "
            "points, as Python does, and not bytes or UTF-16 units."
        )
    return start, end


def _is_whole(number: Any) -> bool:
    return type(number) is int or (isinstance(number, float) and number.is_integer())
