"""Write to a terminal or a pipe, where users' text must stay text."""

import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from gauss_uq.render.printable import one_line, printable

if TYPE_CHECKING:
    from rich.console import Console

__all__ = ["ProgressLine", "console_for", "one_line", "printable"]

_PIPE_WIDTH = 120


def console_for(stream: TextIO) -> "Console":
    """A console that reads no markup, and writes no escape code under NO_COLOR or into a pipe."""
    from rich.console import Console

    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="replace")
    return Console(
        file=stream,
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        width=None if stream.isatty() or "COLUMNS" in os.environ else _PIPE_WIDTH,
        markup=False,
        emoji=False,
        highlight=False,
    )


class ProgressLine:
    """Says on standard error how far a run is, once it has turned out to be long.

    A terminal gets one line that is redrawn; a log gets a new line now and then.
    """

    def __init__(self, total: int | None, *, terminal_every: float = 2, log_every: float = 30):
        self._total = total
        self._on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._every = terminal_every if self._on_terminal else log_every
        self._done = self._timed = self._drawn = 0
        self._first_at = 0.0
        self._is_long = False
        self._lock = threading.Lock()
        self._ended = threading.Event()

    def __enter__(self) -> "ProgressLine":
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._ended.set()
            self._erase()

    @contextmanager
    def step(self, *, timed: bool) -> Iterator[None]:
        """Count a row, with the line out of the way while the block prints."""
        with self._lock:
            self._erase()
            yield
            self._done += 1
            self._timed += timed
            if timed and self._timed == 1:
                self._first_at = time.monotonic()  # the first row also waits for the models to load
            if self._is_long and self._on_terminal:
                self._draw()

    def _tick(self) -> None:
        while not self._ended.wait(self._every):
            with self._lock:
                if not self._ended.is_set():
                    self._is_long = True
                    self._draw()

    def _draw(self) -> None:
        text = f"Scoring: {self._done}{f' of {self._total}' if self._total else ''} done"
        if self._total and self._timed > 2:
            each = (time.monotonic() - self._first_at) / (self._timed - 1)
            left = each * (self._total - self._done)
            text += (
                f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
            )
        if self._on_terminal:
            print(f"\r{text:<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = len(text)
        else:
            print(text, file=sys.stderr, flush=True)

    def _erase(self) -> None:
        if self._drawn:
            print(f"\r{'':<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = 0
