"""The `gen_ai.evaluation.result` event, which says how one job's check came out."""

import time
from collections import Counter

from opentelemetry import logs, trace
from opentelemetry.util.types import AttributeValue

from gauss_uq.schema import Result
from gauss_uq.tracing.requests import Origin
from gauss_uq.tracing.spans import W3C

# A fact with no verdict ranks above a supported one, so that it can't pass for safe.
_WORST_FIRST = ("contradicted", "disputed", "unverified", "unjudged", "supported")

_logger = logs.get_logger("gauss_uq")


def record_result(job_id: str, origin: Origin, result: Result) -> None:
    if origin.interim:
        return
    counts = count_verdicts(result)
    found = [verdict for verdict in _WORST_FIRST if counts[verdict]]
    label = found[0] if found and result.status == "scored" else result.status
    attributes: dict[str, AttributeValue] = {"gen_ai.evaluation.score.label": label}
    if result.risk is not None:
        attributes["gen_ai.evaluation.score.value"] = result.risk
    if found:
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in found)
        attributes["gen_ai.evaluation.explanation"] = f"Facts: {tally}."
    trace.get_current_span().set_attributes(attributes)  # for backends that take only traces
    _emit(job_id, origin, attributes)


def record_failure(job_id: str, origin: Origin, code: str) -> None:
    if not origin.interim:
        _emit(job_id, origin, {"error.type": code})


def count_verdicts(result: Result) -> Counter[str]:
    return Counter(fact.verdict or "unjudged" for fact in result.facts)


def _emit(job_id: str, origin: Origin, outcome: dict[str, AttributeValue]) -> None:
    ids = {
        "gauss_uq.job.id": job_id,
        "gauss_uq.request.id": origin.request_id,
        "gen_ai.response.id": origin.response_id,
    }
    _logger.emit(
        event_name="gen_ai.evaluation.result",
        timestamp=time.time_ns(),
        context=W3C.extract(origin.evaluated),
        attributes={"gen_ai.evaluation.name": "gauss_uq.risk", **outcome}
        | {name: value for name, value in ids.items() if value},
    )
