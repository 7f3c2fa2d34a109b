"""Where model work is kept so that it is done once. The service's Redis cache is in `jobs`."""

import hashlib
import json
import threading
from collections.abc import Mapping, Sequence
from typing import Protocol

from cachetools import LRUCache


class Cache(Protocol):
    """A thread-safe store of bytes that may forget any entry at any time."""

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]: ...

    def set_many(self, entries: Mapping[str, bytes]) -> None: ...


def cache_key(kind: str, *inputs: object) -> str:
    """A key of the form `kind:hash`. `inputs` must name everything that decides the value."""
    encoded = json.dumps(inputs, sort_keys=True, separators=(",", ":")).encode()
    return f"{kind}:{hashlib.sha256(encoded).hexdigest()[:32]}"


class NoCache:
    """Remembers nothing."""

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return [None] * len(keys)

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        pass


class RunCache:
    """Holds all of one run's work in front of another cache, which may forget it or be off."""

    def __init__(self, shared: Cache) -> None:
        self._shared = shared
        self._held: dict[str, bytes] = {}

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        if missing := [key for key in keys if key not in self._held]:
            found = zip(missing, self._shared.get_many(missing), strict=True)
            self._held.update({key: value for key, value in found if value is not None})
        return [self._held.get(key) for key in keys]

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        self._held.update(entries)
        self._shared.set_many(entries)


class MemoryCache:
    """Keeps the most recently used entries in this process."""

    _ENTRY_OVERHEAD = 300  # a key and its bookkeeping outweigh a small value such as a verdict

    def __init__(self, max_bytes: int = 128 * 2**20) -> None:
        self._entries: LRUCache[str, bytes] = LRUCache(max_bytes, self._size)
        self._lock = threading.Lock()

    def _size(self, value: bytes) -> int:
        return len(value) + self._ENTRY_OVERHEAD

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        with self._lock:
            return [self._entries.get(key) for key in keys]

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        with self._lock:
            for key, value in entries.items():
                if self._size(value) <= self._entries.maxsize:
                    self._entries[key] = value
