"""An OTLP/HTTP receiver on loopback, which decodes what it gets with OpenTelemetry's own protos."""

import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


def new_trace():
    """A caller's span, and the `headers` of a request that it makes."""
    trace_id, span_id, request_id = (secrets.token_hex(size) for size in (16, 8, 6))
    headers = {"traceparent": f"00-{trace_id}-{span_id}-01", "X-Request-ID": request_id}
    return SimpleNamespace(id=trace_id, span_id=span_id, request_id=request_id, headers=headers)


class Collector(ThreadingHTTPServer):
    """`bodies` has every byte that it was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies, self.headers, self.spans, self.events = [], [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *raised):
        self.shutdown()
        super().__exit__(*raised)

    def spans_of(self, trace, name=None):
        return [s for s in self.spans if s.trace_id == trace.id and name in (None, s.name)]

    def events_of(self, trace):
        return [event for event in self.events if event.trace_id == trace.id]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.bodies.append(body)
        self.server.headers.append(self.headers)
        if self.path == "/v1/traces":
            self.server.spans.extend(list(_spans(body)))
        elif self.path == "/v1/logs":
            self.server.events.extend(list(_events(body)))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


def _spans(body):
    for process in ExportTraceServiceRequest.FromString(body).resource_spans:
        for span in (span for scope in process.scope_spans for span in scope.spans):
            yield _item(
                span,
                process,
                name=span.name,
                parent=span.parent_span_id.hex(),
                failed=span.status.code == span.status.STATUS_CODE_ERROR,
                links=[link.trace_id.hex() for link in span.links],
            )


def _events(body):
    for process in ExportLogsServiceRequest.FromString(body).resource_logs:
        for record in (record for scope in process.scope_logs for record in scope.log_records):
            yield _item(record, process, name=record.event_name)


def _item(record, process, **fields):
    return SimpleNamespace(
        trace_id=record.trace_id.hex(),
        span_id=record.span_id.hex(),
        attributes=_attributes(record),
        resource=_attributes(process.resource),
        **fields,
    )


def _attributes(holder):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in holder.attributes}
