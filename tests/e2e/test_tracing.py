"""The real service, exporting to a real OTLP receiver."""

import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from support.collector import Collector, new_trace
from support.redis_server import wait_until
from support.scripted_llm import MODEL, Fault, ScriptedLLM
from support.service import result_of, running_service

PRIVATE = "Zanzibar"
LABEL, SCORE = "gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value"


def ask(number, **fields):
    return {
        "query": f"Who was Ada Verne of {PRIVATE}, number {number}?",
        "response": "Ada Verne was born in 1880. Ada Verne wrote three books about dyes.",
        "n_samples": 3,
        "metadata": {"place": PRIVATE},
    } | fields


@pytest.fixture(scope="module")
def _traced(tmp_path_factory):
    with Collector() as collector, ScriptedLLM() as llm:
        env = {
            "GAUSS_UQ_LLM_URL": llm.url,
            "GAUSS_UQ_LLM_API_KEY": PRIVATE,
            "GAUSS_UQ_LLM_RETRIES": "0",
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
            "OTEL_EXPORTER_OTLP_HEADERS": "x-team=search",
            "OTEL_RESOURCE_ATTRIBUTES": "deployment.environment.name=test",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
            "OTEL_BLRP_SCHEDULE_DELAY": "50",
            # This would export users' text, if the service let it.
            "FASTAPI_OTEL_AUTO_CONFIGURE": "true",
        }
        tmp = tmp_path_factory.mktemp("traced")
        with running_service(tmp, env) as service, service.client() as http:
            yield SimpleNamespace(collector=collector, llm=llm, service=service, http=http)
        assert PRIVATE.encode() not in b"".join(collector.bodies)


@pytest.fixture
def traced(_traced):
    _traced.llm.delay, _traced.llm.script = 0, lambda call: None
    _traced.llm.calls.clear()
    return _traced


def score(traced, body, wait=60):
    trace = new_trace()
    return trace, traced.http.post(f"/score?wait={wait}", json=body, headers=trace.headers)


def the_span(traced, trace, name):
    (span,) = wait_until(lambda: traced.collector.spans_of(trace, name), what=name)
    return span


def the_event(traced, trace):
    (event,) = wait_until(lambda: traced.collector.events_of(trace), what="the event")
    return event


def test_one_trace_runs_from_the_caller_to_the_llm(traced):
    trace, reply = score(traced, ask(1))
    result = result_of(reply)
    request, gpu, cpu = (
        the_span(traced, trace, name) for name in ("POST /score", "gpu attempt", "cpu attempt")
    )
    assert request.parent == trace.span_id
    assert gpu.parent == cpu.parent == request.span_id
    assert request.attributes["gauss_uq.request.id"] == trace.request_id
    for span, role in (request, "gateway"), (gpu, "gpu_worker"), (cpu, "cpu_worker"):
        assert span.attributes["gauss_uq.job.id"] == result["job_id"]
        assert (span.resource["service.name"], span.resource["gauss_uq.role"]) == ("gauss-uq", role)
        assert span.resource["deployment.environment.name"] == "test"
    assert {headers["x-team"] for headers in traced.collector.headers} == {"search"}

    spans = {span.span_id: span for span in traced.collector.spans_of(trace)}
    assert {span.parent for span in spans.values()} <= {*spans, trace.span_id}
    assert result["timings"].keys() <= {span.name for span in spans.values()}
    assert len(traced.llm.calls) == result["usage"]["llm_calls"] > 2
    for call in traced.llm.calls:
        sent = spans[call.headers["traceparent"].split("-")[2]]
        chat = spans[sent.parent].attributes
        assert (sent.name, sent.attributes["http.response.status_code"]) == ("POST", 200)
        assert chat["gen_ai.request.model"] == MODEL
        assert chat["gen_ai.usage.input_tokens"] == call.usage["prompt_tokens"]


def test_a_job_has_one_event_whether_it_is_computed_or_cached(traced):
    for cached in (False, True):
        trace, reply = score(traced, ask(2))
        result = result_of(reply)
        assert (result["cached"], result["job_id"]) == (cached, reply.json()["id"])
        traced.http.get(f"/jobs/{result['job_id']}", headers=trace.headers)
        the_span(traced, trace, "GET /jobs/{id}")
        event = the_event(traced, trace)
        assert (event.name, event.span_id) == ("gen_ai.evaluation.result", trace.span_id)
        assert event.attributes == {
            "gen_ai.evaluation.name": "gauss_uq.risk",
            SCORE: result["risk"],
            LABEL: "contradicted",
            "gen_ai.evaluation.explanation": "Facts: 1 contradicted, 1 supported.",
            "gauss_uq.job.id": result["job_id"],
            "gauss_uq.request.id": trace.request_id,
        }
        ending = the_span(traced, trace, "POST /score" if cached else "cpu attempt")
        assert ending.attributes[SCORE] == result["risk"]


def test_jobs_that_share_work_each_get_an_event_without_being_read(traced):
    worker = traced.service.children()["gpu_worker"]
    os.kill(worker, signal.SIGSTOP)
    try:
        (first, _), (second, _) = (score(traced, ask(3), wait=0) for _ in range(2))
    finally:
        os.kill(worker, signal.SIGCONT)
    assert the_span(traced, first, "gpu attempt").links == [second.id]
    for trace in (first, second):
        assert the_event(traced, trace).attributes["gauss_uq.request.id"] == trace.request_id


