"""The last, cheap steps on a result: apply a calibration, and filter."""

import numpy as np

from gauss_uq.errors import CalibrationMismatchError
from gauss_uq.method import filtering
from gauss_uq.pipeline.actions import act
from gauss_uq.pipeline.filter_rule import FilterRule
from gauss_uq.pipeline.plan import Plan, configured_models
from gauss_uq.schema import (
    Calibration,
    FilterRequest,
    FitConditions,
    Result,
    ResultWarning,
    Scale,
    ScoreRequest,
)
from gauss_uq.schema.scale import without_revision
from gauss_uq.settings import Settings

_OWN_WARNINGS = ("calibration_conditions", "unplaced_facts")


def finish(result: Result, rule: FilterRule, calibration: Calibration | None) -> Result:
    """A copy of `result` with the calibration and the filter rule applied.

    Raises:
        CalibrationMismatchError: The calibration was fitted under another fingerprint.
        InvalidRequestError: The action is `correct`, and the result has no corrections.
    """
    # The result may have been finished before, when a job is filtered by its id.
    replaced = _OWN_WARNINGS if calibration else ("unplaced_facts",)
    warnings = [warning for warning in result.warnings if warning.code not in replaced]
    result = result.model_copy(update={"warnings": warnings, "filter": None})
    if calibration is not None:
        _calibrate(result, calibration)
    if rule.filters:
        _filter(result, rule, calibration)
    return result


def check_calibration(
    calibration: Calibration, request: ScoreRequest, plan: Plan, settings: Settings
) -> None:
    """Refuse, before any model work, a calibration that is already known not to fit.

    The settings give no model's revision, so any is taken to fit until the result shows it.
    """
    configured = Scale.build(plan.options, configured_models(plan, settings))
    _check_scale(_without_revisions(calibration.scale), _without_revisions(configured))
    if isinstance(request, FilterRequest) and request.error_rate is not None:
        calibration.threshold(request.error_rate)


def conditions_of(result: Result) -> FitConditions:
    """What a calibration should know of how this result was gathered."""
    sampling = result.options.sampling
    return FitConditions(
        references=result.sample_counts.used or None,
        generator=result.models.generator,
        temperature=None if sampling is None else sampling.temperature,
        backend=result.models.backend,
    )


def identities_of(result: Result) -> list[str]:
    """Equal for the facts that a filter keeps or drops together."""
    return [" ".join(fact.text.casefold().split()) for fact in result.facts]


def _without_revisions(scale: Scale) -> Scale:
    names = {name: without_revision(getattr(scale, name)) for name in ("embedder", "judge_model")}
    return scale.model_copy(update=names)


def _check_scale(fitted: Scale, scale: Scale) -> None:
    differences = "; ".join(
        f"{name} is {value} here and {getattr(fitted, name)} there"
        for name, value in scale
        if value != "" and value != getattr(fitted, name)
    )
    if not differences:
        return
    if fitted.scoring_version != scale.scoring_version:
        cause = (
            f"on scoring version {fitted.scoring_version}, and this answer was scored by version "
            f"{scale.scoring_version}. Score it again with the calibration, which selects its "
            "version"
        )
    elif _without_revisions(fitted) == _without_revisions(scale):
        cause = f"on another revision of a model: {differences}. Score with that revision"
    else:
        cause = f"under another fingerprint: {differences}. Score with its settings"
    raise CalibrationMismatchError(
        f"`calibration`: it was fitted {cause}, or refit it with `gauss-uq calibrate FILE`.",
        field="calibration",
    )


def _calibrate(result: Result, calibration: Calibration) -> None:
    _check_scale(calibration.scale, Scale.of(result))
    result.facts = [
        fact
        if fact.uncertainty is None
        else fact.model_copy(
            update={"probability_false": calibration.probability_false(fact.uncertainty)}
        )
        for fact in result.facts
    ]
    differences = [
        f"{name} {value} against {fitted}"
        for name, value in conditions_of(result)
        if None not in (value, fitted := getattr(calibration.conditions, name)) and value != fitted
    ]
    if result.options.adaptive and result.sample_counts.requested:
        differences.append("adaptive sampling, which it has no record of")
    if differences:
        message = (
            f"The calibration was fitted under other conditions ({'; '.join(differences)}), "
            "so its probabilities and thresholds are approximate."
        )
        result.warnings.append(ResultWarning(code="calibration_conditions", message=message))


def _filter(result: Result, rule: FilterRule, calibration: Calibration | None) -> None:
    cut = _cut(result, rule, calibration)
    dropped = set(np.flatnonzero(cut.dropped).tolist())
    result.filter = act(result, rule, dropped, cut.threshold)
    if any(result.facts[index].span is None for index in dropped):
        is_marked = rule.action == "mark"
        effect = "it is added at the end" if is_marked else "the text is the kept facts, joined"
        message = f"A dropped fact has no place in the response, so {effect}."
        if is_marked or result.filter.kept:
            result.warnings.append(ResultWarning(code="unplaced_facts", message=message))


def _cut(result: Result, rule: FilterRule, calibration: Calibration | None) -> filtering.Selection:
    scores = np.array([fact.uncertainty for fact in result.facts], dtype=np.float64)
    identities = identities_of(result)
    if rule.top_k_percent is not None:
        by_percentile = rule.rule == "percentile"
        drop = filtering.drop_by_percentile if by_percentile else filtering.drop_by_rank
        return drop(scores, rule.top_k_percent, identities)
    if rule.max_uncertainty is not None:
        return filtering.drop_above(scores, rule.max_uncertainty, identities)
    if calibration is None or rule.error_rate is None:
        raise ValueError("a filter by error rate needs its calibration")
    return filtering.drop_at_or_above(scores, calibration.threshold(rule.error_rate), identities)
