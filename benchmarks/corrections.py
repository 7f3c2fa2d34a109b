"""What `action: correct` makes of the planted errors in chat answers, at the default line.

    python benchmarks/corrections.py --split report
    python benchmarks/corrections.py --split report --documents
    python benchmarks/corrections.py --split tune --mistakes

The answers are model-written and model-labelled. No LLM takes part, so no sentence is rewritten.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from document_rows import chat_documents

from gauss_uq import Result, Scorer
from gauss_uq.evaluation.disk_cache import DiskCache
from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.retrieval.keywords import keywords
from gauss_uq.schema import Change
from gauss_uq.text.edits import Edit, apply_edits, overlaps
from gauss_uq.text.values import Relation, compare_values, find_values

ROWS = Path(__file__).with_name("chat.jsonl")
# The kinds of error that are in an exact value, as docs/values.md lists them.
VALUES = {
    *("number", "unit", "currency", "magnitude", "sign", "date"),
    *("version", "identifier", "flag", "formula", "link"),
}
OUTCOMES = ("right", "replaced otherwise", "removed", "left in")


def says_the_same(first: str, second: str) -> bool:
    """The same words in the same order, where a value may be spelt in another way."""
    values = find_values(first), find_values(second)
    words = [
        [word.stem for word in keywords(rest)] + re.findall(r"(?i)n['’]t\b|\bno(?:t|ne)?\b", rest)
        for text, found in zip((first, second), values, strict=True)
        for rest in [apply_edits(text, [Edit(*value.span, " ") for value in found])]
    ]
    return (
        words[0] == words[1]
        and len(values[0]) == len(values[1])
        and all(
            a.text == b.text or compare_values(a, b) is Relation.EQUAL
            for a, b in zip(*values, strict=True)
        )
    )


def edited(response: str, span: tuple[int, int], edits: list[Edit]) -> str:
    inside = [Edit(edit.start - span[0], edit.end - span[0], edit.text) for edit in edits]
    return apply_edits(response[slice(*span)], sorted(inside))


def corrected_sentences(result: Result, errors: list[dict]) -> Iterator[tuple[tuple, str, str]]:
    """Each corrected sentence's span, its new text, and its text with the errors put right."""
    for span in sorted({result.facts[index].span for index in result.filter.corrected}):
        made = [Edit(*c.span, c.after) for c in result.filter.changes if overlaps(c.span, span)]
        wanted = [Edit(*e["span"], e["correct"]) for e in errors if overlaps(e["span"], span)]
        whole = min(span[0], *(e.start for e in made + wanted)), span[1]
        yield span, edited(result.response, whole, made), edited(result.response, whole, wanted)


def outcome(error: dict, result: Result, errors: list[dict]) -> str:
    """An error is put right only if its whole sentence is."""
    touching = [change for change in result.filter.changes if overlaps(change.span, error["span"])]
    for span, made, wanted in corrected_sentences(result, errors):
        if overlaps(span, error["span"]):
            is_right = says_the_same(made, wanted)
            return "right" if is_right else "replaced otherwise" if touching else "left in"
    return "removed" if touching else "left in"


def edits_to_true_words(result: Result, errors: list[dict]) -> list[Change]:
    """Corrections that touch no planted error, in a sentence that doesn't come out right."""
    return [
        change
        for span, made, wanted in corrected_sentences(result, errors)
        if not says_the_same(made, wanted)
        for change in result.filter.changes
        if overlaps(change.span, span) and not any(overlaps(change.span, e["span"]) for e in errors)
    ]


def describe(error: dict, result: Result) -> str:
    facts = [fact for fact in result.facts if fact.span and overlaps(fact.span, error["span"])]
    shown = [
        f"{fact.uncertainty:.2f} {fact.text!r} {[(m.text, m.expected) for m in fact.marks]}"
        for fact in facts
    ]
    return f"{error['kind']} {error['text']!r} for {error['correct']!r} in {' '.join(shown)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", choices=["tune", "report"], required=True)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--cache", type=Path, default=Path("gauss-uq-cache.sqlite"))
    parser.add_argument("--mistakes", action="store_true", help="list every mistake")
    parser.add_argument("--documents", action="store_true", help="in place of the samples")
    args = parser.parse_args()
    rows = map(json.loads, ROWS.read_bytes().splitlines())
    rows = [row for row in rows if row["split"] == args.split and "language" not in row]
    documents = chat_documents(args.split) if args.documents else {}
    rows = [row for row in rows if row["id"] in documents or not args.documents]
    counts = {"Wrong values": Counter(), "Other errors": Counter()}
    sentences, harmful = 0, 0

    with DiskCache(args.cache) as cache, Scorer(cache=cache) as scorer:
        for row in rows:
            request = {
                "query": row["query"],
                "samples": None if args.documents else row["samples"][: args.samples],
                "documents": documents.get(row["id"]),
                "options": {"judge": "nli", "decompose": "none"},
                "max_uncertainty": FLAG_THRESHOLD,
                "action": "correct",
            }
            for response, errors in (row["response"], row["errors"]), (row["flawless"], []):
                result = scorer.filter(request, response=response)
                sentences += len(list(corrected_sentences(result, errors)))
                notes = [f"edits true words: {c}" for c in edits_to_true_words(result, errors)]
                harmful += len(notes)
                for error in errors:
                    found, is_value = outcome(error, result, errors), error["kind"] in VALUES
                    counts["Wrong values" if is_value else "Other errors"][found] += 1
                    if found == "replaced otherwise" or (is_value and found != "right"):
                        notes.append(f"{found}: {describe(error, result)}")
                for note in notes if args.mistakes else ():
                    print(f"{row['id']}: {note}", flush=True)

    for name, found in counts.items():
        shares = ", ".join(f"{found[each]} {each}" for each in OUTCOMES)
        print(f"{name}: {found.total()}; {shares}; {found['right'] / found.total():.1%} right")
    print(f"Corrected sentences: {sentences}, in {len(rows)} answers and their flawless twins")
    print(f"Edits to true words: {harmful}")


if __name__ == "__main__":
    main()
