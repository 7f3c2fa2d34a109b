"""Open a file or standard input, as bytes and as text."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import charset_normalizer

from gauss_uq.errors import InvalidFileError

STDIN = "-"
NOT_TEXT = "has bytes that don't fit the file's encoding; save the file as UTF-8."

_BLOCK = 2**16
_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WHOLE_CHARACTERS = re.compile(rb"(?:.{4})*(?=[\x00-\x7f]{2})|.*", re.DOTALL)
_UNDECODED = re.compile("[\udc80-\udcff]")


@contextmanager
def open_bytes(source: Path | str) -> Iterator[io.BufferedReader]:
    if str(source) != STDIN:
        if Path(source).is_dir():
            raise InvalidFileError("it is a folder; name one file in it.")
        with Path(source).open("rb", buffering=0) as file:
            yield io.BufferedReader(file, _BLOCK)
    elif sys.stdin.isatty():
        raise InvalidFileError("it is a terminal; pipe a file in, or name one.")
    else:
        yield io.BufferedReader(_Borrowed(cast(io.BufferedIOBase, sys.stdin.buffer)), _BLOCK)


class _Borrowed(io.RawIOBase):
    """Reads what a stream has ready, and leaves it open."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Decode as it is read. Bytes that don't decode are left for `has_undecoded_bytes`."""
    match = charset_normalizer.from_bytes(_sample(stream), cp_isolation=_ENCODINGS).best()
    encoding = match.encoding if match else "utf_8"
    return io.TextIOWrapper(
        stream, "utf_8_sig" if encoding == "utf_8" else encoding, "surrogateescape"
    )


def has_undecoded_bytes(text: str) -> bool:
    return _UNDECODED.search(text) is not None


def _sample(stream: io.BufferedReader) -> bytes:
    """The first block that says something of the encoding; of a pipe, the first block."""
    block = stream.peek(_BLOCK)
    if stream.seekable():
        blocks = iter(partial(stream.read, _BLOCK), b"")
        block = next((b for b in blocks if not b.isascii() or b"\0" in b), block)
        stream.seek(0)
    whole = _WHOLE_CHARACTERS.match(block)
    return whole[0] if whole and len(block) % 1024 == 0 else block
