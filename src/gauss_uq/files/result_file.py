"""A file of results that a later run can resume.

Each result is appended as it arrives, under a key that says what it is the result of. When the
run ends, the file is rewritten if need be, to hold one record for each input row, in order.
"""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from gauss_uq.errors import InvalidFileError
from gauss_uq.files.figures import RowFigures
from gauss_uq.files.result_formats import FORMATS, ResultFormat, layout_in_use
from gauss_uq.files.rows import BadRow, Row

FORMAT_VERSION = 1
_KEY = re.compile(
    rf"gauss-uq/{FORMAT_VERSION}/(?P<flags>\w+)/(?P<models>\w+)/(?P<row>(?P<scale>\w+)/\w+/\d+)"
)
_START_AGAIN = "Name another --output, or delete this one to start again."


@dataclass(frozen=True)
class StoredRecord:
    """A record in the file."""

    offset: int
    size: int
    line: int
    status: str = "error"
    uncertainty: float | None = None
    figures: RowFigures = field(default_factory=RowFigures)


def _digest(value: object, length: int = 8) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def keyed(rows: Iterable[Row | BadRow]) -> Iterator[tuple[str, Row | BadRow]]:
    """Each row with a key made of its content, so that rows need no id and may be moved."""
    seen: Counter[str] = Counter()
    for row in rows:
        request = row.request if isinstance(row, Row) else {}
        # Rows that agree on these get one fingerprint, unless the models have changed.
        scale = _digest([request.get("options"), "support" in request], 6)
        content = f"{scale}/{_digest([row.id, request], 20)}"
        seen[content] += 1
        yield f"{content}/{seen[content]}", row


@contextmanager
def open_results(path: Path, flags: object, models: object) -> Iterator["ResultFile"]:
    """Open or start a file of results. `flags` and `models` must be as they were when it began.

    Raises:
        InvalidFileError: It can't be written, or holds anything but results of the same run.
    """
    layout = FORMATS.get(path.suffix.lower())
    if layout is None:
        raise InvalidFileError("--output must end in .jsonl or .csv.")
    existed = path.exists()
    if existed and not path.is_file():
        raise InvalidFileError(f"Can't write {path}: it isn't a plain file.")
    with writing(path):
        file = path.open("a+b")
    try:
        _lock(file, path)
        try:
            yield ResultFile(path, file, layout, _digest(flags), _digest(models))
        finally:
            if not existed and path.exists() and path.stat().st_size == 0:
                path.unlink()
    finally:
        with suppress(OSError):  # a write that failed, and was reported, is tried again on closing
            file.close()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise InvalidFileError(f"Can't write {path}: {error.strerror}.") from None


def _lock(file: BinaryIO, path: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InvalidFileError(f"Another run is writing {path}. Wait for it.") from None


class ResultFile:
    """`done` holds the rows that have a result already. Rows that failed aren't in it."""

    def __init__(
        self, path: Path, file: BinaryIO, layout: ResultFormat, flags: str, models: str
    ) -> None:
        self.path = path
        self.done: dict[str, StoredRecord] = {}
        self._file, self._layout = file, layout
        self._flags, self._models = flags, models
        self._fingerprints: dict[str, set[str]] = {}
        self._order: list[StoredRecord] = []
        self._records = 0
        self._moved = False
        self._end = 0
        try:
            self._load()
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InvalidFileError(
                f"{path} exists, and holds something that this version of gauss-uq didn't write, "
                "so it is left as it is. Name another --output."
            ) from None

    def _load(self) -> None:
        file = self._file
        file.seek(0)
        layout = self._layout = layout_in_use(self._layout, file.readline(len(self._layout.header)))
        file.seek(0)
        header = file.read(len(layout.header))
        if not layout.header.startswith(header):
            raise ValueError("another header")
        if header != layout.header:
            return
        self._end = len(header)
        for data in layout.split(file):
            self._remember(layout.decode(data), len(data))
            self._end += len(data)
            self._records += 1
        file.seek(self._end)
        if not layout.opening.startswith(file.read(len(layout.opening))):
            raise ValueError("not the start of a record")

    def _remember(self, fields: dict[str, Any], size: int) -> None:
        key = _KEY.fullmatch(fields["resume_key"])
        if key is None:
            raise ValueError("another kind of key")
        if fields.get("error"):
            return
        if key["flags"] != self._flags:
            raise self._mixing("were made by another command, or with other flags")
        if key["models"] != self._models:
            raise self._mixing(
                "were made with other models, or by another version (--scoring-version 1 goes on "
                "with a file that the first release began)"
            )
        figures = self._layout.figures(fields)
        stored = StoredRecord(
            self._end, size, int(fields["line"]), figures.status, figures.uncertainty, figures
        )
        self.done[key["row"]] = stored
        if stored.status == "scored":
            self._fingerprints.setdefault(key["scale"], set()).add(fields["fingerprint"])

    def _mixing(self, cause: str) -> InvalidFileError:
        return InvalidFileError(f"Can't resume: the results in {self.path} {cause}. {_START_AGAIN}")

    def check_input(self, keys: Iterable[str]) -> None:
        """Refuse to go on if a row that has a result has since been changed or removed."""
        if gone := self.done.keys() - keys:
            line = min(self.done[key].line for key in gone)
            raise self._mixing(
                f"are for other input: {len(gone)} of their rows changed or went, the first of "
                f"them on line {line}"
            )

    def keep(self, key: str, line: int) -> None:
        """Take an earlier result as the next row's."""
        self._moved |= self.done[key].line != line
        self._order.append(replace(self.done[key], line=line))

    def add(self, key: str, record: dict[str, Any], *, is_calibrated: bool = False) -> None:
        """Write the next row's record. A calibration selects its row's scale, and checks it."""
        earlier = None if is_calibrated else self._fingerprints.get(key.partition("/")[0])
        if earlier and record.get("status") == "scored" and record["fingerprint"] not in earlier:
            raise self._mixing("have another fingerprint, so the models have changed since")
        full_key = f"gauss-uq/{FORMAT_VERSION}/{self._flags}/{self._models}/{key}"
        data = self._layout.encode(self._layout.fields(record | {"resume_key": full_key}))
        header = b"" if self._end else self._layout.header
        with writing(self.path):
            self._file.truncate(self._end)  # a killed run may have left half a record
            self._file.write(header + data)
            self._file.flush()
        self._order.append(StoredRecord(self._end + len(header), len(data), record["line"]))
        self._end += len(header) + len(data)
        self._records += 1

    def finish(self) -> None:
        """Leave only the records of this run's rows, in their order."""
        offsets = [stored.offset for stored in self._order]
        with writing(self.path):
            self._file.truncate(self._end)
            if self._moved or len(offsets) != self._records or offsets != sorted(offsets):
                self._rewrite()

    def _rewrite(self) -> None:
        target = self.path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".gauss-uq-") as folder:
            tidy = Path(folder, target.name)
            with tidy.open("wb") as file:
                file.write(self._layout.header)
                for stored in self._order:
                    self._file.seek(stored.offset)
                    fields = self._layout.decode(self._file.read(stored.size))
                    file.write(self._layout.encode(fields | {"line": stored.line}))
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, tidy)
            tidy.replace(target)
