"""Structured concurrency for LLM calls: the first error cancels the rest, and is raised."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup

from gauss_uq.run import Run

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


@asynccontextmanager
async def cancel_scope(run: Run) -> AsyncIterator[None]:
    """Cancel the block when the run stops, and raise JobCanceledError or DeadlineError."""
    async with task_group() as group:
        group.start_soon(run.raise_when_stopped)
        yield
        group.cancel_scope.cancel()


async def map_concurrently(
    work: Callable[[ItemT], Awaitable[ResultT]], items: Sequence[ItemT], limit: int
) -> list[ResultT]:
    """The result of `work` for each item, in the items' order, with `limit` running at a time."""
    results: dict[int, ResultT] = {}
    queue = enumerate(items)

    async def worker() -> None:
        for position, item in queue:
            results[position] = await work(item)

    async with task_group() as group:
        for _ in range(min(limit, len(items))):
            group.start_soon(worker)
    return [results[position] for position in range(len(items))]


@asynccontextmanager
async def task_group() -> AsyncIterator[TaskGroup]:
    """A task group that raises its first error bare, since callers catch errors by class."""
    try:
        async with anyio.create_task_group() as group:
            yield group
    except ExceptionGroup as errors:
        first = errors.exceptions[0]
        raise first from first.__cause__
