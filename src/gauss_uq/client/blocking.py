"""The blocking client."""

import threading
import time
from collections.abc import Iterable
from queue import SimpleQueue
from typing import Any, Self, cast

import httpx

from ..errors import GaussError
from ..schema import Calibration, Estimate, Job, Result
from ..schema.arguments import CalibrationLike, RequestLike
from .batch import ConcurrentScoring
from .operations import DEFAULT_RETRIES, DEFAULT_TIMEOUT, DEFAULT_URL, Operations
from .retries import StepResult, Steps, T


class Client:
    """Scores and filters answers through a running service. It is thread-safe.

    Requests take the same forms as `Scorer`'s. Every failure is a `GaussError`.

        with Client("http://127.0.0.1:8000") as client:
            result = client.score(response="…", samples=["…", "…", "…"])

    Args:
        url: The service's address.
        api_key: Read from `GAUSS_UQ_API_KEY` by default.
        timeout: Seconds that one method may take, with its waits and retries. None is no limit.
        retries: Further tries of a request that gets no reply, a 429, a 502, a 503 or a 504.
        transport: An httpx transport, for your own TLS, proxy or tests.
    """

    _operations_class = Operations

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self._operations = self._operations_class(url, api_key, timeout, retries)
        self._http = httpx.Client(transport=transport, limits=httpx.Limits())

    def score(self, request: RequestLike = None, /, **fields: Any) -> Result:
        """Score an answer, and wait for the result."""
        return self._run(self._operations.score(request, fields))

    def filter(self, request: RequestLike | Result = None, /, **fields: Any) -> Result:
        """Score and filter an answer. A `Result` or a `job_id` is filtered with no model call."""
        return self._run(self._operations.filter(request, fields))

    def estimate(self, request: RequestLike = None, /, **fields: Any) -> Estimate:
        """The most LLM calls and tokens that a request could use."""
        return self._run(self._operations.estimate(request, fields))

    def score_many(
        self,
        requests: Iterable[RequestLike],
        /,
        *,
        concurrency: int = 8,
        progress: bool | None = None,
        **fields: Any,
    ) -> list[Result | GaussError]:
        """Score requests, `concurrency` at a time, with `fields` set on each.

        The list is in the order of `requests`; a row that failed holds its error. A progress bar
        shows in a terminal or a notebook, unless `progress` says otherwise.
        """
        ends: SimpleQueue[BaseException | None] = SimpleQueue()

        def work() -> None:
            try:
                ends.put(self._run(batch.work()))
            except BaseException as error:
                ends.put(error)

        with ConcurrentScoring(self._operations, requests, fields, concurrency, progress) as batch:
            for _ in range(batch.workers):
                # Daemons, so that Ctrl-C doesn't have to wait for the jobs in flight.
                threading.Thread(target=work, daemon=True).start()
            for _ in range(batch.workers):
                if error := ends.get():
                    raise error
        return batch.outcomes()

    def submit(
        self, request: RequestLike = None, /, *, idempotency_key: str | None = None, **fields: Any
    ) -> Job:
        """Start a job, and return it without waiting. It filters if the request has a rule."""
        return self._run(self._operations.submit(request, fields, idempotency_key))

    def job(self, job_id: str) -> Job:
        """A job as it is now."""
        return self._run(self._operations.job(job_id))

    def result(self, job_id: str) -> Result:
        """Wait for a job's result. Raises its error if it failed or was canceled."""
        return self._run(self._operations.result(job_id))

    def cancel(self, job_id: str) -> Job:
        """Stop a job. One that has ended is returned unchanged."""
        return self._run(self._operations.cancel(job_id))

    def delete(self, job_id: str) -> None:
        """Erase a job and the texts cached for it."""
        self._run(self._operations.delete(job_id))

    def load_calibration(self, calibration: CalibrationLike) -> str:
        """Store a calibration, or the one in a file, and return the id that requests can name."""
        return self._run(self._operations.load_calibration(calibration))

    def calibration(self, calibration_id: str) -> Calibration:
        """A stored calibration."""
        return self._run(self._operations.calibration(calibration_id))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, steps: Steps[T]) -> T:
        outcome: StepResult = None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                return cast(T, end.value)
            if isinstance(step, httpx.Request):
                try:
                    outcome = self._http.send(step)
                except httpx.RequestError as error:
                    outcome = error
            else:
                time.sleep(step)
