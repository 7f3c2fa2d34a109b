"""Spans that name an error by its code or type, since its message could quote users' text."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import Link, Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from opentelemetry.util.types import Attributes

from gauss_uq.errors import GaussError

# Not the global propagator, which would also carry `baggage`, and so any text, to the LLM.
W3C = TraceContextTextMapPropagator()

_tracer = trace.get_tracer("gauss_uq")


@contextmanager
def start_span(
    name: str,
    kind: SpanKind = SpanKind.INTERNAL,
    attributes: Attributes = None,
    *,
    parent: Context | None = None,
    links: Sequence[Link] = (),
    current: bool = True,
) -> Iterator[Span]:
    """A span that lasts for the block.

    Args:
        parent: By default, the current context.
        current: Whether spans that start in the block are its children. It must be False if the
            block may end in another task, as a streamed reply's does.
    """
    span = _tracer.start_span(name, parent, kind, attributes, links)
    token = context.attach(trace.set_span_in_context(span, parent)) if current else None
    try:
        yield span
    except Exception as error:
        set_error(span, error_type(error))
        raise
    finally:
        if token is not None:
            context.detach(token)
        span.end()


def child_span(
    name: str,
    kind: SpanKind = SpanKind.INTERNAL,
    attributes: Attributes = None,
    *,
    current: bool = True,
) -> AbstractContextManager[Span]:
    """As `start_span`, but only inside a span that is being recorded. It never starts a trace."""
    parent = trace.get_current_span()
    if not parent.is_recording():
        return nullcontext(trace.NonRecordingSpan(parent.get_span_context()))
    return start_span(name, kind, attributes, current=current)


def trace_headers(span: Span) -> dict[str, str]:
    """The `traceparent` and `tracestate` that continue from `span`; none outside a trace."""
    headers: dict[str, str] = {}
    W3C.inject(headers, trace.set_span_in_context(span))
    return headers


def set_error(span: Span, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(StatusCode.ERROR)


def error_type(error: Exception) -> str:
    return error.code if isinstance(error, GaussError) else type(error).__name__
