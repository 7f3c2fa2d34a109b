"""Read CSV and TSV."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, tee

from gauss_uq.errors import InvalidFileError
from gauss_uq.files.columns import count_fields
from gauss_uq.files.rows import REST_UNREAD, BadRow, Record
from gauss_uq.files.source import ENCODING_HINT, NOT_TEXT, has_undecoded_bytes
from gauss_uq.files.tables import NO_HEADER, TableRow, find_header, table_records

_MAX_CELL_CHARS = 2**26
_BROKEN_QUOTE = (
    "has a quoted cell that isn't closed, or text after its closing quote. Inside quotes, write \" "
    f"twice. {REST_UNREAD}"
)


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARS))


def delimited_records(lines: Iterator[str], start: int, suffix: str) -> Iterator[Record | BadRow]:
    """`start` is the number of the first of `lines`."""
    allow_long_cells()
    separators = "\t,;|" if suffix == ".tsv" else ",;\t|"
    lines, ahead = tee(lines)
    skipped = find_header(_split(line, _separator(line, separators)) for line in ahead)
    del ahead  # or `tee` would keep every line for it
    if skipped is None:
        raise InvalidFileError(f"{NO_HEADER} If it has one, name its encoding with --encoding.")
    header = next(islice(lines, skipped, None))
    if "\0" in header:  # as UTF-16 has when it is read as anything else
        raise InvalidFileError(f"its header has NUL characters. {ENCODING_HINT}")
    separator = _separator(header, separators)
    return table_records(_rows(chain([header], lines), start + skipped, separator))


def _separator(line: str, separators: str) -> str:
    return max(separators, key=lambda separator: count_fields(_split(line, separator)))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:_MAX_CELL_CHARS]], delimiter=separator, skipinitialspace=True))


def _rows(lines: Iterator[str], number: int, separator: str) -> Iterator[TableRow | BadRow]:
    """Each row with its first line. After a broken quote, nothing tells where a row starts."""
    lines, copies = tee(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width = lines_read = 0
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        taken = list(islice(copies, reader.line_num - lines_read))
        if cells is None:
            # Many programs write TSV with no quoting, where a quote is only a character.
            cells = taken[0].rstrip("\n").split("\t")
            is_whole = len(taken) == 1 and len(cells) == width and taken[0].count('"') % 2 == 0
            if separator != "\t" or not is_whole:
                yield BadRow(number + lines_read, None, _BROKEN_QUOTE)
                return
        if any(map(has_undecoded_bytes, taken)):
            yield BadRow(number + lines_read, None, NOT_TEXT)
        else:
            yield number + lines_read, cells
        width, lines_read = width or len(cells), reader.line_num
