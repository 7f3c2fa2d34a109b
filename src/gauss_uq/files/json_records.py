"""Split JSON Lines, a JSON array or a run of JSON objects into records, as they are read."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from gauss_uq.files.columns import shown
from gauss_uq.files.rows import BadRow, Record, RowError
from gauss_uq.files.source import NOT_TEXT, has_undecoded_bytes

_IN_STRING = re.compile(r'\\.|\\$|["\n]')
_BETWEEN_STRINGS = re.compile(r'[][{}",]')


def json_records(pieces: Iterator[str]) -> Iterator[Record | BadRow]:
    """`pieces` is the file's text, cut after each line break and inside long lines."""
    head: list[str] = []
    first = _next_filled(pieces, head)
    if first.lstrip().startswith("[") or _spans_lines(first, pieces, head):
        for value in _values(chain(head, pieces)):
            yield value if isinstance(value, BadRow) else _record(*value)
    else:
        for number, line in enumerate(whole_lines(chain(head, pieces)), 1):
            if text := line.lstrip("\ufeff").rstrip():
                yield _record(number, text)


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    parts = []
    for piece in pieces:
        parts.append(piece)
        if piece.endswith("\n"):
            yield "".join(parts)
            parts.clear()
    if parts:
        yield "".join(parts)


def _next_filled(pieces: Iterator[str], head: list[str]) -> str:
    for piece in pieces:
        head.append(piece)
        if piece.strip():
            return piece
    return ""


def _spans_lines(first: str, pieces: Iterator[str], head: list[str]) -> bool:
    """Tell a pretty-printed object from JSON Lines, even when their first line is broken."""
    if not first.lstrip().startswith("{"):
        return False
    if not first.endswith("\n"):
        first += next(whole_lines(pieces), "")
        head[-1] = first
    if all(isinstance(value, tuple) for value in _values([first])):
        return False
    return _next_filled(pieces, head).startswith((" ", "\t", '"', "}", "]", ","))


def _values(pieces: Iterable[str]) -> Iterator[tuple[int, str] | BadRow]:
    """Each top-level object or array item, with its line. Only brackets and quotes are read."""
    line = start = 1
    parts: list[str] = []
    depth = 0
    in_array = False
    for text, mark in _marks(pieces):
        ends_item = depth == 0 and (mark == "," or (mark == "]" and in_array))
        opens_array = depth == 0 and mark == "[" and not in_array and not parts
        if ends_item or opens_array:
            in_array = opens_array or (in_array and mark == ",")
        else:
            text += mark
            depth += (mark in ("{", "[")) - (mark in ("}", "]") and depth > 0)
        if parts or text.strip():
            start = start if parts else line
            parts.append(text)
        if parts and depth == 0 and (ends_item or mark == "}"):
            yield start, "".join(parts)
            parts.clear()
        line += text.count("\n")
    if depth:
        cause = "a bracket or a quote in it is never closed, so nothing from here on was read"
        yield BadRow(start, None, f"isn't valid JSON: {cause}. Is the file cut short?")
    elif parts:
        yield start, "".join(parts)
    elif in_array:
        yield BadRow(line, None, "the JSON array is never closed. Is the file cut short?")


def _marks(pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each bracket and comma outside a string, with the text before it."""
    in_string = escaping = False
    for piece in pieces:
        taken, position, escaping = 0, int(escaping), False
        while found := (_IN_STRING if in_string else _BETWEEN_STRINGS).search(piece, position):
            position = found.end()
            if found[0] in ('"', "\n"):  # a line break ends a string, so one lost quote stays local
                in_string = not in_string
            elif in_string:
                escaping = found[0] == "\\" and position == len(piece)
            else:
                yield piece[taken : found.start()], found[0]
                taken = position
        yield piece[taken:], ""


def _record(line: int, text: str) -> Record | BadRow:
    try:
        if has_undecoded_bytes(text):
            raise RowError(NOT_TEXT)
        value = load_json(text)
        if not isinstance(value, dict):
            raise RowError('must be a JSON object, such as {"response": "…", "samples": ["…"]}.')
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, " if error.lineno > 1 else ""
        cause = f"{error.msg.removesuffix(' at')} at {place}column {error.colno}"
        return BadRow(line, None, f"isn't valid JSON: {cause}.")
    except RowError as error:
        return BadRow(line, None, str(error))
    return Record(line, list(value.items()), from_table=False)


def load_json(text: str) -> Any:
    """`json.loads`, except that a repeated key is an error and not a lost value."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise RowError("nests too deeply to be a request.") from None
    except ValueError:
        raise RowError("has a number with too many digits.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RowError(f"has the key {shown(key)} twice; remove one.")
    return value
