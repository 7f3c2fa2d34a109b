"""The one reader behind every command that takes a file."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from gauss_uq.errors import InvalidFileError
from gauss_uq.files.assemble import assemble
from gauss_uq.files.delimited import delimited_records
from gauss_uq.files.json_records import json_records, whole_lines
from gauss_uq.files.rows import BadRow, Record, Row
from gauss_uq.files.source import STDIN, as_text, open_bytes

_PIECE_CHARS = 2**16
_ZIP = b"PK\x03\x04"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as xlsx or CSV",
    b"\x1f\x8b": "compressed; unpack it, or pipe it in with `gzip -dc FILE |`",
    b"PAR1": "Parquet; export it as JSON Lines",
    b"%PDF": "a PDF; give JSON, JSON Lines, CSV, TSV or xlsx",
}
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([{\]]|$))')


def read_rows(source: Path | str) -> Iterator[Row | BadRow]:
    """Stream the rows of a JSON, JSON Lines, CSV, TSV or xlsx file; `-` is standard input.

    Raises:
        InvalidFileError: The file as a whole can't be read, or has no row.
    """
    name = "standard input" if str(source) == STDIN else str(source)
    try:
        record = None
        for record in _records(source):
            yield assemble(record) if isinstance(record, Record) else record
        if record is None:
            raise InvalidFileError("it has no rows.")
    except InvalidFileError as error:
        raise InvalidFileError(f"Can't read {name}: {error.detail}") from None
    except OSError as error:
        raise InvalidFileError(f"Can't read {name}: {error.strerror}.") from None
    except UnicodeError:
        raise InvalidFileError(f"Can't read {name}: it is cut short, or isn't text.") from None


def _records(source: Path | str) -> Iterator[Record | BadRow]:
    with open_bytes(source) as stream:
        start = stream.peek(4)
        for magic, remedy in _OTHER_FORMATS.items():
            if start.startswith(magic):
                raise InvalidFileError(f"it is {remedy}.")
        if start.startswith(_ZIP):
            from gauss_uq.files.workbook import workbook_records  # openpyxl is slow to import

            yield from workbook_records(stream)
            return
        with as_text(stream) as text:
            # In pieces, since a JSON array is often one line as long as the file.
            pieces = iter(partial(text.readline, _PIECE_CHARS), "")
            yield from _text_records(pieces, Path(source).suffix.lower())


def _text_records(pieces: Iterator[str], suffix: str) -> Iterator[Record | BadRow]:
    head = []
    for piece in pieces:
        head.append(piece)
        if not piece.strip():
            continue
        if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(piece):
            return json_records(chain(head, pieces))
        return delimited_records(whole_lines(chain(head, pieces)), suffix)
    raise InvalidFileError("it is empty.")
