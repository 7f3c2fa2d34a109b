"""Read, follow, cancel and erase jobs."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from gauss_uq.schema import Job
from gauss_uq_app.events import EventStream
from gauss_uq_app.headers import wait_seconds
from gauss_uq_app.reference.examples import JOB_ID
from gauss_uq_app.reference.operations import WAITING, Reply, operation
from gauss_uq_app.replies import job_reply
from gauss_uq_app.state import authenticate, jobs_of

router = APIRouter(tags=["jobs"])

JobId = Annotated[str, Path(alias="id", description="The job's `id`.", examples=[JOB_ID])]


@router.get(
    "/jobs/{id}",
    **operation(
        "getJob",
        "Read a job",
        {200: Reply("The job, whether or not it has ended.", Job, "scored")},
        parameters=WAITING,
        errors=[404, 422],
    ),
)
async def get_job(request: Request, job_id: JobId) -> Response:
    """The job, at once or when it ends. An unknown, expired or another key's id is a 404."""
    owner, wait = authenticate(request), wait_seconds(request)
    return job_reply(request, await jobs_of(request).get(owner, job_id, wait=wait), waited=wait)


@router.get(
    "/jobs/{id}/events",
    **operation(
        "followJob",
        "Follow a job's progress",
        {200: Reply("Server-sent events.", EventStream.media_type, "events")},
        errors=[404],
    ),
)
async def follow_job(request: Request, job_id: JobId) -> Response:
    """Server-sent events whose data is the job: `progress` at each change, and last `done`.

    If the job is deleted or Redis is lost, the last event is `problem`, with a problem document.
    If the stream ends with neither, the gateway is stopping: connect again.
    """
    changes = jobs_of(request).events(authenticate(request), job_id)
    # Taken before the headers go out, so that an unknown id is a 404 and not an event.
    return EventStream(await anext(changes), changes)


@router.post(
    "/jobs/{id}/cancel",
    **operation(
        "cancelJob",
        "Cancel a job",
        {200: Reply("The job. One that had already ended is unchanged.", Job, "canceled")},
        errors=[404],
    ),
)
async def cancel_job(request: Request, job_id: JobId) -> Response:
    """Stop a queued or running job, and its LLM calls."""
    return job_reply(request, await jobs_of(request).cancel(authenticate(request), job_id))


@router.delete(
    "/jobs/{id}",
    **operation("deleteJob", "Erase a job", {204: Reply("The job is gone.")}, errors=[404]),
)
async def delete_job(request: Request, job_id: JobId) -> Response:
    """Stop the job if it is running, then erase it and the texts cached for it."""
    await jobs_of(request).delete(authenticate(request), job_id)
    return Response(status_code=204)
