"""Wake those who wait for a job. One connection serves them all."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis

from gauss_uq.jobs.store import PREFIX, TIMEOUT, AsyncStore

_RECONNECT_PAUSE = 0.25
_PING_EVERY = 5.0


class Watch:
    """One waiter's view of one job."""

    def __init__(self, wants_progress: bool) -> None:
        self.wants_progress = wants_progress
        self._changed = asyncio.Event()

    def wake(self) -> None:
        self._changed.set()

    async def wait(self, timeout: float) -> None:
        """Return once the job may have changed since the last call, or after `timeout`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._changed.wait()
        self._changed.clear()


class Notifications:
    """Passes on the changes that the scripts announce."""

    def __init__(self, store: AsyncStore) -> None:
        self._store = store
        self._watches: dict[str, set[Watch]] = {}

    @contextmanager
    def watch(self, job_id: str, *, progress: bool = False) -> Iterator[Watch]:
        """Start this before reading the job, so that no change falls in between."""
        watch = Watch(progress)
        self._watches.setdefault(job_id, set()).add(watch)
        try:
            yield watch
        finally:
            self._watches[job_id].remove(watch)
            if not self._watches[job_id]:
                del self._watches[job_id]

    def wake_all(self) -> None:
        for watches in self._watches.values():
            for watch in watches:
                watch.wake()

    async def listen(self) -> None:
        """Run until canceled."""
        while True:
            with suppress(redis.RedisError, OSError):
                await self._follow()
            self.wake_all()
            await asyncio.sleep(_RECONNECT_PAUSE)

    async def _follow(self) -> None:
        async with self._store.client.pubsub() as channel:
            async with asyncio.timeout(TIMEOUT):
                await channel.subscribe(f"{PREFIX}changes")
            pinged = False
            while True:
                message = await channel.get_message(timeout=_PING_EVERY)
                if message is None:
                    if pinged:  # the connection died without a word
                        return
                    await channel.ping()
                elif message["type"] == "subscribe":  # changes before this were missed
                    self.wake_all()
                elif message["type"] == "message":
                    change, _, job_id = message["data"].decode().partition(":")
                    for watch in self._watches.get(job_id, ()):
                        if change == "ended" or watch.wants_progress:
                            watch.wake()
                pinged = message is None
