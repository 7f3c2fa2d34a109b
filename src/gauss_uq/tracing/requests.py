"""The HTTP request that is being served, and what its jobs keep of it for the workers."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from opentelemetry import trace
from opentelemetry.trace import Link, Span, SpanContext, SpanKind
from opentelemetry.util.types import Attributes
from pydantic import BaseModel

from gauss_uq.logs import logged_with
from gauss_uq.tracing.spans import W3C, start_span, trace_headers

# Wide enough for the ids that load balancers and LLM servers make, and safe in a header or a log.
_ID = re.compile(r"[A-Za-z0-9_.:;/+=@|-]{1,200}")


@dataclass
class TracedRequest:
    """A request while the gateway serves it.

    Attributes:
        span: The gateway's span. With no exporter it stands for the caller's.
        evaluated: The parent of evaluation events: the caller's span, or else the gateway's.
    """

    id: str
    span: Span
    evaluated: Span
    response_id: str | None = None


_request: ContextVar[TracedRequest | None] = ContextVar("request", default=None)
_interim = ContextVar("interim", default=False)


class Origin(BaseModel):
    """The request that started a job. `parent` and `evaluated` are spans, as W3C headers."""

    request_id: str | None = None
    response_id: str | None = None
    parent: dict[str, str] = {}
    evaluated: dict[str, str] = {}
    interim: bool = False

    @property
    def span_context(self) -> SpanContext:
        return trace.get_current_span(W3C.extract(self.parent)).get_span_context()

    @property
    def log_fields(self) -> dict[str, str]:
        return _log_fields(self.request_id, self.span_context)


@contextmanager
def trace_request(headers: Mapping[str, list[str]], *, record: bool) -> Iterator[TracedRequest]:
    """Serve a request in the block, under its id and in its trace.

    Args:
        headers: Each header's values, by its name in lower case.
        record: Whether the request gets a span.
    """
    sent = headers.get("x-request-id", [""])[0]
    request_id = sent if _ID.fullmatch(sent) else secrets.token_hex(16)
    parent = W3C.extract(headers)
    caller = trace.get_current_span(parent)
    attributes = {"gauss_uq.request.id": request_id}
    with (
        start_span("HTTP", SpanKind.SERVER, attributes, parent=parent)
        if record
        else nullcontext(caller) as span,
        logged_with(_log_fields(request_id, span.get_span_context())),
    ):
        evaluated = caller if caller.get_span_context().is_valid else span
        request = TracedRequest(request_id, span, evaluated)
        token = _request.set(request)
        try:
            yield request
        finally:
            _request.reset(token)


def set_response_id(response_id: object) -> None:
    """Name the LLM's reply that this request checks, before its job is submitted.

    It becomes `gen_ai.response.id` on the request's span and on its jobs' evaluation events.
    A value that doesn't look like an id is ignored.

    Example:
        set_response_id(completion.get("id"))
    """
    request = _request.get()
    if request and isinstance(response_id, str) and _ID.fullmatch(response_id):
        request.response_id = response_id
        request.span.set_attribute("gen_ai.response.id", response_id)


@contextmanager
def interim_jobs() -> Iterator[None]:
    """Jobs in the block are only steps toward a later check, such as drawing its samples.

    They are traced, but have no evaluation event, and their edits aren't counted.
    """
    token = _interim.set(True)
    try:
        yield
    finally:
        _interim.reset(token)


def in_interim_jobs() -> bool:
    return _interim.get()


def current_origin() -> Origin:
    """The origin of a job that is submitted now."""
    request = _request.get()
    if request is None:
        return Origin()
    return Origin(
        request_id=request.id,
        response_id=request.response_id,
        parent=trace_headers(request.span),
        evaluated=trace_headers(request.evaluated),
        interim=in_interim_jobs(),
    )


@contextmanager
def trace_work(name: str, origins: Sequence[Origin], attributes: Attributes) -> Iterator[Span]:
    """Do work that jobs share, in the first one's trace and with links to the others."""
    first, *others = origins
    links = [Link(other.span_context) for other in others if other.parent]
    with (
        start_span(
            name, SpanKind.CONSUMER, attributes, parent=W3C.extract(first.parent), links=links
        ) as span,
        logged_with(first.log_fields),
    ):
        yield span


def _log_fields(request_id: str | None, span: SpanContext) -> dict[str, str]:
    fields = {"request_id": request_id} if request_id else {}
    if span.is_valid:
        fields["trace_id"] = trace.format_trace_id(span.trace_id)
    return fields
