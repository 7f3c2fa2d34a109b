"""Work that jobs share, in flight and through the caches, and what deleting one job erases."""

import pytest

from gauss_uq.errors import NotFoundError
from gauss_uq.schema import Usage
from support.desk import SAFE, body, result
from support.redis_server import wait_until


def test_identical_requests_in_flight_share_their_work(jobs, gpu, cpu):
    first = jobs.submit(body(metadata={"n": 1}))
    attempt = gpu.claim()
    second = jobs.submit(body(metadata={"n": 2}, top_k_percent=50))
    assert second.state == "running"
    assert gpu.claim() is None
    attempt.queue_alignment(b"evidence", 1, gpu.models)
    cpu.succeed()
    first, second = jobs.get(first.id), jobs.get(second.id)
    assert first.result == result(job_id=first.id)
    assert (second.result.filter.text, second.metadata) == (SAFE, {"n": 2})
    assert (second.result.cached, second.result.usage) == (True, Usage())


@pytest.mark.parametrize("options", [{"cache": False}, {"max_llm_tokens": 5}, {"alpha": 0.2}])
def test_requests_that_differ_do_not_share(jobs, options):
    jobs.submit(body())
    jobs.submit(body(options=options))
    assert jobs.metric("queue_depth", queue="gpu") == 2


@pytest.mark.parametrize("method", ["cancel", "delete"])
@pytest.mark.parametrize("leaver", [0, 1])
def test_one_of_two_jobs_leaves_and_the_other_is_whole(jobs, gpu, cpu, method, leaver):
    pair = [jobs.submit(body()), jobs.submit(body())]
    attempt = gpu.claim()
    getattr(jobs, method)(pair[leaver].id)
    gpu.leases.heartbeat()
    assert not attempt.revoked
    attempt.queue_alignment(b"evidence", 1, gpu.models)
    cpu.succeed()
    assert jobs.get(pair[1 - leaver].id).result == result(job_id=pair[1 - leaver].id)
    if method == "cancel":
        left = jobs.get(pair[leaver].id)
        assert (left.state, left.result) == ("canceled", None)


def test_canceling_the_last_job_stops_the_work(jobs, gpu, complete):
    running, queued = jobs.submit(body()), jobs.submit(body(1))
    attempt = gpu.claim()
    assert jobs.cancel(queued.id).state == jobs.cancel(running.id).state == "canceled"
    gpu.leases.heartbeat()
    assert attempt.revoked
    assert not attempt.queue_alignment(b"evidence", 1, gpu.models)
    assert gpu.claim() is None

    again = jobs.submit(body())
    complete()
    assert jobs.cancel(again.id).state == "succeeded"
    assert jobs.get(running.id).state == "canceled"


def test_a_repeat_is_answered_from_the_cache_in_one_round_trip(jobs, redis, complete):
    first = jobs.submit(body())
    complete()
    with redis.client.monitor() as monitor:
        repeat = jobs.submit(body(metadata={"other": True}))
        redis.client.echo("end")
        commands = []
        while "ECHO" not in (sent := monitor.next_command())["command"]:
            if sent["client_type"] != "lua" and '"owner"' in sent["command"]:
                commands.append(sent)
    assert len(commands) == 1
    assert repeat.id != first.id
    assert repeat.result == result(job_id=repeat.id, cached=True, usage={}, timings={})
    assert jobs.get(repeat.id) == repeat
    assert jobs.submit(body(options={"cache": False})).state == "queued"


def test_a_result_is_not_served_once_a_worker_has_other_models(jobs, gpu, make_desk, complete):
    jobs.submit(body())
    complete()
    upgraded = make_desk("gpu", "models-2")
    upgraded.leases.heartbeat()
    assert jobs.cancel(jobs.submit(body()).id).state == "canceled"

    for desk in (gpu, upgraded):  # with no worker, nobody knows what the next one will load
        desk.leases.stop_accepting()
        desk.leases.heartbeat()
    assert jobs.submit(body()).state == "queued"


