"""Read a route's typed body within the limits, whatever its Content-Type says."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders

from gauss_uq.errors import BodyTooLargeError
from gauss_uq.pipeline.limits import check_samples
from gauss_uq.schema import parse_json, parse_model
from gauss_uq.settings import Settings, env_name
from gauss_uq_app.dependencies import authenticate, bearer, get_jobs, get_settings

_MAX_INLINE_BYTES = 64 * 1024
# One thread, so that many big bodies queue up and leave the event loop its share of the GIL.
_parser_thread = ThreadPoolExecutor(1, thread_name_prefix="parse")


class JSONBodyRoute(APIRoute):
    """A route that checks the caller and parses the body, and then hands both to FastAPI.

    By itself, FastAPI reads a body of any size before any dependency has checked the key, and
    parses it on the event loop. Here `parse_model` validates it, so a bad body gets the same
    error as it does from a file or from `Scorer`.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        if self.body_field is None:
            return handler
        model: Any = self.body_field.field_info.annotation

        async def parse_and_handle(request: Request) -> Response:
            settings, jobs = await get_settings(request), await get_jobs(request)
            owner = await authenticate(request, await bearer(request))
            await jobs.check_rate(owner)
            content = await _read_bytes(request, settings.max_body_bytes)
            if len(content) <= _MAX_INLINE_BYTES:
                body = _parse(model, content, settings)
            else:
                loop = asyncio.get_running_loop()
                body = await loop.run_in_executor(_parser_thread, _parse, model, content, settings)
            return await handler(_ParsedRequest(request, content, body))

        return parse_and_handle


class _ParsedRequest(Request):
    """Gives FastAPI a model in place of decoded JSON, so it doesn't validate the fields again."""

    def __init__(self, request: Request, content: bytes, body: BaseModel) -> None:
        super().__init__(request.scope, request.receive)
        MutableHeaders(scope=self.scope)["content-type"] = "application/json"
        self._content, self._model = content, body

    async def body(self) -> bytes:
        return self._content

    async def json(self) -> BaseModel:
        return self._model


def _parse(model: type[BaseModel], body: bytes, settings: Settings) -> BaseModel:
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
