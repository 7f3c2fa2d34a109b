"""Scoring versions on their way through the job store."""

import pytest

from gauss_uq.errors import CalibrationMismatchError
from gauss_uq.jobs.submission import read_stored_request
from gauss_uq.schema import SCORING_VERSION, SCORING_VERSIONS, ScoreRequest
from gauss_uq.settings import Settings
from support.desk import body, calibration, result, with_scale

OTHER = 3 - SCORING_VERSION


def of(version):
    return body(options={"scoring_version": version})


def fitted_on(version):
    settings, revision = Settings(), "" if version == 1 else "@" + "a" * 40
    return with_scale(
        calibration(result()),
        scoring_version=version,
        embedder=settings.embedder + revision,
        judge_model=settings.nli_model_of(version) + revision,
    )


def version_to_run(gpu):
    return read_stored_request(gpu.claim().payload).options.scoring_version


def test_the_worker_gets_the_version_that_the_gateway_chose(jobs, gpu):
    jobs.submit(body())
    assert version_to_run(gpu) == SCORING_VERSION
    jobs.submit(body(calibration=jobs.put_calibration(fitted_on(OTHER))))
    assert version_to_run(gpu) == OTHER


def test_a_request_that_the_first_release_queued_is_version_1():
    stored = ScoreRequest(**body()).model_dump_json(exclude_unset=True).encode()
    assert read_stored_request(stored).options.scoring_version == 1


def test_work_is_shared_and_cached_within_a_version_only(jobs, gpu, cpu):
    for request in body(), of(SCORING_VERSION):
        jobs.submit(request)
    gpu.queue_alignment()
    assert gpu.claim() is None
    assert jobs.submit(of(OTHER)).state == "queued"
    cpu.succeed()
    assert jobs.submit(of(SCORING_VERSION)).result.cached
    assert jobs.submit(of(OTHER)).state == "queued"


def test_a_cached_result_needs_its_own_models_among_each_workers(jobs, make_desk, complete):
    jobs.submit(body())
    complete()
    make_desk("gpu", "models-0 models-1").leases.heartbeat()
    assert jobs.submit(body()).state == "succeeded"
    make_desk("gpu", "models-0 models-11").leases.heartbeat()
    assert jobs.submit(body()).state == "queued"


@pytest.mark.parametrize("version", SCORING_VERSIONS)
def test_the_gateway_refuses_what_is_known_not_to_fit(jobs, version):
    fitted = fitted_on(version)
    assert jobs.submit(body(calibration=jobs.put_calibration(fitted))).state == "queued"
    with pytest.raises(CalibrationMismatchError, match="scoring version"):
        jobs.submit(of(3 - version) | {"calibration": fitted.id})
    other_model = with_scale(fitted, judge_model="other/model@" + "a" * 40)
    with pytest.raises(CalibrationMismatchError, match="judge_model"):
        jobs.submit(body(calibration=jobs.put_calibration(other_model)))


def test_a_finished_job_is_scored_again_in_a_calibrations_version(jobs, gpu, complete):
    job = jobs.submit(body())
    complete()
    rule = {"calibration": jobs.put_calibration(fitted_on(OTHER)), "error_rate": 0.2}
    assert jobs.submit({"job_id": job.id, **rule}).state == "queued"
    assert version_to_run(gpu) == OTHER


def test_a_job_whose_request_is_gone_is_not_filtered_under_another_version(jobs, complete):
    job = jobs.submit(body(options={"cache": False}))
    complete()
    rule = {"calibration": jobs.put_calibration(fitted_on(OTHER)), "error_rate": 0.2}
    with pytest.raises(CalibrationMismatchError, match="Score it again"):
        jobs.submit({"job_id": job.id, **rule})
