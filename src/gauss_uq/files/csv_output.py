"""A result as one row of a spreadsheet."""

import json
import re
from typing import Any

from gauss_uq.render.wording import mark_in_words, source_in_words
from gauss_uq.schema import Result, Source
from gauss_uq.schema.gaps import gaps_of

FIRST_RELEASE_COLUMNS = (
    "id",
    "line",
    "status",
    "uncertainty",
    "interval_low",
    "interval_high",
    "gauss_plus",
    "gauss",
    "gen_binary",
    "luq",
    "dis_single",
    "dis_rating",
    "samples_used",
    "most_uncertain_fact",
    "filtered_text",
    "warnings",
    "error",
    "response",
    "facts",
    "fingerprint",
    "resume_key",
)
# New columns go last, so that programs which read by position keep working.
SAMPLE_COLUMNS = (
    *FIRST_RELEASE_COLUMNS,
    "risk",
    "most_uncertain_verdict",
    "marks",
    "unchecked_share",
    "unchecked",
    "scoring_version",
)
COLUMNS = (*SAMPLE_COLUMNS, "documents_used", "most_uncertain_decided_by", "most_uncertain_sources")
_FACT_FIELDS = (
    "text",
    "uncertainty",
    "probability_false",
    "supported",
    "contradicted",
    "not_mentioned",
    "verdict",
    "marks",
    "decided_by",
    "sources",
)

# A spreadsheet that is set to another separator also starts a cell after these characters.
_FORMULA = re.compile(
    r'\A(?=[\t\r\n]|[\s\x00-\x1f\ufeff]*[-=+@＝＋－＠])|(?<=[;\t\r\n])(?=[ "]{0,8}(?:[=@]|[-+]\S))'
)


def safe_cell(text: str) -> str:
    """`text` with an apostrophe wherever a spreadsheet could start a formula."""
    return _FORMULA.sub("'", text)


def csv_cells(record: dict[str, Any]) -> dict[str, Any]:
    """The cells for a result or a bad row, given as `--json` prints it."""
    cells = record | {"status": "error"} if "error" in record else _flattened(record)
    return {
        name: safe_cell(value) if isinstance(value := cells.get(name), str) else value
        for name in COLUMNS
    }


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    parsed = Result.model_validate(record)
    result = record | parsed.model_dump(mode="json")  # an older record lacks some fields
    marks = (
        f"{fact.verdict}: {mark_in_words(mark)}" for fact in parsed.facts for mark in fact.marks
    )
    low, high = result["interval"] or (None, None)
    facts = [{name: fact[name] for name in _FACT_FIELDS} for fact in result["facts"]]
    worst = max(facts, key=_doubt, default={}) if result["status"] == "scored" else {}
    sources = map(Source.model_validate, worst.get("sources", ()))
    return {
        **result,
        **result["scores"],
        "interval_low": low,
        "interval_high": high,
        "samples_used": result["sample_counts"]["used"],
        "most_uncertain_fact": worst.get("text"),
        "most_uncertain_verdict": worst.get("verdict"),
        "most_uncertain_decided_by": worst.get("decided_by"),
        "most_uncertain_sources": "; ".join(map(source_in_words, sources)),
        "documents_used": parsed.options.documents,
        "marks": "; ".join(dict.fromkeys(marks)),
        "unchecked_share": gaps_of(parsed).share,
        "unchecked": json.dumps(result["unchecked"], ensure_ascii=False),
        "filtered_text": result["filter"] and result["filter"]["text"],
        "warnings": " ".join(warning["code"] for warning in result["warnings"]),
        "facts": json.dumps(facts, ensure_ascii=False),
    }


def _doubt(fact: dict[str, Any]) -> float:
    return float("inf" if fact["uncertainty"] is None else fact["uncertainty"])