def test_a_request_with_no_traceparent_starts_a_trace(traced):
    job_id = result_of(traced.http.post("/score?wait=60", json=ask(4)))["job_id"]
    (event,) = wait_until(
        lambda: [e for e in traced.collector.events if e.attributes["gauss_uq.job.id"] == job_id]
    )
    request = the_span(traced, SimpleNamespace(id=event.trace_id), "POST /score")
    assert (request.parent, request.span_id) == ("", event.span_id)


def test_an_answer_that_isnt_scored_is_not_labelled_supported(traced):
    trace, reply = score(traced, ask(5, response="I'm sorry, but I don't know who that is."))
    attributes = the_event(traced, trace).attributes
    assert attributes[LABEL] == result_of(reply)["status"] == "abstained"
    assert SCORE not in attributes


def test_a_failure_is_named_by_its_code(traced):
    traced.llm.script = lambda call: Fault(status=401, body={"error": {"message": PRIVATE}})
    trace, reply = score(traced, ask(6, sampling={"model": PRIVATE}))
    assert reply.json()["error"]["code"] == "llm_failed"
    attributes = the_event(traced, trace).attributes
    assert attributes["error.type"] == "llm_failed"
    assert not {LABEL, SCORE} & attributes.keys()
    attempt = the_span(traced, trace, "gpu attempt")
    assert (attempt.failed, attempt.attributes["error.type"]) == (True, "llm_failed")
    assert any(span.failed for span in traced.collector.spans_of(trace, "POST"))


def test_no_text_of_a_request_is_exported_or_logged(traced):
    trace = new_trace()
    headers = trace.headers | {
        "X-Request-ID": f"from {PRIVATE}",
        "tracestate": f"from {PRIVATE}",
        "baggage": f"place={PRIVATE}",
        "User-Agent": PRIVATE,
    }
    http = traced.http
    http.get(f"/jobs/{PRIVATE}?wait={PRIVATE}&{PRIVATE}=1", headers=headers)
    http.get(f"/{PRIVATE}", headers=headers)
    http.request(PRIVATE, "/score", headers=headers)
    http.post("/score", json={"response": [PRIVATE], PRIVATE: 1}, headers=headers)
    http.get("/healthz", headers=headers)
    body = {"response": f"Ada lived in {PRIVATE}.", "documents": [f"Ada left {PRIVATE}."]}
    result_of(http.post("/filter?wait=60", json=body | {"max_uncertainty": 0.5}, headers=headers))

    the_event(traced, trace)
    for name in ("gpu attempt", "cpu attempt", "POST /filter"):
        the_span(traced, trace, name)
    requests = [span for span in traced.collector.spans_of(trace) if span.parent == trace.span_id]
    assert len(requests) == 5
    assert PRIVATE.lower().encode() not in b"".join(traced.collector.bodies).lower()
    assert PRIVATE not in traced.service.log()


PROGRAM = """
import os, sys
from gauss_uq.logs import configure_logging
from gauss_uq.settings import Settings
from gauss_uq.tracing.evaluation import record_failure
from gauss_uq.tracing.export import start_export, stop_export
from gauss_uq.tracing.requests import current_origin, set_response_id, trace_request

configure_logging(Settings())
start_export("gateway")
try:
    with trace_request({}, record=True):
        set_response_id("chatcmpl-7")
        set_response_id("not an id")
        record_failure("job", current_origin(), "llm_failed")
        raise ValueError("Zanzibar")
except ValueError:
    stop_export()
print("opentelemetry.sdk" in sys.modules, flush=True)
os._exit(0)  # as a worker does
"""


def run_program(**env):
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=True)


def test_what_is_buffered_is_sent_at_exit_with_the_responses_id():
    with Collector() as collector:
        run_program(OTEL_EXPORTER_OTLP_ENDPOINT=collector.url, OTEL_SERVICE_NAME="checker")
    ((span,), (event,)) = collector.spans, collector.events
    assert span.attributes["gen_ai.response.id"] == "chatcmpl-7"
    assert event.attributes["gen_ai.response.id"] == "chatcmpl-7"
    assert (span.attributes["error.type"], span.resource["service.name"]) == (
        "ValueError",
        "checker",
    )
    assert PRIVATE.encode() not in b"".join(collector.bodies)


def test_an_endpoint_for_traces_alone_gets_no_events():
    with Collector() as collector:
        ran = run_program(OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"{collector.url}/v1/traces")
    assert (len(collector.spans), collector.events, ran.stderr) == (1, [], "")


def test_tracing_loads_no_sdk_without_an_exporter():
    assert run_program(OTEL_SERVICE_NAME="checker").stdout == "False\n"


def test_an_unknown_exporter_is_logged_and_stops_nothing():
    line = json.loads(run_program(OTEL_TRACES_EXPORTER="pigeon").stderr)
    assert line["level"] == "error"
    assert "pigeon" in line["message"]
