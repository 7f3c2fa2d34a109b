"""Turn the service's replies, and the lack of one, into schema objects and errors."""

from contextlib import suppress
from typing import TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from ..errors import GaussError, RateLimitedError, UnavailableError
from ..schema import Problem

ModelT = TypeVar("ModelT", bound=BaseModel)


def parse_reply(model: type[ModelT], response: httpx.Response) -> ModelT:
    try:
        return model.model_validate_json(response.content)
    except ValidationError:
        raise _unexpected_reply(response) from None


def error_in(response: httpx.Response) -> GaussError:
    """The error that a failed reply stands for, with its `Retry-After` in seconds."""
    from httpx_retries import Retry  # here, so that importing the client doesn't need it

    try:
        error = Problem.model_validate_json(response.content).to_error()
    except ValidationError:
        error = _unexpected_reply(response)
    with suppress(ValueError):
        error.retry_after = Retry().parse_retry_after(response.headers.get("retry-after", ""))
    return error


def no_reply_error(url: httpx.URL, cause: Exception | None) -> GaussError:
    error = UnavailableError(
        f"No reply from {_origin(url)} ({type(cause).__name__}). "
        "Check the URL, and that `gauss-uq serve` is running."
    )
    error.__cause__ = cause
    return error


def _unexpected_reply(response: httpx.Response) -> GaussError:
    kind = RateLimitedError if response.status_code == 429 else UnavailableError
    return kind(
        f"{_origin(response.url)} answered {response.status_code}, but not as gauss-uq does. "
        "Check the URL, and any proxy in between."
    )


def _origin(url: httpx.URL) -> str:
    """The URL's scheme, host and port, without a password."""
    return f"{url.scheme}://{url.netloc.decode()}"
