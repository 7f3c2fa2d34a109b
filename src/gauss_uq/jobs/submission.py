"""Turn a request into the arguments of submit.lua."""

import hashlib
import json
import secrets
from typing import Any, Literal

from gauss_uq.cache import cache_key
from gauss_uq.jobs.store import PREFIX, milliseconds
from gauss_uq.pipeline.filter_rule import FilterRule
from gauss_uq.pipeline.plan import WORK_FIELDS, Plan, configured_models, scoring_inputs
from gauss_uq.schema import (
    CORRECTIONS_VERSION,
    SCORING_VERSION,
    Calibration,
    FilterRequest,
    ScoreRequest,
)
from gauss_uq.schema.versions import choose_version, with_version
from gauss_uq.settings import Settings


def digest(text: str) -> str:
    """A name for a caller's string that is safe inside a key, and that doesn't reveal it."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


class StoredRequest(ScoreRequest):
    """What a worker gets. Of the actions, only `correct` is work for it."""

    action: Literal["correct"] | None = None


def stored_request(request: ScoreRequest) -> bytes:
    """The part of a request that the workers need. It must name its scoring version."""
    fields = WORK_FIELDS | {"action"} if _corrects(request) else WORK_FIELDS
    return request.model_dump_json(include=fields, exclude_unset=True).encode()


def read_stored_request(stored: bytes) -> StoredRequest:
    """One that names no scoring version was accepted by a release that had only the first."""
    request = StoredRequest.model_validate_json(stored)
    return with_version(request, request.options.scoring_version or 1)


def request_key(owner: str, work_id: str) -> str:
    """Where submit.lua keeps a request for as long as the cache does."""
    return f"{PREFIX}cache:{owner}:request:{work_id}"


def request_again(
    stored: bytes, by_id: FilterRequest, calibration: Calibration | None
) -> FilterRequest:
    """A finished job's request, under the rule and the calibration of one that names that job."""
    earlier = read_stored_request(stored)
    if calibration is not None:
        earlier = with_version(earlier, choose_version(None, calibration, SCORING_VERSION))
    texts = {name: getattr(earlier, name) for name in earlier.model_fields_set & WORK_FIELDS}
    return by_id.model_copy(
        update=texts | {"job_id": None, "calibration": calibration and calibration.id}
    )


def _corrects(request: ScoreRequest) -> bool:
    return isinstance(request, FilterRequest) and request.action == "correct"


def stored_rule(request: ScoreRequest, query: str | None, settings: Settings) -> str:
    """It holds its note, so that the job's text stays the same if the setting changes."""
    return FilterRule.of(request, query, settings.mark_note).model_dump_json(exclude_defaults=True)


def job_arguments(
    owner: str, request: ScoreRequest, idempotency_key: str | None, settings: Settings
) -> dict[str, Any]:
    """What belongs to this job alone."""
    arguments = {
        "id": secrets.token_hex(16),
        "owner": owner,
        "keep": milliseconds(settings.result_ttl),
        "metadata": None if request.metadata is None else json.dumps(request.metadata),
        "finishing": stored_rule(request, request.question, settings),
        "calibration": request.calibration,
    }
    if idempotency_key is not None:
        arguments["idempotency"] = f"{owner}:{digest(idempotency_key)}"
        arguments["body_hash"] = cache_key("body", request.model_dump(mode="json"))
    return arguments


def work_arguments(
    owner: str, request: ScoreRequest, plan: Plan, settings: Settings
) -> dict[str, Any]:
    """What identical jobs have in common. The script also checks the workers' real models."""
    arguments: dict[str, Any] = {
        "max_queued": settings.max_queued_jobs,
        "time_left": milliseconds(settings.job_timeout),
    }
    if request.options.cache:
        entry = cache_key(
            "result",
            scoring_inputs(request),
            plan.options.model_dump_json(),
            configured_models(plan, settings).model_dump_json(),
            *(["corrections", CORRECTIONS_VERSION] if _corrects(request) else []),
        )
        arguments["result_key"] = f"{PREFIX}cache:{owner}:{entry}"
        arguments["cache_ttl"] = milliseconds(settings.cache_ttl or settings.result_ttl)
        # One job's small budget must not fail another.
        arguments["sharing"] = f"{owner}:{entry}:{request.options.max_llm_tokens}"
    return arguments
