"""Facts, edits and evaluation events are each counted once."""

import pytest

from gauss_uq.tracing import evaluation
from gauss_uq.tracing.requests import interim_jobs, trace_request
from support.desk import body, result
from support.redis_server import wait_until


@pytest.fixture
def events(monkeypatch):
    """The attributes of each event that this process emits."""
    found = []
    monkeypatch.setattr(evaluation._logger, "emit", lambda **e: found.append(e["attributes"]))
    return found


def test_facts_are_counted_by_verdict_when_they_are_computed(jobs, complete):
    safe = result().facts[0]
    verdicts = ("supported", "supported", "contradicted", None)
    jobs.submit(body())
    complete(facts=[safe.model_copy(update={"verdict": verdict}) for verdict in verdicts])
    assert jobs.submit(body()).result.cached
    labels = ("supported", "contradicted", "unverified", "unjudged")
    assert [jobs.metric("facts_total", verdict=label) for label in labels] == [2, 1, 0, 1]


@pytest.mark.parametrize("action", ["remove", "mark"])
def test_a_jobs_edits_are_counted_once_however_often_it_is_read(jobs, make_jobs, complete, action):
    request = body(max_uncertainty=0.5, action=action)
    job = jobs.submit(request, idempotency_key="once")
    complete()
    reads = [gateway.start("get", job.id) for gateway in (jobs, make_jobs()) for _ in range(4)]
    assert [len(read.result().result.filter.changes) for read in reads] == [1] * 8
    jobs.submit(request, idempotency_key="once")
    assert jobs.metric("edits_total", action=action) == 1

    jobs.submit(request)
    jobs.submit({"job_id": job.id, "max_uncertainty": 0.5, "action": action})
    jobs.submit(body(max_uncertainty=1, action=action))
    assert jobs.metric("edits_total", action=action) == 3


def test_a_full_redis_still_gives_and_counts_a_filtered_job(jobs, complete, redis):
    job = jobs.submit(body(max_uncertainty=0.5))
    complete()
    redis.client.config_set("maxmemory", 1)
    assert jobs.get(job.id).result.filter.changes
    assert jobs.metric("edits_total", action="remove") == 1


def test_interim_jobs_have_no_event_and_their_edits_arent_counted(jobs, complete, events):
    request = body(max_uncertainty=0.5)
    with trace_request({}, record=True):
        with interim_jobs():
            job = jobs.submit(request)
            complete()
            assert jobs.get(job.id).result.filter.changes
            assert jobs.submit(request).result.cached
        last = jobs.submit(request)
    assert [event["gauss_uq.job.id"] for event in events] == [last.id]
    assert jobs.metric("edits_total", action="remove") == 1


def test_a_job_that_redis_failed_has_one_event(make_jobs, gpu, events):
    jobs = make_jobs(job_timeout=0.05)
    job = jobs.submit(body())
    attempt = gpu.claim()
    wait_until(lambda: gpu.leases.heartbeat() or attempt.revoked)
    for read in [jobs.start("get", job.id) for _ in range(4)]:
        read.result()
    assert [event["error.type"] for event in events] == ["deadline_exceeded"]
