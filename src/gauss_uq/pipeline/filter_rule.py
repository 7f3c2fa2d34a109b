"""Which facts a filter drops, and what it does with them. Imports no numeric library."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel

from gauss_uq.schema import (
    CORRECTIONS_VERSION,
    Action,
    Calibration,
    FilterRequest,
    Result,
    ScoreRequest,
    parse_model,
)


class FilterRule(BaseModel):
    """The filter fields of a `FilterRequest`. With no rule among them, nothing is filtered.

    A job stores its own rule, since it may share its result with other jobs.

    Attributes:
        query: What the response replies to, for reading the text as it was read for scoring.
    """

    query: str | None = None
    top_k_percent: float | None = None
    rule: Literal["rank", "percentile"] | None = None
    max_uncertainty: float | None = None
    error_rate: float | None = None
    action: Action = "remove"
    mark_note: str | None = None

    @classmethod
    def of(cls, request: ScoreRequest, query: str | None, note: str | None = None) -> Self:
        """`note` is the one to mark with if the request has none."""
        fields = {name: value for name, value in request if name in cls.model_fields}
        rule = cls.model_validate(fields | {"query": query})
        if rule.action == "mark":
            rule.mark_note = rule.mark_note or note
        return rule

    @property
    def filters(self) -> bool:
        return (self.top_k_percent, self.max_uncertainty, self.error_rate) != (None, None, None)

    def lacks_corrections(self, result: Result) -> bool:
        """Whether a model must make the result's corrections, or make them anew."""
        made = result.corrections
        return self.action == "correct" and (made is None or made.version != CORRECTIONS_VERSION)

    def needs_models(self, result: Result, calibration: Calibration | None) -> bool:
        """Whether the result's request must be run again before it can be filtered."""
        fitted = (
            result.scoring_version if calibration is None else calibration.scale.scoring_version
        )
        return fitted != result.scoring_version or self.lacks_corrections(result)


def parse_rule(fields: Mapping[str, Any], note: str | None = None) -> tuple[FilterRule, str | None]:
    """The rule and the calibration's id, for filtering a result that is already at hand."""
    # The fields allowed are those that may go with a finished job's id.
    request = parse_model(FilterRequest, {**fields, "job_id": "result"})
    return FilterRule.of(request, None, note), request.calibration
