"""A result as one row of a spreadsheet."""

import json
import re
from typing import Any

COLUMNS = (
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


def _flattened(result: dict[str, Any]) -> dict[str, Any]:
    low, high = result["interval"] or (None, None)
    shown = ("text", "uncertainty", "probability_false", "supported", "contradicted")
    facts = [{name: fact[name] for name in (*shown, "not_mentioned")} for fact in result["facts"]]
    worst = max(facts, key=_doubt, default={}) if result["status"] == "scored" else {}
    return {
        **result,
        **result["scores"],
        "interval_low": low,
        "interval_high": high,
        "samples_used": result["sample_counts"]["used"],
        "most_uncertain_fact": worst.get("text"),
        "filtered_text": result["filter"] and result["filter"]["text"],
        "warnings": " ".join(warning["code"] for warning in result["warnings"]),
        "facts": json.dumps(facts, ensure_ascii=False),
    }


def _doubt(fact: dict[str, Any]) -> float:
    return float("inf" if fact["uncertainty"] is None else fact["uncertainty"])
