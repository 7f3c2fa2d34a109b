"""Open a file or standard input, as bytes and as text."""

import io
import re
import sys
from pathlib import Path

import chardet

from gauss_uq.errors import InvalidFileError

STDIN = "-"
NOT_TEXT = "has bytes that don't fit the file's encoding; save the file as UTF-8."

_BLOCK = 2**16
_ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_UNDECODED = re.compile("[\udc80-\udcff]")


def open_bytes(source: Path | str) -> io.BufferedReader:
    if str(source) != STDIN:
        if Path(source).is_dir():
            raise InvalidFileError("it is a folder; name one file in it.")
        return io.BufferedReader(io.FileIO(source), _BLOCK)
    if sys.stdin.isatty():
        raise InvalidFileError("it is a terminal; pipe a file in, or name one.")
    # Not `sys.stdin.buffer`: Python aborts if it exits while a thread is waiting on that.
    return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False), _BLOCK)


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """Decode as it is read. Bytes that don't decode are left for `has_undecoded_bytes`."""
    found = chardet.detect(_sample(stream), include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return io.TextIOWrapper(stream, found["encoding"] or "utf-8", "surrogateescape")


def has_undecoded_bytes(text: str) -> bool:
    return _UNDECODED.search(text) is not None


def _sample(stream: io.BufferedReader) -> bytes:
    """The first bytes that say something of the encoding; of a pipe, those that have come."""
    if not stream.seekable():
        return stream.peek(_BLOCK)
    start = stream.tell()
    while (block := stream.read(_BLOCK)) and block.isascii() and b"\0" not in block:
        pass
    block += stream.read(_BLOCK)
    stream.seek(start)
    return block
