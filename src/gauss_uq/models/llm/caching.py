"""The run's cache, for async code. Redis would block the event loop, so a thread asks it."""

from collections.abc import Mapping, Sequence

from anyio import CancelScope, to_thread

from gauss_uq.cache import cache_key
from gauss_uq.models.llm.prompts import PROMPT_VERSION
from gauss_uq.run import Run


def model_key(kind: str, model: str, *inputs: object, version: int = PROMPT_VERSION) -> str:
    """The cache key of a model's work on `inputs`."""
    return cache_key(kind, version, model, *inputs)


async def load(run: Run, keys: Sequence[str]) -> list[bytes | None]:
    return await to_thread.run_sync(run.cache.get_many, keys)


async def store(run: Run, entries: Mapping[str, bytes]) -> None:
    with CancelScope(shield=True):  # the reply is paid for, so keep it even if the run stops
        await to_thread.run_sync(run.cache.set_many, entries)
