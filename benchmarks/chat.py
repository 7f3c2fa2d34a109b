"""Errors found and false alarms raised on chat answers, at the default line.

    python benchmarks/chat.py --split report benchmarks/chat.jsonl
    python benchmarks/chat.py --split report --documents benchmarks/chat.jsonl
    python benchmarks/chat.py --split tune --mistakes benchmarks/faults.jsonl

Both files are model-written and model-labelled. The figures of several files are pooled.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import planted_errors as planted
from document_rows import chat_documents
from planted_errors import Case

from gauss_uq import Result, Scorer
from gauss_uq.evaluation.disk_cache import DiskCache
from gauss_uq.evaluation.metrics import auroc
from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.schema import Fact

Outcome = tuple[Case, Result, Result | None]


def figures(outcomes: list[Outcome]) -> dict[str, list[bool]]:
    found = defaultdict(list)
    for case, result, twin in outcomes:
        missed = planted.missed(case, result)
        found["Planted errors flagged"] += [piece not in missed for piece in case.wrong]
        found["Other facts flagged"] += map(planted.is_flagged, planted.other_facts(case, result))
        found["Errors marked closely"] += [
            planted.is_marked_closely(piece, case, result) for piece in case.wrong
        ]
        if twin is None:
            found["Cases with no twin that hold"].append(planted.holds(case, result))
        else:
            found["Flawless twins left whole"].append(not twin.filter.dropped)
    return found


def fact_auroc(outcomes: list[Outcome]) -> float:
    scored = [
        (fact.uncertainty, any(planted.overlap(fact.span, piece) for piece in case.wrong))
        for case, result, _ in outcomes
        for fact in result.facts
        if fact.uncertainty is not None
    ]
    return auroc(*zip(*scored, strict=True))


def mistakes(case: Case, result: Result, twin: Result | None) -> Iterator[str]:
    def shown(fact: Fact) -> str:
        votes = f"+{fact.supported} -{fact.contradicted}"
        marks = [(mark.text, mark.expected) for mark in fact.marks]
        return f"{fact.uncertainty} {votes} {fact.text!r} {marks}"

    if case.status not in (None, result.status):
        yield f"status {result.status}"
    missed, blamed = planted.missed(case, result), planted.blamed(case, result)
    for piece in case.wrong + blamed:
        if piece in blamed or not planted.is_marked_closely(piece, case, result):
            kind = "missed" if piece in missed else "blamed" if piece in blamed else "loose"
            around = [shown(f) for f in result.facts if planted.overlap(f.span, piece)]
            yield f"{kind} {result.response[slice(*piece)]!r} in {' '.join(around) or 'no fact'}"
    true_facts = planted.other_facts(case, result) if twin is None else twin.facts
    yield from (f"alarm {shown(fact)}" for fact in true_facts if planted.is_flagged(fact))


def with_documents(cases: list[Case], files: list[Path], split: str) -> list[Case]:
    """The cases that have documents, in a row of their own file or beside chat.jsonl."""
    rows = (json.loads(line) for path in files for line in path.read_bytes().splitlines())
    known = chat_documents(split) | {r["name"]: r["documents"] for r in rows if "documents" in r}
    return [
        replace(case, request=case.request | {"samples": None, "documents": known[case.name]})
        for case in cases
        if case.name in known
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--split", choices=["tune", "report"], required=True)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--scoring-version", type=int)
    parser.add_argument("--cache", type=Path, default=Path("gauss-uq-cache.sqlite"))
    parser.add_argument("--mistakes", action="store_true", help="list every mistake")
    parser.add_argument("--documents", action="store_true", help="in place of the samples")
    args = parser.parse_args()
    cases = [c for path in args.files for c in planted.read_cases(path, args.split, args.samples)]
    cases = with_documents(cases, args.files, args.split) if args.documents else cases
    options = {"judge": "nli", "decompose": "none", "scoring_version": args.scoring_version}

    with DiskCache(args.cache) as cache, Scorer(cache=cache) as scorer:

        def run(case: Case) -> Outcome:
            request = case.request | {"options": options}
            twin = case.flawless and scorer.filter(
                request | {"response": case.flawless}, max_uncertainty=FLAG_THRESHOLD
            )
            return case, scorer.score(request), twin

        with ThreadPoolExecutor(2) as pool:
            outcomes = list(pool.map(run, cases))

    for outcome in outcomes if args.mistakes else ():
        for line in mistakes(*outcome):
            print(f"{outcome[0].name}: {line}")
    for name, hits in figures(outcomes).items():
        print(f"{name}: {sum(hits)} of {len(hits)}, {sum(hits) / max(len(hits), 1):.1%}")
    print(f"Fact AUROC: {fact_auroc(outcomes):.3f}, over {len(outcomes)} answers")


if __name__ == "__main__":
    main()
