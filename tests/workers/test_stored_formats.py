"""Records that an earlier release left in Redis must still be read and run.

Each file in `stored/` is a copy of a real Redis's keys. Never edit one: add a new version's.
"""

import json
from pathlib import Path

import pytest

from gauss_uq.errors import UnavailableError
from gauss_uq.jobs.records import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"


def restore(client, file):
    stored = json.loads(file.read_text())
    for key, typed in stored["keys"].items():
        ((kind, value),) = typed.items()
        if key in ("gauss:expiries", "gauss:state"):  # both depend on when the copy was made
            continue
        if kind == "hash":
            client.hset(key, mapping=value)
        elif kind == "zset":
            client.zadd(key, value)
        else:
            client.sadd(key, *value)
    return stored


def test_the_current_format_has_a_fixture():
    assert (STORED / f"format_{FORMAT_VERSION}.json").is_file()


@pytest.mark.parametrize("file", sorted(STORED.iterdir()), ids=lambda file: file.stem)
def test_stored_jobs_are_read_and_live_ones_run(jobs, parts, file):
    with parts.redis.client.pipeline() as transaction:
        stored = restore(transaction, file)
        transaction.execute()
    jobs = jobs.of("team-a")
    found = {name: jobs.get(job_id, wait=60) for name, job_id in stored["jobs"].items()}

    assert jobs.get_calibration(stored["calibration"]).facts == 40
    assert found["succeeded"].metadata == {"n": 0}
    assert found["succeeded"].result.filter.text == "The mill is in Orvale."
    assert found["succeeded"].result.facts[1].probability_false > 0
    assert found["failed"].error.code == "llm_failed"
    assert found["canceled"].state == "canceled"
    for name in ("queued", "gathered"):
        safe, wrong = found[name].result.facts
        assert safe.uncertainty < wrong.uncertainty
        assert found[name].result.scoring_version == 1


def test_a_later_format_is_refused_by_name(jobs, parts, ask):
    job = jobs.submit(ask(), wait=60)
    parts.redis.client.hset(f"gauss:job:{job.id}", "version", "99")
    with pytest.raises(UnavailableError, match="format 99"):
        jobs.get(job.id)
