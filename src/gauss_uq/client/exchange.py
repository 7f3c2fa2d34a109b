"""One HTTP call, with its retries, as a generator of steps that does no I/O."""

import math
import random
import time
from collections.abc import Generator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from gauss_uq.errors import GaussError, QueueFullError, RateLimitedError, UnavailableError
from gauss_uq.schema import Problem

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)

# A step is a request to send, or seconds to sleep. A request is answered with its outcome.
Outcome = httpx.Response | httpx.RequestError | None
Steps = Generator[httpx.Request | float, Outcome, T]

_RETRIED = frozenset({429, 502, 503, 504})
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 8.0


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())


class Sender:
    """Sends requests that are safe to repeat."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._successes = 0

    def send(self, request: httpx.Request, deadline: Deadline) -> Steps[httpx.Response]:
        """The request's successful reply. Raises its problem if there is none."""
        failures, is_repeat, successes = 0, False, self._successes
        while True:
            outcome = yield request
            if not isinstance(outcome, httpx.Response):
                error, may_pass = _unreachable(request.url, outcome), True
            elif outcome.is_success or (is_repeat and _was_deleted(outcome)):
                self._successes += 1
                return outcome
            else:
                error, may_pass = _error_in(outcome), outcome.status_code in _RETRIED
            # Losing a turn to this client's other requests isn't a failure, or batches lose rows.
            if isinstance(error, RateLimitedError | QueueFullError) and successes < self._successes:
                failures = 0
            backoff = min(_FIRST_PAUSE * 2 ** min(failures, 16), _LONGEST_PAUSE)
            pause = (error.retry_after or 0) + backoff * random.uniform(0.5, 1)
            if not may_pass or failures >= self._retries or pause > deadline.left:
                raise error
            failures, is_repeat, successes = failures + 1, True, self._successes
            yield pause


def read(model: type[ModelT], response: httpx.Response) -> ModelT:
    try:
        return model.model_validate_json(response.content)
    except ValidationError:
        raise _foreign_reply(response) from None


def _was_deleted(response: httpx.Response) -> bool:
    """Whether this is what a DELETE gets after an earlier try whose reply was lost."""
    return response.request.method == "DELETE" and response.status_code == 404


def _error_in(response: httpx.Response) -> GaussError:
    try:
        error = Problem.model_validate_json(response.content).to_error()
    except ValidationError:
        error = _foreign_reply(response)
    error.retry_after = _retry_after(response.headers.get("retry-after", ""))
    return error


def _retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    try:
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None


def _foreign_reply(response: httpx.Response) -> GaussError:
    kind = RateLimitedError if response.status_code == 429 else UnavailableError
    return kind(
        f"{_address(response.url)} answered {response.status_code}, but not as gauss-uq does. "
        "Check the URL, and any proxy in between."
    )


def _unreachable(url: httpx.URL, cause: Exception | None) -> GaussError:
    error = UnavailableError(
        f"No reply from {_address(url)} ({type(cause).__name__}). "
        "Check the URL, and that `gauss-uq serve` is running."
    )
    error.__cause__ = cause
    return error


def _address(url: httpx.URL) -> str:
    """The URL's origin, without a password."""
    return f"{url.scheme}://{url.netloc.decode()}"
