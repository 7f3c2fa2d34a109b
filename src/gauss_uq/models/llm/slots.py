"""The bound on calls in flight to one server, shared fairly between runs."""

import threading
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

from gauss_uq.models.llm.waiting import POLL_SECONDS
from gauss_uq.run import Run


class Slots:
    """A free slot goes to the waiting run that holds fewest; runs that tie take turns."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._held: Counter[Run] = Counter()
        self._waiting: dict[Run, deque[threading.Event]] = {}
        self._lock = threading.Lock()

    @property
    def load(self) -> int:
        """Calls in flight or waiting."""
        with self._lock:
            return self._held.total() + sum(map(len, self._waiting.values()))

    @contextmanager
    def hold(self, run: Run) -> Iterator[None]:
        granted = threading.Event()
        with self._lock:
            self._waiting.setdefault(run, deque()).append(granted)
            self._grant()
        try:
            while not granted.wait(POLL_SECONDS):
                run.check()
            yield
        finally:
            with self._lock:
                self._leave(run, granted)
                self._grant()

    def _leave(self, run: Run, granted: threading.Event) -> None:
        if granted.is_set():
            self._held -= Counter([run])
            return
        self._waiting[run].remove(granted)
        if not self._waiting[run]:
            del self._waiting[run]

    def _grant(self) -> None:
        while self._waiting and self._held.total() < self._size:
            run = min(self._waiting, key=self._held.__getitem__)
            queue = self._waiting.pop(run)
            queue.popleft().set()
            self._held[run] += 1
            if queue:
                self._waiting[run] = queue  # back of the line
