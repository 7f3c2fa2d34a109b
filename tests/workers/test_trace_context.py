"""With no exporter, a caller's ids still reach the workers and the LLM."""

from support.collector import new_trace
from support.gateway import running_gateway
from support.redis_server import wait_until
from support.service import result_of


def test_a_trace_reaches_every_llm_call_and_the_workers_logs(parts, ask):
    parts.llm.calls.clear()  # a worker that has just started has tried its judge
    trace = new_trace()
    headers = trace.headers | {"tracestate": "vendor=7", "baggage": "user=ada"}
    with running_gateway(parts.redis.url, llm_url=parts.llm.url) as http:
        result = result_of(http.post("/score?wait=60", json=ask("Tess Roy"), headers=headers))
        traced = parts.llm.calls.copy()
        parts.llm.calls.clear()
        result_of(http.post("/score?wait=60", json=ask("Noa Roy")))

    assert {"sample", "decompose", "judge_batch"} <= {call.kind for call in traced}
    for call in traced:
        assert call.headers["traceparent"] == trace.headers["traceparent"]
        assert call.headers["tracestate"] == "vendor=7"
        assert "baggage" not in call.headers
    assert {"traceparent" in call.headers for call in parts.llm.calls} == {False}
    ids = {"job_id": result["job_id"], "request_id": trace.request_id, "trace_id": trace.id}
    assert wait_until(lambda: parts.gpu.logged("attempt ended", **ids))
    assert wait_until(lambda: parts.cpu.logged("attempt ended", **ids))
