"""Rows with their samples, facts and labels filled in, in the form that `evaluate` reads."""

from typing import Any

from gauss_uq.evaluation.outcomes import Observation
from gauss_uq.files import Row
from gauss_uq.pipeline.evidence import Evidence

_MARK = "model_labelled"


def is_model_labelled(row: Row) -> bool:
    return str(row.extra.get(_MARK)).casefold() in ("true", "yes", "1")


def unchanged_record(row: Row) -> dict[str, Any]:
    record = {"id": row.id, "split": row.split, **row.request, "labels": row.labels}
    if row.sample_labels:
        record["samples"] = [
            sample if labels is None else sample | {"labels": labels}
            for sample, labels in zip(record["samples"], row.sample_labels, strict=True)
        ]
    if row.grades:
        names = {0.0: "accurate", 0.5: "minor_inaccurate", 1.0: "major_inaccurate"}
        record["annotation"] = [names[grade] for grade in row.grades]
    record |= {"wrong_spans": row.wrong_spans, "golden": row.golden, **row.extra}
    return {name: value for name, value in record.items() if value is not None}


def labelled_record(
    row: Row, evidence: Evidence, base: Observation, anchors: dict[int, Observation]
) -> dict[str, Any]:
    """The row with the answer that was scored as its `response`, and the rest as `samples`."""
    record = unchanged_record(row)
    if base.result.status != "scored":
        return record
    chosen = base.result.anchors.chosen if base.result.anchors else None
    answers: list[Any] = record.get("samples") or [sample.text for sample in evidence.samples]
    if "response" in record:
        own = {name: record.pop(name) for name in ("facts", "causal_edges") if name in record}
        answers = [{"text": record["response"], **own, "labels": row.labels}, *answers]
    answers = [{"text": answer} if isinstance(answer, str) else answer for answer in answers]
    position = chosen or 0
    for index, observation in (anchors | {position: base}).items():
        # `wrong_spans` labels the facts anew on each run, and `labels` would outrank its edits.
        is_spanned = observation.wrong_spans is not None
        if observation.labels and (not is_spanned or any(x.by_model for x in observation.labels)):
            answers[index] = answers[index] | {
                "facts": answers[index].get("facts") or observation.statements,
                "labels": [label.is_true for label in observation.labels],
            }
    anchor = answers.pop(position)
    if position:
        record.pop("annotation", None)
    record |= {"response": anchor.pop("text"), **anchor}
    record["samples"] = [
        answer["text"] if len(answer) == 1 else {k: v for k, v in answer.items() if v is not None}
        for answer in answers
    ]
    if base.has_documents_alone:
        del record["samples"]
    record["options"] = {k: v for k, v in record.get("options", {}).items() if k != "anchor"}
    if any(label.by_model for each in (base, *anchors.values()) for label in each.labels):
        record[_MARK] = True
    if any(label.sources for label in base.labels):
        record["label_sources"] = [list(label.sources) for label in base.labels]
    return {name: value for name, value in record.items() if value not in ({}, None)}
