"""The folder that holds the private Redis. One `serve` uses it at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gauss_uq.errors import SettingsError

CHILDREN_FILE = "children.json"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and hold it. The system frees the lock when we end or die."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "serve.lock").open("a+")
    except OSError as error:
        raise SettingsError(
            f"Can't write to the data folder {folder}: {error.strerror}. "
            "Choose another with --data-dir."
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            raise SettingsError(
                f"The data folder {folder} is in use by another `gauss-uq serve` "
                f"(process {lock.read().strip()}). Stop it, or choose another with --data-dir."
            ) from None
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        yield
