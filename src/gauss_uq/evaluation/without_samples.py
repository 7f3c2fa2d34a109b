"""Refuse, before any work, to compare settings that rows with documents alone don't use."""

from collections.abc import Sequence

from gauss_uq.errors import InvalidRequestError
from gauss_uq.evaluation.variants import Variant
from gauss_uq.files import Row
from gauss_uq.pipeline.plan import Plan, plan_request
from gauss_uq.schema import ScoreRequest, parse_model
from gauss_uq.settings import Settings

_USED_WITH_DOCUMENTS = ("embedder", "judge")
_CAUSE = "these rows have documents and no samples"


def check_comparisons(
    rows: Sequence[Row], variants: Sequence[Variant], baselines: Sequence[str], settings: Settings
) -> None:
    """`rows` are as the base will score them."""
    names = [name for v in variants for name in v.changes if name not in _USED_WITH_DOCUMENTS]
    if not (names or baselines):
        return
    plans = [plan for row in rows if (plan := _plan(row, settings))]
    if not plans or any(plan.references for plan in plans):
        return
    if names:
        raise InvalidRequestError(
            f"--vary {names[0]} can't apply: {_CAUSE}. "
            f"Vary {' or '.join(_USED_WITH_DOCUMENTS)}, or add samples."
        )
    raise InvalidRequestError(
        f"--baseline {baselines[0]} can't apply: {_CAUSE}. Leave it out, or add samples."
    )


def _plan(row: Row, settings: Settings) -> Plan | None:
    """None for a bad row, which the run itself reports. A baseline might need a missing LLM."""
    options = row.request.get("options", {})
    request = row.request
    if isinstance(options, dict) and "documents" in request:
        request = request | {"options": options | {"baselines": []}}
    try:
        return plan_request(parse_model(ScoreRequest, request), settings)
    except InvalidRequestError:
        return None
