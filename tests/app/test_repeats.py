"""A body that comes again is answered from the cache."""

import json

import pytest

from support.desk import SAFE, Desk, body, calibration, result
from support.gateway import problem_in, running_gateway
from support.redis_server import RedisServer

FILTERING = body(top_k_percent=50, metadata={"ticket": 7})


@pytest.fixture
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def http(redis):
    with running_gateway(redis.url, api_keys="a" * 32 + "," + "b" * 32) as client:
        client.headers["Authorization"] = "Bearer " + "a" * 32
        yield client


@pytest.fixture
def gpu(redis):
    with Desk(redis.url, "gpu") as desk:
        yield desk


@pytest.fixture
def first(redis, http, gpu):
    """The id of a job for `FILTERING` that has succeeded."""
    job = http.post("/filter", json=FILTERING, headers={"Idempotency-Key": "first"}).json()
    gpu.queue_alignment()
    with Desk(redis.url, "cpu") as cpu:
        cpu.succeed()
    return job["id"]


def test_a_repeat_is_a_new_job_with_the_same_result_whatever_its_layout(http, first):
    same = http.post("/filter", json=FILTERING).json()
    indented = http.post("/filter", content=json.dumps(FILTERING, indent=1)).json()
    assert len({first, same["id"], indented["id"]}) == 3
    assert same["metadata"] == indented["metadata"]
    assert same["result"] == indented["result"] | {"job_id": same["id"]}
    assert (same["metadata"], same["result"]["filter"]["text"]) == ({"ticket": 7}, SAFE)
    assert http.get(f"/jobs/{same['id']}").json() == same


def test_a_result_names_the_job_that_returned_it(http, first):
    jobs = [
        http.get(f"/jobs/{first}").json(),
        http.post("/filter", json=FILTERING).json(),
        http.post("/filter", json={"job_id": first, "max_uncertainty": 0.5}).json(),
    ]
    assert len({job["id"] for job in jobs}) == 3
    assert [job["result"]["job_id"] for job in jobs] == [job["id"] for job in jobs]


def test_idempotency_keys_hold_for_a_repeat(http, first):
    def post(key, request=FILTERING):
        return http.post("/filter", json=request, headers={"Idempotency-Key": key})

    assert post("first").json()["id"] == first
    second = post("second").json()["id"]
    assert first != second == post("second").json()["id"]
    problem_in(post("second", FILTERING | {"top_k_percent": 10}), 422, "idempotency_conflict")
    post("other", body(1, top_k_percent=50))
    problem_in(post("other"), 422, "idempotency_conflict")


def test_the_same_bytes_mean_nothing_to_another_route_key_or_set_of_limits(redis, http, first):
    problem_in(http.post("/score", json=FILTERING), 422, "invalid_request")
    other_key = {"Authorization": "Bearer " + "b" * 32}
    assert http.post("/filter", json=FILTERING, headers=other_key).json()["state"] == "queued"
    with running_gateway(redis.url, api_keys="a" * 32, max_text_chars=10) as strict:
        reply = strict.post("/filter", json=FILTERING, headers=http.headers)
    assert reply.json()["code"] == "limit_exceeded"


def test_a_repeat_is_computed_again_once_the_models_have_changed(redis, http, first):
    with Desk(redis.url, "gpu", "models-2") as newer:
        newer.leases.heartbeat()
        assert http.post("/filter", json=FILTERING).json()["state"] == "queued"


def test_deleting_the_jobs_leaves_no_trace_of_the_body(redis, http, first):
    second = http.post("/filter", json=FILTERING).json()["id"]
    assert redis.client.keys("gauss:cache:*")
    for job in (second, first):
        http.delete(f"/jobs/{job}")
    assert not redis.client.keys("gauss:cache:*")
    assert http.post("/filter", json=FILTERING).json()["state"] == "queued"


def test_a_repeat_is_refused_once_its_calibration_is_gone(redis, http, first):
    stored = http.post("/calibrations", content=calibration(result()).model_dump_json()).json()
    request = FILTERING | {"calibration": stored["id"]}
    assert http.post("/filter", json=request).json()["state"] == "succeeded"
    redis.client.delete(*redis.client.keys("gauss:calibrations:*"))
    problem_in(http.post("/filter", json=request), 404, "not_found")


def test_with_redis_down_only_a_sound_body_is_told_to_try_again(tmp_path):
    with running_gateway(f"unix://{tmp_path}/none.sock", max_text_chars=100) as http:
        problem_in(http.post("/score", json=body()), 503, "unavailable")
        assert http.post("/score", json={"sample": []}).json()["code"] == "invalid_request"
        assert http.post("/score", json=body(response="a" * 101)).json()["code"] == "limit_exceeded"
