"""Score and label one row under every variant, doing each piece of model work once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gauss_uq.errors import InvalidRequestError, LimitExceededError, LLMError
from gauss_uq.evaluation.labelled_rows import is_model_labelled
from gauss_uq.evaluation.labelling.labeller import Labeller
from gauss_uq.evaluation.outcomes import (
    PLAIN_SUPPORT,
    Cause,
    Label,
    LabelledAnswer,
    LeftOut,
    Observation,
)
from gauss_uq.evaluation.span_figures import CLAIMLESS, wrong_facts
from gauss_uq.evaluation.variants import Variant
from gauss_uq.files import Row
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.assess import assess
from gauss_uq.pipeline.evidence import AnchorEvidence, Evidence
from gauss_uq.pipeline.gather import gather
from gauss_uq.run import Run
from gauss_uq.schema import Options, Result, ScoreRequest, Status, UsedOptions, parse_model
from gauss_uq.text import parse_answer

_NOT_SCORED: dict[Status, str] = {
    "abstained": "The answer is a refusal.",
    "no_claims": "The answer states no fact.",
    "insufficient_samples": "No sample could be compared with the answer.",
}
_NO_LABELS = (
    "No fact has a label. Add `facts` and `labels`, or `wrong_spans`, "
    "or use --documents or --serper."
)
_UNPLACED = "No fact has a place in the response, so `wrong_spans` labels none."
_UNJUDGED = "The judge gave no verdict against the documents."
_WEIGHTS = {"alpha", "smoothing", "similarity_weight"}


class Observer:
    """One row's work. The first variant is the base.

    Args:
        row: With the base's options, but all of its samples.
        samples: The base's count of samples, if it has one.
        models_for: The models with the named embedder, or with the base's.
        new_run: Each gathering needs a run of its own, so that warnings don't mix.
        labeller: Labels what the row leaves unlabelled, if it has a source of evidence.
        in_full: False leaves out what only `evaluate` reports.
    """

    def __init__(
        self,
        row: Row,
        samples: int | None,
        models_for: Callable[[str | None], Models],
        new_run: Callable[[], Run],
        labeller: Labeller,
        *,
        in_full: bool,
    ) -> None:
        self._row, self._samples, self._models_for = row, samples, models_for
        self._new_run, self._labeller, self._in_full = new_run, labeller, in_full
        self._gathered: dict[tuple[str | None, str], Evidence] = {}
        self._labelled: dict[tuple[str, ...], list[Label]] = {}
        self._notes: list[str] = []
        self.base: Observation | None = None
        self.base_evidence: Evidence | None = None

    def observe(self, variants: list[Variant]) -> LabelledAnswer | LeftOut:
        row = self._row
        if not (self._labeller.has_source or _has_labels(row)):
            request = parse_model(ScoreRequest, row.request)
            if request.response and parse_answer(request.response, request.question).is_refusal:
                return LeftOut(row.line, row.id, "abstained", _NOT_SCORED["abstained"])
            return LeftOut(row.line, row.id, "unlabelled", _NO_LABELS)
        observations = {}
        left_out = None
        for variant in variants:
            observation = observations[variant.name] = self._observe(variant)
            self.base = self.base or observation
            fault = self._fault(observation, variant)
            # The answer and span figures need no labelled fact, so a refusal stays in them.
            is_settled = observation.result.status in ("scored", *CLAIMLESS)
            if fault and not (is_settled and observation.wrong_spans is not None):
                return fault
            left_out = left_out or fault
        if left_out:
            return replace(left_out, spanned=observations)
        anchors = self._every_anchor(variants[0]) if self._in_full else {}
        return LabelledAnswer(
            row.line, row.id, observations, anchors, tuple(dict.fromkeys(self._notes))
        )

    def _fault(self, observation: Observation, variant: Variant) -> LeftOut | None:
        row, status = self._row, observation.result.status
        under = f" Variant: {variant.name}." if variant.changes else ""
        if status == "insufficient_samples" and observation.has_documents_alone:
            return LeftOut(row.line, row.id, "failed", _UNJUDGED + under)
        if status != "scored":
            return LeftOut(row.line, row.id, status, _NOT_SCORED[status] + under)
        return None if observation.is_labelled else self._unlabelled(observation, under)

    def _unlabelled(self, observation: Observation, under: str) -> LeftOut:
        failure = next((label.failure for label in observation.labels if label.failure), None)
        if failure:
            message = f"Labelling failed. {failure}"
        elif self._labeller.has_source:
            message = "The evidence settled no fact."
        else:
            message = _NO_LABELS if observation.wrong_spans is None else _UNPLACED
        cause: Cause = "failed" if failure else "unlabelled"
        return LeftOut(self._row.line, self._row.id, cause, message + under, observation)

    def _observe(self, variant: Variant) -> Observation:
        row = variant.apply(self._row, self._samples)
        samples, wanted = row.request.get("samples"), variant.changes.get("samples", self._samples)
        if isinstance(samples, list) and len(samples) < (wanted or 0):
            self._notes.append(f"There are fewer samples than the {wanted} asked for.")
        anchor = parse_model(Options, row.request["options"]).anchor
        if anchor != "first" and "support" in row.request:
            raise InvalidRequestError(
                f"The anchor `{anchor}` judges other answers than the response, which `support` "
                "doesn't cover. Leave out `support`."
            )
        row = row if anchor == "first" else _response_among_samples(row)
        parsed = parse_model(ScoreRequest, row.request)
        may_be_any = anchor in ("medoid", "median") and parsed.response is None
        if may_be_any and row.wrong_spans is not None:
            raise InvalidRequestError(
                f"`{anchor}` may choose any sample, and `wrong_spans` is about the response alone. "
                "Use the anchor `first`."
            )
        can_label_any = self._labeller.has_source or _every_sample_has_labels(row)
        if anchor in ("medoid", "median") and not can_label_any and row.wrong_spans is None:
            # Keeping just the rows whose labelled sample happens to be chosen would bias the rest.
            raise InvalidRequestError(
                f"`{anchor}` may choose any sample, so each needs `facts` and `labels`. "
                "Add them, or use --documents or --serper."
            )
        evidence = self._gather(parsed, variant)
        self.base_evidence = self.base_evidence or evidence
        changes = parsed.options.model_dump(include=_WEIGHTS | {"structure"})
        options = evidence.options.model_copy(update=changes | {"convergence": self._in_full})
        result = self._assess(evidence, options, PLAIN_SUPPORT in variant.scores)
        return self._label(row, parsed, evidence, result)

    def _gather(self, request: ScoreRequest, variant: Variant) -> Evidence:
        """Variants that differ only in what `assess` decides share their evidence."""
        neutral: dict[str, Any] = {name: getattr(Options(), name) for name in _WEIGHTS}
        if request.options.structure == "heat":
            neutral["structure"] = "cosine"
        embedder = variant.changes.get("embedder")
        if embedder and "luq" not in variant.scores:
            neutral["baselines"] = []  # they aren't shown, and `luq` would judge every pair anew
        options = request.options.model_copy(update=neutral)
        request = request.model_copy(update={"options": options, "include": []})
        key = embedder, request.model_dump_json()
        if key not in self._gathered:
            self._gathered[key] = gather(request, self._models_for(embedder), self._new_run())
        return self._gathered[key]

    def _assess(self, evidence: Evidence, options: UsedOptions, with_plain: bool) -> Result:
        result = assess(evidence, options, run=self._new_run())
        if self._in_full and with_plain and evidence.samples:
            # With all three weights at 0, version 1's `gauss_plus` is 1 − the mean of g.
            # Version 2's would still go through its fitted head.
            update = dict.fromkeys(_WEIGHTS, 0.0) | {"structure": "cosine", "convergence": False}
            anchor = _anchor_of(evidence, result).model_copy(update={"documents": []})
            alone = evidence.model_copy(update={"anchors": [anchor], "scoring_version": 1})
            plain = assess(alone, options.model_copy(update=update), run=self._new_run())
            result.scores[PLAIN_SUPPORT] = plain.scores["gauss_plus"]
            for fact, plain_fact in zip(result.facts, plain.facts, strict=True):
                fact.scores[PLAIN_SUPPORT] = plain_fact.scores["gauss_plus"]
        return result

    def _label(
        self, row: Row, request: ScoreRequest, evidence: Evidence, result: Result
    ) -> Observation:
        anchor = _anchor_of(evidence, result)
        is_response = result.response == self._row.request.get("response")
        spans = row.wrong_spans if is_response else None
        if result.status != "scored" or anchor.nodes is None:
            return Observation(result, wrong_spans=spans)
        given = row.labels
        if anchor.sample is not None:
            given = row.sample_labels[anchor.sample] if row.sample_labels else None
        labels = [
            Label(None, "not_supplied")
            if value is None
            else Label(value, by_model=is_model_labelled(row))
            for value in given or [None] * len(result.facts)
        ]
        if spans is not None:
            labels = list(map(_or_by_spans, labels, wrong_facts(result, spans)))
        statements = anchor.nodes.statements
        missing = [i for i, label in enumerate(labels) if label.is_true is None]
        if missing and self._labeller.has_source:
            key = (result.response, *(statements[i] for i in missing))
            if key not in self._labelled:
                self._labelled[key] = self._labeller.label(
                    key[1:], request.question, statements[0], self._new_run()
                )
            for index, label in zip(missing, self._labelled[key], strict=True):
                labels[index] = label
                if label.failure:
                    self._notes.append(f"Labelling failed for a fact. {label.failure}")
        grades = row.grades if anchor.sample is None else None
        return Observation(result, labels, statements, grades, self._rate_structure(result), spans)

    def _rate_structure(self, result: Result) -> float | None:
        golden = self._row.golden
        if not (self._in_full and golden and golden.strip()):
            return None
        try:
            return self._labeller.rate_structure(result.response, golden, self._new_run())
        except LLMError as error:
            self._notes.append(f"The `golden` text gave no s_anchor. {error.detail}")
            return None

    def _every_anchor(self, base: Variant) -> dict[int, Observation]:
        """Each sample as the anchor, if each has labels or the labeller was asked for them all."""
        row = _response_among_samples(base.apply(self._row, self._samples))
        options = row.request["options"]
        asked = options.get("anchor") == "all" and self._labeller.has_source
        if "response" in row.request or not (asked or _every_sample_has_labels(row)):
            return {}
        request = parse_model(
            ScoreRequest, row.request | {"options": options | {"anchor": "all", "baselines": []}}
        )
        try:
            evidence = self._gather(request, base)
        except LimitExceededError as error:
            self._notes.append(f"Not scored across anchors. {error.detail}")
            return {}
        changes = request.options.model_dump(include=_WEIGHTS | {"structure"})
        used = evidence.options.model_copy(update=changes | {"anchor": "first"})
        observations = {}
        for anchor in evidence.anchors:
            alone = evidence.model_copy(update={"anchors": [anchor]})
            result = self._assess(alone, used, with_plain=True)
            observations[anchor.sample or 0] = self._label(row, request, alone, result)
        return observations


def _anchor_of(evidence: Evidence, result: Result) -> AnchorEvidence:
    chosen = result.anchors.chosen if result.anchors else None
    return next(anchor for anchor in evidence.anchors if anchor.sample == chosen)


def _or_by_spans(given: Label, is_wrong: bool | None) -> Label:
    if given.is_true is not None:
        return given
    return Label(None, "unplaced") if is_wrong is None else Label(not is_wrong)


def _has_labels(row: Row) -> bool:
    if row.wrong_spans is not None:
        return True
    lists = [row.labels, *(row.sample_labels or [])]
    return any(label is not None for labels in lists for label in labels or [])


def _every_sample_has_labels(row: Row) -> bool:
    """A sample without labels passes if it has nothing to label, as a refusal has."""
    if not row.sample_labels or sum(labels is not None for labels in row.sample_labels) < 2:
        return False
    samples = parse_model(ScoreRequest, row.request).sample_objects
    return all(
        labels is not None or not parse_answer(sample.text).claims
        for sample, labels in zip(samples, row.sample_labels, strict=True)
    )


def _response_among_samples(row: Row) -> Row:
    """The row with its response as sample 0, so that any of its answers can be the anchor."""
    request = dict(row.request)
    samples = request.get("samples")
    if "response" not in request or "support" in request or not isinstance(samples, list):
        return row
    first = {"text": request.pop("response")}
    first |= {name: request.pop(name) for name in ("facts", "causal_edges") if name in request}
    labels = [row.labels, *(row.sample_labels or [None] * len(samples))]
    request["samples"] = [first, *samples]
    return replace(row, request=request, labels=None, grades=None, sample_labels=labels)
