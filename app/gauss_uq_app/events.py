"""A job's changes as server-sent events."""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from gauss_uq.errors import GaussError
from gauss_uq.schema import Job, Problem


def format_event(subject: Job | Problem | None) -> str:
    if subject is None:
        return ": keep-alive\n\n"
    name = "problem" if isinstance(subject, Problem) else "done" if subject.ended else "progress"
    # ASCII, since many clients also break lines at U+2028 and U+0085, which answers can hold.
    data = json.dumps(subject.model_dump(mode="json"), separators=(",", ":"))
    return f"event: {name}\ndata: {data}\n\n"


class EventStream(StreamingResponse):
    media_type: str = "text/event-stream"

    def __init__(self, first: Job | None, changes: AsyncGenerator[Job | None, None]) -> None:
        self._changes = changes
        self._events = self._format(first)
        super().__init__(self._events, headers={"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._changes), aclosing(self._events):
            await super().__call__(scope, receive, send)

    async def _format(self, first: Job | None) -> AsyncGenerator[str, None]:
        yield format_event(first)
        try:
            async for job in self._changes:
                yield format_event(job)
        except GaussError as error:
            yield format_event(Problem.from_error(error))
