"""Read a request's body into a schema object, whatever its Content-Type says."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import Request
from pydantic import BaseModel

from gauss_uq.errors import BodyTooLargeError
from gauss_uq.schema import parse_json, parse_model
from gauss_uq.settings import env_name
from gauss_uq_app.state import jobs_of, settings_of

ModelT = TypeVar("ModelT", bound=BaseModel)

_PARSED_INLINE = 64 * 1024
# One thread, so that many big bodies queue up and leave the event loop its share of the GIL.
_big_bodies = ThreadPoolExecutor(1, thread_name_prefix="parse")


async def read_body(request: Request, owner: str, model: type[ModelT]) -> ModelT:
    """Count the request against the rate limit, then read and check its body."""
    await jobs_of(request).check_rate(owner)
    body = await _read_bytes(request, settings_of(request).max_body_bytes)
    if len(body) <= _PARSED_INLINE:
        return _parse(model, body)
    return await asyncio.get_running_loop().run_in_executor(_big_bodies, _parse, model, body)


def _parse(model: type[ModelT], body: bytes) -> ModelT:
    return parse_model(model, parse_json(body))


async def _read_bytes(request: Request, limit: int) -> bytes:
    _check_size(int(request.headers.get("content-length", 0)), limit)
    body = bytearray()
    async for chunk in request.stream():
        _check_size(len(body) + len(chunk), limit)
        body += chunk
    return bytes(body)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise BodyTooLargeError(
            f"The body is over the limit of {limit:,} bytes. "
            f"Send less, or raise {env_name('max_body_bytes')}.",
            field="body",
        )
