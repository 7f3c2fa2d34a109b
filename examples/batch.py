"""Score many answers, and list them for review with the worst first.

    gauss-uq serve
    python examples/batch.py

For other file formats, and to resume a long run, use `gauss-uq score FILE --output results.jsonl`.
"""

import argparse
import json
import math
import sys
from pathlib import Path

from gauss_uq import Client, GaussError, Result

ANSWERS = Path(__file__).with_name("answers.jsonl")


def worst_fact(outcome: Result | GaussError) -> tuple[float, str]:
    """Its uncertainty and text. What has no score ranks above everything that has."""
    if isinstance(outcome, GaussError):
        return math.inf, outcome.detail
    if outcome.status != "scored":
        return math.inf, outcome.status
    return max(
        (math.inf if fact.uncertainty is None else fact.uncertainty, fact.text)
        for fact in outcome.facts
    )


def findings(result: Result) -> list[str]:
    """The risk, the marked words, the text that no score covers, and the warnings."""
    lines = [] if result.risk is None else [f"risk {result.risk:.2f}"]
    lines += [
        f"{fact.verdict}: {mark.text!r}"
        + (f", expected {mark.expected!r}" if mark.expected else "")
        for fact in result.facts
        for mark in fact.marks
    ]
    lines += [f"unchecked ({part.reason}): {part.text[:60]!r}" for part in result.unchecked]
    return lines + [warning.code for warning in result.warnings]


def main() -> int:
    parser = argparse.ArgumentParser(description="List answers by their most uncertain fact.")
    parser.add_argument("file", nargs="?", type=Path, default=ANSWERS, help="a JSON Lines file")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="the gauss-uq service")
    args = parser.parse_args()
    with args.file.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    requests = [
        {"query": row.get("query"), "response": row["response"], "samples": row["samples"]}
        for row in rows
    ]
    with Client(args.url) as client:
        outcomes = client.score_many(requests, concurrency=8)

    ranked = sorted(zip(rows, outcomes, strict=True), key=lambda pair: -worst_fact(pair[1])[0])
    for row, outcome in ranked:
        uncertainty, text = worst_fact(outcome)
        score = "UNSCORED" if math.isinf(uncertainty) else f"{uncertainty:.2f}"
        notes = findings(outcome) if isinstance(outcome, Result) else []
        print(f"{score:>8}  {row['id']:<12} {text!r}", *(f"[{note}]" for note in notes))
    return int(any(math.isinf(worst_fact(outcome)[0]) for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
