"""The asyncio client."""

import asyncio
from collections.abc import Iterable
from typing import Any, Self, cast

import httpx

from ..errors import GaussError
from ..schema import Calibration, Estimate, Job, Result
from ..schema.arguments import CalibrationLike, RequestLike
from .batch import ConcurrentScoring
from .operations import DEFAULT_RETRIES, DEFAULT_TIMEOUT, DEFAULT_URL, Operations
from .retries import StepResult, Steps, T


class AsyncClient:
    """`Client` for asyncio: the same arguments, and the same methods, awaited."""

    _operations_class = Operations

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        api_key: str | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._operations = self._operations_class(url, api_key, timeout, retries)
        self._http = httpx.AsyncClient(transport=transport, limits=httpx.Limits())

    async def score(self, request: RequestLike = None, /, **fields: Any) -> Result:
        """See `Client.score`."""
        return await self._run(self._operations.score(request, fields))

    async def filter(self, request: RequestLike | Result = None, /, **fields: Any) -> Result:
        """See `Client.filter`."""
        return await self._run(self._operations.filter(request, fields))

    async def estimate(self, request: RequestLike = None, /, **fields: Any) -> Estimate:
        """See `Client.estimate`."""
        return await self._run(self._operations.estimate(request, fields))

    async def score_many(
        self,
        requests: Iterable[RequestLike],
        /,
        *,
        concurrency: int = 8,
        progress: bool | None = None,
        **fields: Any,
    ) -> list[Result | GaussError]:
        """See `Client.score_many`."""
        with ConcurrentScoring(self._operations, requests, fields, concurrency, progress) as batch:
            async with asyncio.TaskGroup() as workers:
                for _ in range(batch.workers):
                    workers.create_task(self._run(batch.work()))
        return batch.outcomes()

    async def submit(
        self, request: RequestLike = None, /, *, idempotency_key: str | None = None, **fields: Any
    ) -> Job:
        """See `Client.submit`."""
        return await self._run(self._operations.submit(request, fields, idempotency_key))

    async def job(self, job_id: str) -> Job:
        """See `Client.job`."""
        return await self._run(self._operations.job(job_id))

    async def result(self, job_id: str) -> Result:
        """See `Client.result`."""
        return await self._run(self._operations.result(job_id))

    async def cancel(self, job_id: str) -> Job:
        """See `Client.cancel`."""
        return await self._run(self._operations.cancel(job_id))

    async def delete(self, job_id: str) -> None:
        """See `Client.delete`."""
        await self._run(self._operations.delete(job_id))

    async def load_calibration(self, calibration: CalibrationLike) -> str:
        """See `Client.load_calibration`."""
        return await self._run(self._operations.load_calibration(calibration))

    async def calibration(self, calibration_id: str) -> Calibration:
        """See `Client.calibration`."""
        return await self._run(self._operations.calibration(calibration_id))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def _run(self, steps: Steps[T]) -> T:
        outcome: StepResult = None
        while True:
            try:
                step = steps.send(outcome)
            except StopIteration as end:
                return cast(T, end.value)
            if isinstance(step, httpx.Request):
                try:
                    outcome = await self._http.send(step)
                except httpx.RequestError as error:
                    outcome = error
            else:
                await asyncio.sleep(step)
