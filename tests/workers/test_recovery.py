"""Real processes, killed or stopped while they hold jobs."""

import signal
import subprocess
import sys
import threading
import time

from support.desk import body
from support.jobs import open_jobs
from support.redis_server import RedisServer, wait_until
from support.scripted_llm import MODEL


def attempts_at(job, worker):
    return [entry["attempt"] for entry in worker.logged("attempt started", job_id=job.id)]


def waits_for(event, word=""):
    """A script for the LLM: calls that hold `word` get their usual reply only after `event`."""

    def script(call):
        if word in call.prompt:
            event.wait(30)

    return script


def test_a_killed_workers_job_resumes_and_reuses_what_was_cached(jobs, parts, ask, hold):
    held = hold(lambda call: call.kind == "judge_batch" and "Ada Verne" in call.prompt)
    job = jobs.submit(ask())
    wait_until(lambda: parts.llm.in_flight == 3 and parts.llm.calls[-1].kind == "judge_batch")
    time.sleep(0.5)  # a heartbeat reports what was spent
    parts.gpu.kill()
    held.release()
    parts.gpu.start()
    result = jobs.get(job.id, wait=60).result
    assert (result.status, result.sample_counts.used) == ("scored", 3)
    assert attempts_at(job, parts.gpu) == [1, 2]
    assert len(parts.llm.calls_of("sample")) == len(parts.llm.calls_of("decompose")) == 1
    assert result.usage.llm_calls == 5


def test_a_job_that_kills_its_worker_fails_alone(jobs, parts, ask):
    deaths = []

    def kill_the_caller(call):
        if call.kind == "sample" and "Poison" in call.prompt:
            time.sleep(0.5)  # long enough for the neighbours to be under way
            deaths.append(parts.gpu.process.pid)
            parts.gpu.kill()

    parts.llm.script = kill_the_caller
    parts.llm.delay = lambda call: 600 if len(deaths) < 2 and "Neighbour" in call.prompt else 0
    first, poison, last = (
        jobs.submit(ask(name)) for name in ("Neighbour", "Poison", "Neighbour B")
    )
    for count in (1, 2, 3):
        wait_until(lambda n=count: len(set(deaths)) == n and not parts.gpu.running, timeout=240)
        parts.gpu.start(wait=False)
    assert jobs.get(poison.id, wait=60).error.code == "worker_lost"
    parts.gpu.start()
    for job in (first, last):
        assert jobs.get(job.id, wait=60).result.status == "scored"
    assert [attempts_at(job, parts.gpu) for job in (first, poison, last)] == [[1, 2, 3]] * 3


def test_sigterm_finishes_short_jobs_and_hands_back_long_ones(jobs, parts, ask, hold):
    before = jobs.submit(ask("Before"), wait=60)
    stopping = threading.Event()
    parts.llm.script = waits_for(stopping, "Short")
    held = hold(lambda call: "Long" in call.prompt)
    short, long = jobs.submit(ask("Short")), jobs.submit(ask("Long"))
    held.wait()
    wait_until(lambda: attempts_at(short, parts.gpu))
    parts.gpu.process.terminate()
    wait_until(lambda: "gpu_worker" in jobs.readiness().missing)
    stopping.set()
    late = jobs.submit(ask("Late"))
    assert parts.gpu.process.wait(30) == 0
    assert jobs.get(short.id, wait=60).state == "succeeded"
    assert [jobs.get(job.id).state for job in (long, late)] == ["queued", "queued"]

    held.release()
    parts.llm.models = [{"id": "upgraded"}]
    try:
        parts.gpu.start()
        assert [jobs.get(job.id, wait=60).state for job in (long, late)] == ["succeeded"] * 2
        assert attempts_at(long, parts.gpu) == [1, 1]
        # The worker came back to another model, so the earlier result must not be served.
        after = jobs.submit(ask("Before"), wait=60).result
        assert (before.result.models.generator, after.models.generator) == (MODEL, "upgraded")
    finally:
        parts.llm.models = [{"id": MODEL}]


def test_a_job_runs_on_through_a_death_of_redis(jobs, parts, ask):
    redis_is_down = threading.Event()
    parts.llm.script = waits_for(redis_is_down)
    running = jobs.submit(ask())
    wait_until(lambda: parts.llm.calls)
    parts.redis.kill()
    redis_is_down.set()
    time.sleep(3.5)  # longer than a lease
    parts.redis.start()
    assert jobs.get(running.id, wait=60).result.status == "scored"
    assert attempts_at(running, parts.gpu) == [1]
    assert jobs.submit(ask("Noor Hale"), wait=60).state == "succeeded"


def test_a_message_that_dies_with_its_worker_is_replaced_even_in_a_full_redis(jobs, parts, ask):
    parts.llm.delay = 0.1
    parts.cpu.process.send_signal(signal.SIGSTOP)  # Redis still hands it the next task
    job = jobs.submit(ask())
    wait_until(lambda: jobs.get(job.id).progress.stage == "align")
    parts.cpu.kill()
    parts.redis.client.delete("gauss:celery:cpu")
    queued = [jobs.submit(ask(f"Guest {number}")) for number in range(10)]
    parts.redis.client.config_set("maxmemory", 1)
    parts.cpu.start()
    assert {jobs.get(job.id, wait=60).state for job in (job, *queued)} == {"succeeded"}
    assert attempts_at(job, parts.cpu) == [1]


STUCK_WORKER = """
import sys, threading
from gauss_uq.settings import load_settings
from gauss_uq_workers import gpu, main, worker

class StuckStage:
    concurrency = 1
    def __init__(self, settings): pass
    def identify_models(self): return ""
    def perform(self, attempt): threading.Event().wait()

gpu.GatherStage, worker.STUCK_AFTER = StuckStage, 0.2
main.run_worker("gpu", load_settings(redis_url=sys.argv[1], shutdown_grace=0))
"""


def test_a_stuck_thread_fails_its_job_at_the_deadline_and_ends_its_worker():
    with RedisServer() as redis, open_jobs(redis.url, job_timeout=0.3) as jobs:
        job = jobs.submit(body())
        command = [sys.executable, "-c", STUCK_WORKER, redis.url]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert (ran.returncode, "thread is stuck" in ran.stderr) == (1, True)
        assert jobs.get(job.id).error.code == "deadline_exceeded"
