"""Read CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, tee

from gauss_uq.errors import InvalidFileError
from gauss_uq.files.columns import count_fields
from gauss_uq.files.rows import BadRow, Record
from gauss_uq.files.source import NOT_TEXT, has_undecoded_bytes
from gauss_uq.files.tables import NO_HEADER, TableRow, find_header, table_records

_MAX_CELL_CHARS = 2**26
_BROKEN_QUOTE = (
    "has a quoted cell that isn't closed, or text after its closing quote. Inside quotes, write \" "
    "twice."
)


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARS))


def delimited_records(lines: Iterator[str], suffix: str) -> Iterator[Record | BadRow]:
    allow_long_cells()
    separators = "\t,;|" if suffix == ".tsv" else ",;\t|"
    lines, ahead = tee(lines)
    skipped = find_header(_split(line, _separator(line, separators)) for line in ahead)
    del ahead  # or `tee` would keep every line for it
    if skipped is None:
        raise InvalidFileError(NO_HEADER)
    header = next(islice(lines, skipped, None))
    separator = _separator(header, separators)
    return table_records(_rows(chain([header], lines), skipped + 1, separator))


def _separator(line: str, separators: str) -> str:
    return max(separators, key=lambda separator: count_fields(_split(line, separator)))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:_MAX_CELL_CHARS]], delimiter=separator, skipinitialspace=True))


def _rows(lines: Iterator[str], number: int, separator: str) -> Iterator[TableRow | BadRow]:
    """Each row with its first line. After a broken quote, reading resumes on the next line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line.removeprefix("\ufeff")

    width = 0
    in_broken_row = False
    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader, None)
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            # Many programs write TSV with no quoting, where a quote is only a character.
            cells = taken[0].rstrip("\n").split("\t")
            if separator != "\t" or len(cells) != width or taken[0].count('"') % 2:
                yield BadRow(number, None, _BROKEN_QUOTE)
                number, in_broken_row = number + 1, True
                continue
        if cells is None:
            return
        width = width or len(cells)
        if any(map(has_undecoded_bytes, taken)):
            yield BadRow(number, None, NOT_TEXT)
        elif in_broken_row and 0 < len(cells) < width:
            yield BadRow(number, None, "has too few cells; it may be part of the broken row above.")
        else:
            in_broken_row = in_broken_row and not cells
            yield number, cells
        number += len(taken)
