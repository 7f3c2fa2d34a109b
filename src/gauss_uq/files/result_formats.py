"""How a file of results is laid out, as JSON Lines and as CSV."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from gauss_uq.files.csv_output import COLUMNS, FIRST_RELEASE_COLUMNS, SAMPLE_COLUMNS, csv_cells
from gauss_uq.files.delimited import allow_long_cells
from gauss_uq.files.figures import RowFigures
from gauss_uq.schema import Result
from gauss_uq.schema.gaps import Gaps


class ResultFormat(Protocol):
    """One layout.

    Attributes:
        header: What the file starts with.
        opening: What each record starts with.
    """

    header: bytes
    opening: bytes

    def split(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """The records that were written whole."""

    def fields(self, record: dict[str, Any]) -> dict[str, Any]:
        """What is stored of a record."""

    def encode(self, fields: dict[str, Any]) -> bytes: ...

    def decode(self, data: bytes) -> dict[str, Any]:
        """Raises ValueError for what `encode` didn't write."""

    def figures(self, fields: dict[str, Any]) -> RowFigures:
        """Of a result that was decoded."""


class JsonLines:
    header = b""
    opening = b'{"resume_key": "gauss-uq/'

    def split(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        return (line for line in lines if line.endswith(b"\n"))

    def fields(self, record: dict[str, Any]) -> dict[str, Any]:
        # The key goes first, so that even a line that was cut short is known to be ours.
        return {"resume_key": record["resume_key"]} | record

    def encode(self, fields: dict[str, Any]) -> bytes:
        return json.dumps(fields).encode() + b"\n"

    def decode(self, data: bytes) -> dict[str, Any]:
        if not data.startswith(self.opening):
            raise ValueError("not a result")
        return dict(json.loads(data))

    def figures(self, fields: dict[str, Any]) -> RowFigures:
        return RowFigures.of(Result.model_validate(fields))


class Csv:
    opening = b'"'

    def __init__(self, columns: Sequence[str] = COLUMNS) -> None:
        self._columns = columns
        # Without the mark, Excel misreads it.
        self.header = f"{','.join(columns)}\r\n".encode("utf-8-sig")

    def split(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        parts, quotes = [], 0
        for line in lines:
            parts.append(line)
            quotes += line.count(b'"')
            if quotes % 2 == 0 and line.endswith(b"\n"):
                yield b"".join(parts)
                parts.clear()

    def fields(self, record: dict[str, Any]) -> dict[str, Any]:
        cells = csv_cells(record)
        return {name: cells[name] for name in self._columns}

    def encode(self, fields: dict[str, Any]) -> bytes:
        text = io.StringIO()
        csv.DictWriter(text, self._columns, quoting=csv.QUOTE_ALL).writerow(fields)
        return text.getvalue().encode(errors="backslashreplace")

    def decode(self, data: bytes) -> dict[str, Any]:
        allow_long_cells()
        try:
            [cells] = csv.reader(io.StringIO(data.decode(), newline=""))
        except csv.Error:
            raise ValueError("not a result") from None
        return dict(zip(self._columns, cells, strict=True))

    def figures(self, fields: dict[str, Any]) -> RowFigures:
        uncertainty, risk, share = (
            float(fields[name]) if fields.get(name) else None
            for name in ("uncertainty", "risk", "unchecked_share")
        )
        reasons = Counter(part["reason"] for part in json.loads(fields.get("unchecked", "[]")))
        return RowFigures(fields["status"], uncertainty, risk, Gaps(reasons, share))


FORMATS: dict[str, ResultFormat] = {".jsonl": JsonLines(), ".ndjson": JsonLines(), ".csv": Csv()}


def layout_in_use(layout: ResultFormat, first_line: bytes) -> ResultFormat:
    """A table that was begun with fewer columns keeps them."""
    if isinstance(layout, Csv):
        for earlier in map(Csv, (FIRST_RELEASE_COLUMNS, SAMPLE_COLUMNS)):
            # A run may have been killed before the header's last byte.
            if first_line in (earlier.header, earlier.header[:-1]):
                return earlier
    return layout
