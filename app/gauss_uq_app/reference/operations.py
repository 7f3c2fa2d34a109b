"""Describe a route for OpenAPI.

Routes read their own bodies and headers, to give the same errors as files and `Scorer` do, so
FastAPI can't work these descriptions out from their signatures.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from gauss_uq import errors
from gauss_uq.schema import Job, Problem
from gauss_uq_app.headers import MAX_IDEMPOTENCY_KEY, MAX_WAIT
from gauss_uq_app.reference.examples import JOB_ID, REPLIES, REQUESTS
from gauss_uq_app.replies import PROBLEM_JSON

Json = dict[str, Any]

WAITING: list[Json] = [
    {
        "name": "wait",
        "in": "query",
        "description": f"Hold the reply until the job ends, for up to this many seconds. "
        f"More than {MAX_WAIT} counts as {MAX_WAIT}.",
        "schema": {"type": "number", "minimum": 0},
        "example": 30,
    },
    {
        "name": "Prefer",
        "in": "header",
        "description": "`wait=N` (RFC 7240) does what `?wait=N` does, unless that is given too.",
        "schema": {"type": "string"},
        "example": "wait=30",
    },
]
IDEMPOTENCY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "Makes a retry safe: the same key returns the same job. "
    "With another body it is a 422.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_IDEMPOTENCY_KEY},
    # Swagger UI would send a parameter's example with every try, and the second would conflict.
    "examples": {
        "none": {"summary": "No key", "value": None},
        "uuid": {"summary": "A new UUID", "value": "7c9e6679-7425-40de-944b-e07fc1f90ae7"},
    },
}

# For each status: what it means, and one error that has it.
_ERRORS: dict[int, tuple[str, errors.GaussError]] = {
    400: (
        "`malformed_json`.",
        errors.MalformedJSONError(
            "The body isn't valid JSON: Expecting value at line 1, column 1.", field="body"
        ),
    ),
    401: (
        "`unauthorized`: the gateway has API keys, and the request has none of them.",
        errors.UnauthorizedError("Send an API key, in the header `Authorization: Bearer KEY`."),
    ),
    403: (
        "`forbidden`: the gateway has no API key, and the request may come from another site.",
        errors.ForbiddenError("A web page from another origin can't use this gateway."),
    ),
    404: (
        "`not_found`: this key has no such job or calibration.",
        errors.NotFoundError("There is no such job."),
    ),
    409: (
        "`job_not_finished`: the job in `job_id` has no result.",
        errors.JobNotFinishedError("`job_id`: the job is still running.", field="job_id"),
    ),
    413: (
        "`body_too_large`.",
        errors.BodyTooLargeError("The body is over the limit of 4,194,304 bytes.", field="body"),
    ),
    422: (
        "`invalid_request`, `limit_exceeded`, `llm_required`, `calibration_mismatch` or "
        "`idempotency_conflict`.",
        errors.InvalidRequestError(
            "`respone`: unknown field; the nearest is `response`.", field="respone"
        ),
    ),
    429: (
        "`rate_limited`. Try again after `Retry-After`.",
        errors.RateLimitedError("This key has sent too many requests this minute."),
    ),
    503: (
        "`queue_full`, or `unavailable` when Redis is down or full. Try again after `Retry-After`.",
        errors.QueueFullError("The queue is full."),
    ),
}
_UNEXPECTED = ("Any other error.", errors.GaussError("The gateway failed on this request."))


class Reply(NamedTuple):
    """One reply of a route. `content` is a schema class, or the media type of plain text."""

    description: str
    content: type[BaseModel] | str | None = None
    example: str = ""


def operation(
    operation_id: str,
    summary: str,
    replies: Mapping[int, Reply],
    *,
    body: type[BaseModel] | None = None,
    parameters: Iterable[Mapping[str, Any]] = (),
    errors: Iterable[int] = (),
    public: bool = False,
) -> Json:
    """Arguments for a route's decorator. The errors of a key and of a body needn't be listed."""
    statuses = {*errors, *(() if public else (401, 403, 503))}
    extra: Json = {"security": []} if public else {}
    if parameters:
        extra["parameters"] = list(parameters)
    if body is not None:
        statuses |= {400, 413, 422, 429}
        content = {"schema": _reference(body), "examples": REQUESTS[body.__name__]}
        extra["requestBody"] = {"required": True, "content": {"application/json": content}}
    responses: dict[int | str, Json] = {
        status: _describe_reply(status, reply) for status, reply in replies.items()
    }
    for status in sorted(statuses):
        responses[status] = {"$ref": f"#/components/responses/Problem{status}"}
    responses["default"] = {"$ref": "#/components/responses/Problem"}
    return {
        "operation_id": operation_id,
        "summary": summary,
        "status_code": min(replies),
        "responses": responses,
        "openapi_extra": extra,
    }


def error_responses() -> Json:
    """The error replies that operations refer to."""
    named = {f"Problem{status}": meaning for status, meaning in _ERRORS.items()}
    return {
        name: _response(error.status, description, Problem, Problem.from_error(error).model_dump())
        for name, (description, error) in (named | {"Problem": _UNEXPECTED}).items()
    }


def _describe_reply(status: int, reply: Reply) -> Json:
    if reply.content is None:
        return {"description": reply.description}
    return _response(status, reply.description, reply.content, REPLIES[reply.example])


def _response(status: int, description: str, content: type[BaseModel] | str, example: Any) -> Json:
    if isinstance(content, str):
        # Tools disagree on whether a stream's schema is about all of it or about one event.
        media_type, schema = content, {} if content == "text/event-stream" else {"type": "string"}
    else:
        media_type = PROBLEM_JSON if issubclass(content, Problem) else "application/json"
        schema = _reference(content)
    response: Json = {
        "description": description,
        "content": {media_type: {"schema": schema, "example": example}},
    }
    if status in (429, 503):
        response["headers"] = {"Retry-After": _header("Seconds to wait.", "integer", 1)}
    elif content is Job:
        response["headers"] = {"Location": _header("The job's path.", "string", f"/jobs/{JOB_ID}")}
    return response


def _header(description: str, kind: str, example: object) -> Json:
    return {"description": description, "schema": {"type": kind}, "example": example}


def _reference(model: type[BaseModel]) -> Json:
    return {"$ref": f"#/components/schemas/{model.__name__}"}
