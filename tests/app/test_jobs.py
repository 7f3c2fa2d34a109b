"""Jobs over HTTP, as far as they go without workers."""

import json
import threading
import time

import pytest

from gauss_uq_app.reference.examples import CALIBRATION_ID, REPLIES
from support.gateway import REQUEST, problem_in, running_gateway
from support.redis_server import wait_until


def events_in(stream):
    lines = (line for line in stream.iter_lines() if line and not line.startswith(":"))
    for name in lines:
        yield name.removeprefix("event: "), json.loads(next(lines).removeprefix("data: "))


def test_a_job_is_accepted_read_canceled_and_erased(http):
    accepted = http.post("/score", json=REQUEST | {"metadata": {"ticket": 7}})
    job, path = accepted.json(), accepted.headers["location"]
    assert (accepted.status_code, job["state"], path) == (202, "queued", f"/jobs/{job['id']}")
    assert job["metadata"] == {"ticket": 7}
    assert accepted.headers["cache-control"] == "no-store"
    assert (http.get(path).status_code, http.get(path).json()) == (200, job)

    rule = {"job_id": job["id"], "max_uncertainty": 0.5}
    problem_in(http.post("/filter", json=rule), 409, "job_not_finished")
    assert http.post(f"{path}/cancel").json()["state"] == "canceled"
    assert http.delete(path).status_code == 204
    for reply in (http.get(path), http.delete(path), http.get(f"{path}/events")):
        problem_in(reply, 404, "not_found")


@pytest.mark.parametrize(
    "how", [{"params": {"wait": "0.3"}}, {"headers": {"Prefer": "respond-async, wait=0.3"}}]
)
def test_a_wait_that_runs_out_is_a_202(http, how):
    started = time.monotonic()
    reply = http.post("/score", json=REQUEST, **how)
    assert reply.status_code == 202
    assert time.monotonic() - started >= 0.3
    assert reply.headers.get("preference-applied") == ("wait=0.3" if "headers" in how else None)


def test_a_wait_returns_when_the_job_ends(http):
    path = http.post("/score", json=REQUEST).headers["location"]
    cancel = threading.Timer(0.1, http.post, [f"{path}/cancel"])
    cancel.start()
    assert http.get(path, params={"wait": 999}, timeout=8).json()["state"] == "canceled"
    cancel.join()


@pytest.mark.parametrize("wait", ["soon", "-1", "nan", "inf", ""])
def test_a_bad_wait_is_refused(http, wait):
    reply = http.post("/score", json=REQUEST, params={"wait": wait})
    assert problem_in(reply, 422, "invalid_request")["field"] == "wait"


def test_a_wait_is_found_on_any_prefer_line_and_yields_to_the_query(http):
    headers = [("Prefer", "respond-async"), ("Prefer", "wait=0.01")]
    by_header = http.post("/score", json=REQUEST, headers=headers)
    by_query = http.post("/score", json=REQUEST, headers=headers, params={"wait": 0.02})
    assert by_header.headers["preference-applied"] == "wait=0.01"
    assert by_query.headers["preference-applied"] == "wait=0.02"


def test_an_idempotency_key_names_one_job(http):
    key = {"Idempotency-Key": "order-17"}
    first = http.post("/score", json=REQUEST, headers=key).json()
    reordered = json.dumps(dict(reversed(REQUEST.items())), indent=2)
    assert http.post("/score", content=reordered, headers=key).json()["id"] == first["id"]
    assert http.post("/score", json=REQUEST).json()["id"] != first["id"]
    other = http.post("/score", json=REQUEST | {"response": "No."}, headers=key)
    problem_in(other, 422, "idempotency_conflict")

    http.post(f"/jobs/{first['id']}/cancel")
    assert http.post("/score", json=REQUEST, headers=key).status_code == 200
    for bad_key in ("", "k" * 256):
        refused = http.post("/score", json=REQUEST, headers={"Idempotency-Key": bad_key})
        assert problem_in(refused, 422, "invalid_request")["field"] == "Idempotency-Key"


def test_events_end_with_the_final_job(http):
    metadata = {"note": "a\u2028b\x85c\n\nevent: done"}
    path = http.post("/score", json=REQUEST | {"metadata": metadata}).headers["location"]
    with http.stream("GET", f"{path}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        assert "no-store" in stream.headers["cache-control"]
        assert stream.headers["x-accel-buffering"] == "no"
        events = events_in(stream)
        name, job = next(events)
        assert (name, job["state"], job["metadata"]) == ("progress", "queued", metadata)
        final = http.post(f"{path}/cancel").json()
        assert list(events) == [("done", final)]


def test_a_caller_that_leaves_its_stream_is_no_longer_watched_for(http, caplog):
    path = http.post("/score", json=REQUEST).headers["location"]
    watches = http.app.state.jobs._notifications._watches
    with http.stream("GET", f"{path}/events") as stream:
        events = events_in(stream)
        job_id = next(events)[1]["id"]
        assert job_id in watches
    wait_until(lambda: job_id not in watches)
    assert "request failed" not in caplog.messages


def test_events_of_a_deleted_job_end_with_a_problem(http):
    path = http.post("/score", json=REQUEST).headers["location"]
    with http.stream("GET", f"{path}/events") as stream:
        events = events_in(stream)
        next(events)
        http.delete(path)
        assert [(name, data["code"]) for name, data in events] == [("problem", "not_found")]


def test_a_calibration_is_stored_and_read_back(http):
    named = REQUEST | {"calibration": CALIBRATION_ID}
    assert problem_in(http.post("/score", json=named), 404, "not_found")["field"] == "calibration"
    stored = http.post("/calibrations", json=REPLIES["calibration"])
    assert (stored.status_code, stored.json()) == (201, REPLIES["stored"])
    assert http.get(stored.headers["location"]).json()["curve"] == REPLIES["calibration"]["curve"]
    assert http.post("/score", json=named).status_code == 202
    other_scale = http.post("/score", json=named | {"options": {"alpha": 0.1}})
    assert "alpha" in problem_in(other_scale, 422, "calibration_mismatch")["detail"]


def test_an_estimate_starts_no_job(redis):
    with running_gateway(redis.url, llm_url="http://127.0.0.1:9/v1", llm_model="m") as http:
        keys = set(redis.client.keys("*job*"))
        few, many = (
            http.post("/estimate", json={"query": "Who was Ada?", "n_samples": n}).json()
            for n in (2, 20)
        )
        assert 0 < few["total_tokens"] < many["total_tokens"]
        assert set(redis.client.keys("*job*")) <= keys
