"""Start jobs, or say what one would cost."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from gauss_uq.errors import NotFoundError, UnavailableError
from gauss_uq.pipeline.estimate import estimate
from gauss_uq.pipeline.plan import plan_request
from gauss_uq.schema import Estimate, FilterRequest, Job, ScoreRequest
from gauss_uq.schema.versions import pin_version
from gauss_uq_app.bodies import read_body, receive_body
from gauss_uq_app.headers import idempotency_key, wait_seconds
from gauss_uq_app.reference.operations import IDEMPOTENCY, WAITING, Reply, operation
from gauss_uq_app.replies import job_reply, reply
from gauss_uq_app.state import authenticate, jobs_of, settings_of

router = APIRouter(tags=["scoring"])

_ACCEPTED = Reply("The job is stored, and will end. Poll its `Location`.", Job, "queued")


@router.post(
    "/score",
    **operation(
        "score",
        "Score an answer",
        {200: Reply("The job has ended: read its `state`.", Job, "scored"), 202: _ACCEPTED},
        body=ScoreRequest,
        parameters=[*WAITING, IDEMPOTENCY],
        errors=[404],
    ),
)
async def score(request: Request) -> Response:
    """Start a job that scores an answer, and each of its facts, against other answers."""
    return await _submit(request, ScoreRequest)


@router.post(
    "/filter",
    **operation(
        "filter",
        "Drop an answer's most uncertain facts",
        {200: Reply("The job has ended: read its `state`.", Job, "filtered"), 202: _ACCEPTED},
        body=FilterRequest,
        parameters=[*WAITING, IDEMPOTENCY],
        errors=[404, 409],
    ),
)
async def filter_facts(request: Request) -> Response:
    """Score and filter an answer, or filter a finished job (`job_id`) with no model call.

    The result's `filter.text` is the answer without the dropped facts.
    """
    return await _submit(request, FilterRequest)


@router.post(
    "/estimate",
    **operation(
        "estimate",
        "Bound a request's cost",
        {200: Reply("The upper bounds.", Estimate, "estimate")},
        body=ScoreRequest,
    ),
)
async def estimate_cost(request: Request) -> Response:
    """The LLM calls and tokens that a `/score` body could use, without running it."""
    owner = authenticate(request)
    body = await read_body(request, owner, ScoreRequest)
    if body.calibration is not None:
        # It only selects the version here, and clients don't store one for an estimate.
        with suppress(NotFoundError, UnavailableError):
            body = pin_version(
                body, await jobs_of(request).get_calibration(owner, body.calibration)
            )
    settings = settings_of(request)
    plan = plan_request(body, settings)
    return reply(await run_in_threadpool(estimate, body, plan, settings))


async def _submit(request: Request, model: type[ScoreRequest]) -> Response:
    owner = authenticate(request)
    wait, key = wait_seconds(request), idempotency_key(request)
    body, jobs = await receive_body(request, owner), jobs_of(request)
    body_id = f"{model.__name__}:{await body.digest()}"
    try:
        job = await jobs.submit_again(owner, body_id, idempotency_key=key, wait=wait)
    except UnavailableError:
        # A body that can never be accepted is told so, rather than to try again.
        parsed = await body.parse(model)
        if getattr(parsed, "job_id", None) is None:
            plan_request(parsed, settings_of(request))
        raise
    if job is None:
        parsed = await body.parse(model)
        job = await jobs.submit(owner, parsed, idempotency_key=key, wait=wait, body_id=body_id)
    return job_reply(request, job, status=200 if job.ended else 202, waited=wait)
