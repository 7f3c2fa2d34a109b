"""Read a request's body into a schema object, whatever its Content-Type says."""

import asyncio
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import Request
from pydantic import BaseModel

from gauss_uq.errors import BodyTooLargeError
from gauss_uq.pipeline.limits import check_samples
from gauss_uq.schema import parse_json, parse_model
from gauss_uq.settings import Settings, env_name
from gauss_uq_app.state import jobs_of, settings_of

T = TypeVar("T")
ModelT = TypeVar("ModelT", bound=BaseModel)

_PARSED_INLINE = 64 * 1024
# One thread, so that many big bodies queue up and leave the event loop its share of the GIL.
_big_bodies = ThreadPoolExecutor(1, thread_name_prefix="parse")


class Body:
    """A request's bytes, within the size limit."""

    def __init__(self, content: bytes, settings: Settings) -> None:
        self._content, self._settings = content, settings

    async def digest(self) -> str:
        return await self._run(lambda: hashlib.sha256(self._content).hexdigest())

    async def parse(self, model: type[ModelT]) -> ModelT:
        return await self._run(lambda: _parse(model, self._content, self._settings))

    async def _run(self, work: Callable[[], T]) -> T:
        if len(self._content) <= _PARSED_INLINE:
            return work()
        return await asyncio.get_running_loop().run_in_executor(_big_bodies, work)


async def receive_body(request: Request, owner: str) -> Body:
    """Count the request against the rate limit, then take in its body."""
    await jobs_of(request).check_rate(owner)
    settings = settings_of(request)
    return Body(await _read_bytes(request, settings), settings)


async def read_body(request: Request, owner: str, model: type[ModelT]) -> ModelT:
    """Receive a body, and check it."""
    return await (await receive_body(request, owner)).parse(model)


def _parse(model: type[ModelT], body: bytes, settings: Settings) -> ModelT:
    if holds_more_values(body, settings.max_body_values):
        raise BodyTooLargeError(
            f"The body holds more than {settings.max_body_values:,} JSON values. "
            f"Send less, or raise {env_name('max_body_values')}.",
            field="body",
        )
    data = parse_json(body)
    # Samples are the slowest items to validate, so they are counted first.
    if isinstance(data, dict) and isinstance(data.get("samples"), list):
        check_samples(len(data["samples"]), settings)
    return parse_model(model, data)


def holds_more_values(body: bytes, limit: int) -> bool:
    """Whether over `limit` values are nested in this JSON, found without building any of them.

    Each follows a comma or an opening bracket, so an empty list or object counts twice.
    """
    if len(body) <= limit:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * limit:  # a value and its name have four between them
        return True
    outside_strings = b"".join(unescaped.split(b'"')[::2])
    return sum(map(outside_strings.count, (b",", b"[", b"{"))) > limit


async def _read_bytes(request: Request, settings: Settings) -> bytes:
    limit = settings.max_body_bytes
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
