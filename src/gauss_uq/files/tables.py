"""Find a table's header, and pair the rows under it with its names."""

from collections.abc import Iterable, Iterator, Sequence

from gauss_uq.errors import InvalidFileError
from gauss_uq.files.cells import NonTextCell
from gauss_uq.files.columns import count_fields, map_columns
from gauss_uq.files.rows import BadRow, Record, RowError

Cells = Sequence[str | NonTextCell]
TableRow = tuple[int, Cells]

HEADER_SEARCH_ROWS = 50
NO_HEADER = (
    f"none of its first {HEADER_SEARCH_ROWS} lines is a header. Name the columns, as in "
    "`id,response,sample_1,sample_2`, or give JSON."
)


def find_header(rows: Iterable[Cells]) -> int | None:
    """The index of the header. Reads one filled row past a row that names two fields.

    A title may name some too, as "Samples" and "Prompt, response, and more" do.
    """
    header, most = None, 0
    for index, cells in zip(range(HEADER_SEARCH_ROWS), rows, strict=False):
        if (count := count_fields(cells)) > most:
            header, most = index, count
        elif most > 1 and _trimmed(cells):
            break
    return header


def table_records(rows: Iterator[TableRow | BadRow]) -> Iterator[Record | BadRow]:
    """`rows` starts with the header."""
    first = next(rows)
    if isinstance(first, BadRow):
        raise InvalidFileError(f"line {first.line}: {first.message}")
    header = _trimmed(first[1])
    names = tuple(
        cell.strip() if isinstance(cell, str) and cell.strip() else f"_column {number}"
        for number, cell in enumerate(header, 1)
    )
    try:
        map_columns(names)
    except RowError as error:
        raise InvalidFileError(f"line {first[0]}: {error}") from None
    for row in rows:
        if isinstance(row, BadRow):
            yield row
            continue
        line, cells = row[0], _trimmed(row[1])
        if len(cells) > len(names):
            yield BadRow(
                line,
                None,
                f"has {len(cells)} cells, but the header names {len(names)}. Name every column, "
                "and put double quotes around a cell that holds the separator.",
            )
        elif cells and cells != header:  # joined files repeat their header
            cells += [""] * (len(names) - len(cells))
            yield Record(line, list(zip(names, cells, strict=True)), from_table=True)


def _trimmed(cells: Cells) -> list[str | NonTextCell]:
    kept = list(cells)
    while kept and isinstance(kept[-1], str) and not kept[-1].strip():
        kept.pop()
    return kept
