import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gauss_uq.errors import InvalidFileError
from gauss_uq.evaluation.disk_cache import DiskCache

WRITER = """
import sys
from gauss_uq.evaluation.disk_cache import DiskCache
with DiskCache(sys.argv[1]) as cache:
    for n in range(200):
        cache.set_many({f"{sys.argv[2]}{n}": bytes([n]), "shared": b"x"})
"""


def test_entries_outlive_the_connection(tmp_path):
    path = tmp_path / "new" / "cache.db"
    with DiskCache(path) as cache:
        cache.set_many({"a": b"old", "empty": b""})
        cache.set_many({"a": b"\x00\xff"})
    with DiskCache(path) as cache:
        assert cache.get_many(["a", "missing", "empty", "a"]) == [b"\0\xff", None, b"", b"\0\xff"]
    assert path.stat().st_mode & 0o077 == 0


def test_two_processes_and_many_threads_share_one_file(tmp_path):
    path = tmp_path / "cache.db"
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, name]) for name in "ab"]
    with DiskCache(path) as cache:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: cache.set_many({f"c{n}": bytes([n])}), range(200)))
        assert [writer.wait() for writer in writers] == [0, 0]
        for name in "abc":
            found = cache.get_many([f"{name}{n}" for n in range(200)])
            assert found == [bytes([n]) for n in range(200)]


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("CREATE TABLE theirs (x)", "another program's"),
        (f"PRAGMA application_id = {int.from_bytes(b'GUQC')}; PRAGMA user_version = 2", "is 2"),
    ],
)
def test_a_database_of_another_kind_is_refused_and_left_alone(tmp_path, setup, message):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(setup)
    before = path.read_bytes()
    with pytest.raises(InvalidFileError, match=message):
        DiskCache(path)
    assert path.read_bytes() == before


def test_a_text_file_and_a_folder_are_refused(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("my notes\n" * 100)
    for path in (notes, tmp_path, notes / "inside"):
        with pytest.raises(InvalidFileError, match="Can't use"):
            DiskCache(path)
    assert notes.read_text() == "my notes\n" * 100
