"""Open a file or standard input, as bytes and as text."""

import codecs
import io
import re
import sys
from pathlib import Path

from gauss_uq.errors import InvalidFileError

STDIN = "-"
NOT_TEXT = "has bytes that don't fit the file's encoding; save the file as UTF-8."

_BLOCK = 2**16
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Every table and JSON file has a name in Latin letters near its start.
_UTF16_WORD = re.compile(rb"(?:[ -~]\0){4}")
# No Western word has so many accents in a row; Cyrillic, Greek and Chinese code pages do.
_OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{5}")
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
    start = stream.peek(_BLOCK)
    encoding = next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)
    if encoding is None and (word := _UTF16_WORD.search(start)):
        encoding = "utf-16-be" if word.start() % 2 else "utf-16-le"
    if encoding is None:
        return _UnmarkedText(stream)
    return io.TextIOWrapper(stream, encoding, "surrogateescape")


class _UnmarkedText(io.TextIOWrapper):
    """UTF-8 or Windows-1252. They agree on ASCII, so the first other bytes decide."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._is_windows = _looks_windows(_sample(stream))
        super().__init__(stream, "utf-8", "surrogateescape")

    def read(self, size: int | None = -1, /) -> str:
        return self._recoded(super().read(size))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return self._recoded(super().readline(size))

    def _recoded(self, text: str) -> str:
        if text.isascii() or self._is_windows is False:
            return text
        data = text.encode(errors="surrogateescape")
        self._is_windows = self._is_windows or _looks_windows(data)
        return data.decode("cp1252", "surrogateescape") if self._is_windows else text


def _looks_windows(data: bytes) -> bool | None:
    """None for ASCII. By majority, so that one damaged row doesn't garble the others."""
    if data.isascii():
        return None
    text = data.decode(errors="surrogateescape")
    invalid = len(_UNDECODED.findall(text))
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return invalid > valid and not _OTHER_SCRIPT.search(data)


def has_undecoded_bytes(text: str) -> bool:
    return _UNDECODED.search(text) is not None


def _sample(stream: io.BufferedReader) -> bytes:
    """Whole lines around the first bytes that aren't ASCII; of a pipe, those that have come."""
    if not stream.seekable():
        return stream.peek(_BLOCK).rpartition(b"\n")[0]
    start = stream.tell()
    while (block := stream.read(_BLOCK)) and block.isascii():
        pass
    block += stream.read(_BLOCK) + stream.readline(_BLOCK)
    stream.seek(start)
    return block
