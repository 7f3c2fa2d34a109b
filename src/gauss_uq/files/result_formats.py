"""How a file of results is laid out, as JSON Lines and as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from gauss_uq.files.csv_output import COLUMNS, csv_cells
from gauss_uq.files.delimited import allow_long_cells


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


class Csv:
    header = f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig")  # without the mark, Excel misreads it
    opening = b'"'

    def split(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        parts, quotes = [], 0
        for line in lines:
            parts.append(line)
            quotes += line.count(b'"')
            if quotes % 2 == 0 and line.endswith(b"\n"):
                yield b"".join(parts)
                parts.clear()

    def fields(self, record: dict[str, Any]) -> dict[str, Any]:
        return csv_cells(record)

    def encode(self, fields: dict[str, Any]) -> bytes:
        text = io.StringIO()
        csv.DictWriter(text, COLUMNS, quoting=csv.QUOTE_ALL).writerow(fields)
        return text.getvalue().encode(errors="backslashreplace")

    def decode(self, data: bytes) -> dict[str, Any]:
        allow_long_cells()
        try:
            [cells] = csv.reader(io.StringIO(data.decode(), newline=""))
        except csv.Error:
            raise ValueError("not a result") from None
        return dict(zip(COLUMNS, cells, strict=True))


FORMATS: dict[str, ResultFormat] = {".jsonl": JsonLines(), ".ndjson": JsonLines(), ".csv": Csv()}
