"""Badly opened or closed code fences, after which CommonMark would take prose for code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gauss_uq.text.claims import Span

_OPENER = re.compile(
    r"(?:[ \t>]|[-+*] |[0-9]{1,3}[.)] )*+(?P<marker>`{3,}+|~{3,}+)[ \t]*+(?P<info>[^`]*+)"
)
_OPENER_AFTER_TEXT = re.compile(r"[^`]*+(?<=[:. ])(?P<marker>```)(?P<info>[\w+#-]{0,20}+)\s*+")
_CLOSER_AFTER_CODE = re.compile(r"(?P<code>(?:[^`]|`(?!``))*+)```++\s*+")
_CLOSER_BEFORE_TEXT = re.compile(r"[ \t]*+(?P<marker>```++)[ \t]*+(?=[A-Z][\w'’]*+,? \S++ \S)")
_WRONG_CLOSER = re.compile(r"[ \t]*+(?:``++|~~~)\s*+")
_PROSE = re.compile(
    r"(?:[-*] |[0-9]{1,2}\. )?\**+[A-Z][\w'’]*+[,:*]*+ (?:[^\s={};]++ ){2,}+[^\s={};]++(?<=[.!?:])"
)


@dataclass(frozen=True)
class BadFence:
    # The lines that hold only its markers and code.
    lines: range
    language: str
    # Its code, by line.
    code: dict[int, str]
    # Markers that share a line with prose: the line, and the span within it.
    shared: list[tuple[int, Span]]


def find_bad_fences(rows: list[str]) -> Iterator[BadFence]:
    line = 0
    while line < len(rows):
        opener = _OPENER.fullmatch(rows[line]) or _OPENER_AFTER_TEXT.fullmatch(rows[line])
        if not opener:
            line += 1
            continue
        fence, line = _read_fence(rows, line, opener)
        if fence and fence.lines:
            yield fence


def _read_fence(rows: list[str], first: int, opener: re.Match[str]) -> tuple[BadFence | None, int]:
    """The fence unless it is well formed, and the line after it."""
    marker, language = opener["marker"], "".join(opener["info"].lower().split()[:1])
    shared = [(first, (opener.start("marker"), opener.end()))] * (opener.re is _OPENER_AFTER_TEXT)
    start = first + len(shared)

    def code(end: int) -> dict[int, str]:
        return {line: rows[line] for line in range(first + 1, end)}

    stop = len(rows)
    for line in range(first + 1, len(rows)):
        row = rows[line]
        if before := _CLOSER_BEFORE_TEXT.match(row):
            shared.append((line, before.span("marker")))
            return BadFence(range(start, line), language, code(line), shared), line + 1
        other = _OPENER.fullmatch(row)
        if other and other["marker"].startswith(marker):
            if other["info"]:
                stop = line
                break
            fence = BadFence(range(start, line + 1), language, code(line), shared)
            return fence if shared else None, line + 1
        is_closer = _WRONG_CLOSER.fullmatch(row)
        after = None if is_closer else _CLOSER_AFTER_CODE.fullmatch(row)
        # A longer fence is there to hold shorter ones.
        if (is_closer or after) and len(marker) == len("```") and _ends_code(rows, line + 1):
            last = {line: after["code"]} if after else {}
            return BadFence(range(start, line + 1), language, code(line) | last, shared), line + 1
    for line in range(first + 1, stop):
        is_apart = not rows[line - 1].strip() or (line == first + 1 and not language)
        if is_apart and _PROSE.fullmatch(rows[line].rstrip()):
            return BadFence(range(start, line), language, code(line), shared), stop
    return None, stop


def _ends_code(rows: list[str], line: int) -> bool:
    row = rows[line].rstrip() if line < len(rows) else ""
    return not row or bool(_PROSE.fullmatch(row))
