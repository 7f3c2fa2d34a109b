"""What a filter does with the facts that its rule drops: remove, mark or correct them."""

from collections.abc import Iterable, Sequence, Set

from gauss_uq.errors import InvalidRequestError
from gauss_uq.pipeline.filter_rule import FilterRule
from gauss_uq.schema import Change, Correction, Filtered, Result
from gauss_uq.settings.filtering import FilterSettings
from gauss_uq.text import PlacedFact
from gauss_uq.text.edits import Edit, apply_edits, in_source, overlaps
from gauss_uq.text.notes import notes
from gauss_uq.text.removal import removals
from gauss_uq.text.thinking import VisibleText


def act(result: Result, rule: FilterRule, dropped: Set[int], threshold: float | None) -> Filtered:
    """Apply the rule's action to the dropped facts. No model is called.

    Raises:
        InvalidRequestError: The action is `correct`, and the result has no corrections.
    """
    corrections = _passing(result, rule, dropped, threshold) if rule.action == "correct" else []
    if not result.facts:
        changes = _without_facts(result, rule)
    elif rule.action == "mark":
        changes = _mark(result, rule, dropped)
    else:
        changes, corrections = _remove(result, rule, dropped, corrections)
    changes = [change for change in changes if change.before != change.after]
    return Filtered(
        threshold=threshold,
        kept=[index for index in range(len(result.facts)) if index not in dropped],
        dropped=sorted(dropped),
        text=apply_edits(result.response, (Edit(*each.span, each.after) for each in changes)),
        action=rule.action,
        corrected=sorted(dropped & _facts_of(corrections, result)),
        changes=changes,
    )


def change_of(edit: Edit, response: str, facts: Iterable[int]) -> Change:
    before = response[edit.start : edit.end]
    return Change(span=edit.span, before=before, after=edit.text, facts=sorted(facts))


def every_sample_failed(result: Result) -> bool:
    counts = result.sample_counts
    return bool(counts.drawn) and sum(counts.dropped.values()) == counts.drawn


def _without_facts(result: Result, rule: FilterRule) -> list[Change]:
    """An answer with nothing to check passes, unless a failure is why nothing was checked."""
    reasons = {each.reason for each in result.unchecked}
    if every_sample_failed(result):
        passes = False  # with a sample to compare, its code might have been found wrong
    elif "no_fact" in reasons:
        passes = bool(reasons & {"code", "link"})  # then the claims only point to those
    elif rule.action == "remove":  # as in the first release, talk and refusals leave nothing
        passes = result.status == "no_claims" and bool(reasons - {"talk", "question"})
    else:
        passes = bool(reasons)
    response = result.response
    edits = in_source(VisibleText(response), []) if passes else [Edit(0, len(response), "")]
    return [change_of(edit, response, []) for edit in edits]


def _mark(result: Result, rule: FilterRule, dropped: Set[int]) -> list[Change]:
    placed = _placed(result, dropped, set())
    note = rule.mark_note or FilterSettings().mark_note
    return [
        change_of(edit, result.response, (index for index in dropped if placed[index] in facts))
        for edit, facts in notes(result.response, placed, note, rule.query)
    ]


def _remove(
    result: Result, rule: FilterRule, dropped: Set[int], corrections: Sequence[Correction]
) -> tuple[list[Change], list[Correction]]:
    """The changes that remove what the corrections don't cover, and the corrections applied."""
    corrected = _facts_of(corrections, result)
    edits = removals(result.response, _placed(result, dropped, corrected), rule.query)
    intact = [c for c in corrections if not any(overlaps(c.span, edit.span) for edit in edits)]
    if len(intact) < len(corrections):  # a removal would restate a sentence as it was
        return _remove(result, rule, dropped, intact)
    changes = [
        change_of(edit, result.response, _removed_by(edit, result, dropped)) for edit in edits
    ]
    changes += [
        change.model_copy(update={"facts": [index for index in change.facts if index in dropped]})
        for correction in intact
        for change in correction.changes
    ]
    return sorted(changes, key=lambda change: change.span), intact


def _removed_by(edit: Edit, result: Result, dropped: Set[int]) -> Iterable[int]:
    if edit.span == (0, len(result.response)):
        return dropped
    return (at for at in dropped if (span := result.facts[at].span) and overlaps(span, edit.span))


def _passing(
    result: Result, rule: FilterRule, dropped: Set[int], threshold: float | None
) -> list[Correction]:
    """The corrections of dropped facts whose own scores the rule would keep."""
    if result.corrections is None:
        raise InvalidRequestError(
            "`action`: correcting needs this result's samples or documents, which aren't at hand. "
            "Pass the request instead.",
            field="action",
        )

    def passes(score: float) -> bool:
        return threshold is None or score < threshold or score == rule.max_uncertainty

    return [
        correction
        for correction in result.corrections.sentences
        if passes(correction.uncertainty) and dropped & _facts_of([correction], result)
    ]


def _facts_of(corrections: Sequence[Correction], result: Result) -> set[int]:
    spans = {correction.span for correction in corrections}
    return {index for index, fact in enumerate(result.facts) if fact.span in spans}


def _placed(result: Result, dropped: Set[int], corrected: Set[int]) -> list[PlacedFact]:
    return [
        PlacedFact(
            fact.text, fact.span, index in corrected or index not in dropped, index in corrected
        )
        for index, fact in enumerate(result.facts)
    ]
