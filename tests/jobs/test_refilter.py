"""Filtering a finished job in the ways that need a worker."""

import pytest

from gauss_uq.errors import NotFoundError
from gauss_uq.jobs.submission import read_stored_request
from support.desk import RISKY, SAFE, body

CORRECT = {"max_uncertainty": 0.5, "action": "correct"}
NONE_FOUND = {"version": 1, "sentences": []}


def test_correcting_a_finished_job_starts_a_new_one_once(jobs, gpu, cpu, complete):
    job = jobs.submit(body(query="What of the mill?"))
    complete()
    again = jobs.submit({"job_id": job.id, "metadata": {"n": 1}, **CORRECT}, idempotency_key="k")
    assert (again.state, again.metadata) == ("queued", {"n": 1})
    attempt = gpu.claim()
    sent = read_stored_request(attempt.payload)
    assert (sent.action, sent.query, sent.samples) == (
        "correct",
        "What of the mill?",
        body()["samples"],
    )
    attempt.queue_alignment(b"evidence", 1, gpu.models)
    cpu.succeed(corrections=NONE_FOUND)
    assert jobs.get(again.id).result.filter.text == SAFE
    for source in job, again:
        assert jobs.submit({"job_id": source.id, **CORRECT}).state == "succeeded"
    repeat = jobs.submit({"job_id": job.id, "metadata": {"n": 1}, **CORRECT}, idempotency_key="k")
    assert repeat.id == again.id


def test_the_request_is_kept_only_in_the_cache_and_goes_with_its_job(jobs, complete, leftovers):
    kept, unkept = jobs.submit(body()), jobs.submit(body(1, options={"cache": False}))
    complete()
    complete()
    with pytest.raises(NotFoundError, match="Send the texts again"):
        jobs.submit({"job_id": unkept.id, **CORRECT})
    for job in kept, unkept:
        jobs.delete(job.id)
    assert leftovers() == []


def test_a_job_keeps_the_note_that_it_was_marked_with(make_jobs, complete):
    jobs = make_jobs(mark_note="(?)")
    job = jobs.submit(body())
    complete()
    marked = jobs.submit({"job_id": job.id, "max_uncertainty": 0.5, "action": "mark"})
    assert marked.result.filter.text == f"{SAFE} {RISKY} (?)"
    assert make_jobs().get(marked.id) == marked
