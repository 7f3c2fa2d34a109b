"""Model work kept in one SQLite file, which threads and processes can share."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import tenacity

from gauss_uq.errors import InvalidFileError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"GUQC")
_BUSY_SECONDS = 60


class DiskCache:
    """A `Cache` that forgets nothing until its file is deleted.

    Each `set_many` is one transaction, so a killed process leaves whole entries or none.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._lock = threading.Lock()
        with self._guarded():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():  # it holds users' texts, so only its owner may read it
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, check_same_thread=False)
            try:
                self._claim_file()
                self._use_write_ahead_log()
            except BaseException:
                self._db.close()
                raise

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        query = "SELECT value FROM entries WHERE key = ?"
        with self._guarded():
            rows = [self._db.execute(query, (key,)).fetchone() for key in keys]
        return [row[0] if row else None for row in rows]

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        with self._guarded(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    def close(self) -> None:
        with self._guarded():
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _claim_file(self) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            owner, version, tables = self._db.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if (owner, tables) == (0, 0):
                self._db.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, value BLOB NOT NULL)")
                self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            elif owner != _APPLICATION_ID:
                raise sqlite3.DatabaseError("it is another program's database")
            elif version != FORMAT_VERSION:
                raise sqlite3.DatabaseError(f"its format is {version}, not {FORMAT_VERSION}")

    def _use_write_ahead_log(self) -> None:
        # SQLite doesn't wait for a busy file when it changes the journal mode.
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_busy),
            stop=tenacity.stop_after_delay(_BUSY_SECONDS),
            wait=tenacity.wait_fixed(0.01),
            reraise=True,
        )
        retrying(self._db.execute, "PRAGMA journal_mode = WAL")
        self._db.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise InvalidFileError(
                    f"Can't use {self.path} as a cache: {cause}. Choose another file."
                ) from None


def _is_busy(error: BaseException) -> bool:
    return (
        isinstance(error, sqlite3.OperationalError)
        and error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    )
