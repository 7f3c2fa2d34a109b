"""Run one job's steps side by side, and stop them all when one fails."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from types import TracebackType
from typing import Any, ParamSpec, Self, TypeVar

from gauss_uq.errors import JobCanceledError
from gauss_uq.run import Run

P = ParamSpec("P")
T = TypeVar("T")

_MOST_THREADS = 64


class Tasks:
    """A group of threads that ends with its `with` block.

    Tasks start in order, so a task may wait for any that was started before it.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._pool = ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="gather")
        self._started: list[Future[Any]] = []
        self._failures: list[BaseException] = []

    def start(self, step: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        def guarded() -> T:
            try:
                self._run.check()
                return step(*args, **kwargs)
            except BaseException as error:
                self._failures.append(error)
                self._run.abandon()
                raise

        future = self._pool.submit(guarded)
        self._started.append(future)
        return future

    def wait(self) -> None:
        """Wait for every task so far, and raise if one failed."""
        for future in self._started:
            future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is not None:
            self._run.abandon()
        self._pool.shutdown()
        # The first failure is the cause; the others only saw the run being abandoned.
        if self._failures and (error is None or isinstance(error, JobCanceledError)):
            raise self._failures[0]
