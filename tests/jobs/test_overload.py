"""A full queue, a busy key, and a Redis that is full or away."""

import time

import pytest

from gauss_uq.errors import QueueFullError, RateLimitedError, UnavailableError
from gauss_uq.schema import ScoreRequest
from support.desk import body, calibration, result
from support.redis_server import wait_until


def test_a_full_queue_refuses_new_work_but_not_other_keys_or_repeats(make_jobs, gpu, complete):
    jobs = make_jobs(max_queued_jobs=3)
    jobs.submit(body())
    complete()
    batch = [jobs.submit(body(number), idempotency_key=str(number)) for number in (1, 2, 3)]
    for number in (3, 4):
        with pytest.raises(QueueFullError, match="GAUSS_UQ_MAX_QUEUED_JOBS") as raised:
            jobs.submit(body(number))
    assert raised.value.retry_after > 0
    assert jobs.submit(body()).result.cached
    assert jobs.submit(body(1), idempotency_key="1").id == batch[0].id

    other = jobs.of("team-b")
    other.cancel(other.submit(body()).id)
    gpu.queue_alignment()  # waiting for alignment is still waiting
    with pytest.raises(QueueFullError):
        jobs.submit(body(4))
    gpu.claim()
    assert jobs.submit(body(4)).state == "queued"


def test_keys_take_turns_and_each_keeps_its_order(jobs, gpu):
    batch = []
    for number in range(6):
        batch.append(jobs.submit(body(number)).id)
        time.sleep(0.002)
    single = jobs.of("team-b").submit(body()).id
    assert [gpu.queue_alignment() for _ in range(7)] == [batch[0], single, *batch[1:]]


def test_the_rate_limit_is_for_each_key_across_gateways(make_jobs):
    gateways = [make_jobs(rate_limit=4), make_jobs(rate_limit=4)]
    for gateway in gateways * 2:
        gateway.check_rate()
    with pytest.raises(RateLimitedError, match="GAUSS_UQ_RATE_LIMIT") as raised:
        gateways[0].check_rate()
    assert 10 <= raised.value.retry_after <= 15
    gateways[0].of("team-b").check_rate()


@pytest.mark.parametrize("policy", ["volatile-lru", "noeviction"])
def test_a_full_redis_gives_up_its_cache_refuses_new_jobs_and_ends_live_ones(
    jobs, gpu, cpu, redis, policy
):
    redis.client.config_set("maxmemory-policy", policy)
    stored = jobs.put_calibration(calibration(result()))
    running = jobs.submit(body())
    attempt = gpu.claim()
    cache = attempt.start_run().cache
    cache.set_many({f"embedding:{number}": bytes(1000) for number in range(50)})
    queued, doomed = jobs.submit(body(1)), jobs.submit(body(2))

    redis.client.config_set("maxmemory", 1)
    wait_until(lambda: not redis.client.keys("gauss:cache:*"))
    with pytest.raises(UnavailableError, match="full") as raised:
        jobs.submit(body(3))
    assert raised.value.retry_after > 0
    cache.set_many({"embedding:late": b"x"})
    assert redis.client.keys("gauss:cache:*") == []
    assert jobs.cancel(doomed.id).state == "canceled"
    attempt.queue_alignment(b"evidence", 1, gpu.models)
    gpu.queue_alignment()
    cpu.succeed()
    cpu.succeed()
    assert [jobs.get(job.id).state for job in (running, queued)] == ["succeeded"] * 2
    assert jobs.get_calibration(stored).id == stored

    redis.client.config_set("maxmemory", 0)
    assert jobs.submit(body(3)).state == "queued"


def test_a_redis_that_evicts_nothing_loses_only_enough_of_our_cache(jobs, gpu, redis):
    redis.client.config_set("maxmemory-policy", "noeviction")
    redis.client.set("another:application", "data", ex=600)
    jobs.submit(body())
    cache = gpu.claim().start_run().cache
    cache.set_many({f"embedding:{number}": bytes(2000) for number in range(5000)})
    gpu.leases.reap()
    assert len(redis.client.keys("gauss:cache:*")) == 5000

    redis.client.config_set("maxmemory", redis.client.info()["used_memory"] - 3_000_000)
    for _ in range(10):
        gpu.leases.reap()
    assert jobs.submit(body(1)).state == "queued"
    assert 0 < len(redis.client.keys("gauss:cache:*")) < 5000
    assert redis.client.exists("another:application")


def test_a_dead_redis_is_unavailable_and_the_service_recovers_by_itself(jobs, redis, complete):
    job = jobs.submit(body())
    accepted = jobs.start("submit", ScoreRequest.model_validate(body()), wait=60)
    wait_until(lambda: jobs.metric("jobs_accepted_total", source="shared"))
    redis.kill()
    assert accepted.result(timeout=5).state == "queued"
    with pytest.raises(UnavailableError) as raised:
        jobs.get(job.id)
    assert raised.value.retry_after > 0

    redis.start()
    waiter = jobs.start("get", job.id, wait=60)
    complete()
    assert waiter.result(timeout=5).state == "succeeded"


def test_a_restart_of_redis_between_two_calls_goes_unnoticed(jobs, redis):
    job = jobs.submit(body())
    for waiter in [jobs.start("get", job.id) for _ in range(20)]:
        waiter.result()
    redis.kill()
    redis.start()
    assert {w.result().state for w in [jobs.start("get", job.id) for _ in range(20)]} == {"queued"}


def test_a_hung_redis_is_unavailable_within_three_seconds_for_every_caller(jobs, redis):
    job = jobs.submit(body())
    redis.pause()
    calls = [jobs.start("get", job.id) for _ in range(100)]
    time.sleep(3)
    assert all(isinstance(call.exception(timeout=0), UnavailableError) for call in calls)
    redis.resume()
    assert jobs.get(job.id).id == job.id