@pytest.mark.parametrize(
    ("code", "is_cached"),
    [
        ("failed_samples", False),
        ("unjudged_facts", False),
        ("decomposition_fallback", False),
        ("missing_baseline", False),
        ("missing_causal_edges", False),
        ("few_samples", True),
    ],
)
def test_a_result_marked_by_a_passing_fault_is_not_cached(jobs, complete, code, is_cached):
    jobs.submit(body())
    complete(warnings=[{"code": code, "message": "…"}])
    assert jobs.submit(body()).ended == is_cached


def test_cache_entries_are_private_and_alone_have_a_ttl(jobs, gpu, cpu, redis):
    jobs.submit(body(), idempotency_key="k")
    jobs.of("team-b").submit(body())
    attempts = [gpu.claim(), gpu.claim()]
    mine, theirs = (attempt.start_run().cache for attempt in attempts)
    entries = {f"verdict:{number}": bytes([number % 256]) for number in range(1200)}
    mine.set_many(entries)
    assert mine.get_many(list(entries)) == list(entries.values())
    assert theirs.get_many(["verdict:1"]) == [None]
    attempts[0].queue_alignment(b"evidence", 1, gpu.models)
    cpu.succeed()
    for key in redis.client.scan_iter():
        assert (redis.client.ttl(key) > 0) == key.startswith(b"gauss:cache:"), key
    assert jobs.metric("cache_lookups_total", kind="verdict", outcome="hit") == 1200


def test_delete_erases_what_the_job_wrote_and_what_it_read(jobs, gpu, cpu, redis):
    earlier, job = jobs.submit(body(1)), jobs.submit(body())
    attempts = {attempt.lease.work_id: attempt for attempt in (gpu.claim(), gpu.claim())}
    attempts[earlier.id].start_run().cache.set_many({"sample:shared": b"x", "sample:other": b"y"})
    cache = attempts[job.id].start_run().cache
    cache.set_many({"sample:own": b"z"})
    cache.get_many(["sample:shared"])
    attempts[job.id].queue_alignment(b"evidence", 1, gpu.models)
    cpu.succeed()
    gpu.leases.heartbeat()
    repeat = jobs.submit(body())

    jobs.delete(job.id)
    with pytest.raises(NotFoundError):
        jobs.get(job.id)
    assert [key.split(b":")[-1] for key in redis.client.keys("gauss:cache:*")] == [b"other"]
    assert jobs.get(repeat.id) == repeat
    assert jobs.submit(body()).state == "queued"


def test_deleting_a_running_job_leaves_nothing_and_its_worker_can_add_nothing(jobs, gpu, leftovers):
    job = jobs.submit(body(), idempotency_key="k")
    attempt = gpu.claim()
    cache = attempt.start_run().cache
    cache.set_many({"sample:1": b"text"})
    waiter = jobs.start("get", job.id, wait=60)
    jobs.delete(job.id)
    with pytest.raises(NotFoundError):
        waiter.result(timeout=5)
    cache.set_many({"sample:2": b"text"})
    gpu.leases.heartbeat()
    assert not attempt.queue_alignment(b"evidence", 1, gpu.models)
    assert leftovers() == []


def test_nothing_is_left_once_results_expire(make_jobs, gpu, cpu, leftovers):
    jobs = make_jobs(result_ttl=0.3, lease_time=1, rate_limit=600)
    jobs.check_rate()
    job = jobs.submit(body(), idempotency_key="k")
    jobs.submit(body())
    jobs.cancel(jobs.submit(body(1)).id)
    attempt = gpu.claim()
    attempt.start_run().cache.set_many({"sample:1": b"text"})
    attempt.queue_alignment(b"evidence", 1, gpu.models)
    cpu.succeed()
    wait_until(lambda: not leftovers())
    with pytest.raises(NotFoundError):
        jobs.get(job.id)
