"""Run async LLM code from synchronous code, on one background event loop for each process.

The loop has its own thread, so the caller may itself be inside a running event loop.
"""

import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

import anyio
from anyio.from_thread import BlockingPortal

from gauss_uq.models.llm.concurrency import cancel_scope
from gauss_uq.run import Run

ResultT = TypeVar("ResultT")

# Keyed by process, because a forked child inherits a portal but not its thread.
_portals: dict[int, Future[BlockingPortal]] = {}


def run_blocking(run: Run, work: Callable[[], Awaitable[ResultT]]) -> ResultT:
    """Wait for the result of `work`, which is canceled if the run stops."""
    with run_in_background(run, work) as result:
        return result.result()


@contextmanager
def run_in_background(
    run: Run, work: Callable[[], Awaitable[ResultT]]
) -> Iterator[Future[ResultT]]:
    """Start `work`. It is canceled if the run stops, or if the caller leaves the block."""

    async def scoped() -> ResultT:
        async with cancel_scope(run):
            return await work()

    result = portal().start_task_soon(scoped)
    try:
        yield result
    finally:
        result.cancel()


def portal() -> BlockingPortal:
    """This process's portal to the background loop, which starts on first use."""
    new: Future[BlockingPortal] = Future()
    started = _portals.setdefault(os.getpid(), new)
    if started is new:
        # Not `start_blocking_portal`: its clean-up waits for a thread that a forked child lacks.
        threading.Thread(target=anyio.run, args=(_serve, new), name="llm-loop", daemon=True).start()
    return started.result()


async def _serve(started: Future[BlockingPortal]) -> None:
    async with BlockingPortal() as opened:
        started.set_result(opened)
        await opened.sleep_until_stopped()
