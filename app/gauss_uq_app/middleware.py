"""What every request passes through.

It gets an id, a span, safe headers, a last catch for errors, a log line and metrics.
"""

import logging
import time
from http import HTTPMethod

from opentelemetry.trace import Span
from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gauss_uq.errors import GaussError
from gauss_uq.tracing.requests import TracedRequest, trace_request
from gauss_uq.tracing.spans import error_type, set_error
from gauss_uq_app.responses import problem_response

logger = logging.getLogger(__name__)

_CLIENT_LEFT = 499
_PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
_REQUEST_ID = b"x-request-id"
_TRACE_HEADERS = frozenset({_REQUEST_ID, b"traceparent", b"tracestate"})
_DEFAULT_HEADERS = (
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
)


class RequestMiddleware:
    """Plain ASGI, since Starlette's `BaseHTTPMiddleware` costs more than a cached request does."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._requests = Counter(
            "gauss_uq_http_requests",
            "Requests that this gateway answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "gauss_uq_http_request_seconds",
            "Time to answer a request, with any wait that it asked for.",
            ["route"],
            buckets=(0.005, 0.025, 0.1, 0.5, 2, 10, 60),
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers: dict[str, list[str]] = {}
        for name, value in scope["headers"]:
            if name in _TRACE_HEADERS:
                headers.setdefault(name.decode(), []).append(value.decode("latin-1"))
        with trace_request(headers, record=scope["path"] not in _PROBES) as traced:
            return await self._serve(scope, receive, send, traced)

    async def _serve(
        self, scope: Scope, receive: Receive, send: Send, traced: TracedRequest
    ) -> None:
        started = time.perf_counter()
        status = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own = [h for h in message.get("headers", []) if h[0] != _REQUEST_ID]
                own.append((_REQUEST_ID, traced.id.encode()))
                names = {name for name, _ in own}
                message["headers"] = [*own, *(h for h in _DEFAULT_HEADERS if h[0] not in names)]
                if status >= 500:
                    set_error(traced.span, str(status))
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as raised:
            logger.exception("request failed")
            if status is None:
                error = GaussError("The gateway failed on this request. Its log says where.")
                await problem_response(error)(scope, receive, send_with_headers)
            set_error(traced.span, error_type(raised))
        self._record(scope, traced.span, status or _CLIENT_LEFT, time.perf_counter() - started)

    def _record(self, scope: Scope, span: Span, status: int, seconds: float) -> None:
        # The route's template stands in for the path and query, which are the caller's text.
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        if job_id := scope.get("state", {}).get("job_id"):
            fields["job_id"] = job_id
            span.set_attribute("gauss_uq.job.id", job_id)
        span.update_name(f"{method} {route}")
        span.set_attributes(
            {
                "http.request.method": method,
                "http.route": route,
                "http.response.status_code": status,
            }
        )
        logger.log(logging.DEBUG if route in _PROBES else logging.INFO, "request", extra=fields)
