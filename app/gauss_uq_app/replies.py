"""Replies: schema objects, jobs and problem documents."""

import math
from collections.abc import Mapping

from fastapi import Request, Response
from pydantic import BaseModel

from gauss_uq.errors import GaussError, UnauthorizedError
from gauss_uq.schema import Job, Problem

PROBLEM_JSON = "application/problem+json"
JOB_ID = "gauss_uq.job_id"


def reply(body: BaseModel, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    media_type = PROBLEM_JSON if isinstance(body, Problem) else "application/json"
    return Response(body.model_dump_json(), status, headers, media_type)


def job_reply(request: Request, job: Job, *, status: int = 200, waited: float = 0) -> Response:
    request.scope[JOB_ID] = job.id
    headers = {"Location": location(request, f"/jobs/{job.id}")}
    if waited and "prefer" in request.headers:
        headers["Preference-Applied"] = f"wait={waited:g}"
    return reply(job, status, headers)


def problem_reply(error: GaussError, headers: Mapping[str, str] | None = None) -> Response:
    headers = dict(headers or {})
    if error.status in (429, 503):
        headers["Retry-After"] = str(max(1, math.ceil(error.retry_after or 1)))
    if isinstance(error, UnauthorizedError):
        headers["WWW-Authenticate"] = "Bearer"
    return reply(Problem.from_error(error), error.status, headers)


def location(request: Request, path: str) -> str:
    return f"{request.scope.get('root_path', '')}{path}"
