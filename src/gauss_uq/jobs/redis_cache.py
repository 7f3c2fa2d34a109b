"""The `Cache` that the model worker gives to a job."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from gauss_uq.errors import UnavailableError
from gauss_uq.jobs.metrics import MetricUpdates
from gauss_uq.jobs.store import PREFIX, Store

_BATCH = 500  # keeps each script short, since Redis does nothing else meanwhile


class RedisCache:
    """One attempt's view of its owner's cache. When Redis is down or full, it only forgets.

    The entries that the attempt reads and writes are noted on its work, for DELETE to erase.
    """

    def __init__(self, store: Store, *, owner: str, work_id: str, token: str, ttl: int) -> None:
        self._store = store
        self._owner = owner
        self._lease = {"work_id": work_id, "token": token}
        self._ttl = ttl
        self._lookups = MetricUpdates()
        self._read: set[str] = set()
        self._noted: set[str] = set()
        self._lock = threading.Lock()

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        values: list[bytes | None] = [None] * len(keys)
        if keys:
            with suppress(UnavailableError):
                values = self._store.get_many([f"{PREFIX}cache:{self._owner}:{k}" for k in keys])
        with self._lock:
            for key, value in zip(keys, values, strict=True):
                kind = key.partition(":")[0]
                self._lookups.count("cache_lookups", kind, "miss" if value is None else "hit")
                if value is not None and key not in self._noted:
                    self._read.add(key)
        return values

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        keys = list(entries)
        with suppress(UnavailableError):
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                with self._lock:
                    touched = self._read.union(batch)
                self._store.run(
                    "remember",
                    *(entries[key] for key in batch),
                    entries=batch,
                    touched=_lines(touched),
                    owner=self._owner,
                    ttl=self._ttl,
                    **self._lease,
                )
                with self._lock:
                    self._noted |= touched
                    self._read -= touched

    def report(self, metrics: MetricUpdates) -> str:
        """Add the lookups to `metrics`. Returns the entries that were read but aren't noted yet."""
        with self._lock:
            for field, amount in self._lookups.amounts.items():
                metrics.count(field, amount=amount)
            return _lines(self._read)


def _lines(keys: set[str]) -> str:
    return "".join(f"{key}\n" for key in keys)
