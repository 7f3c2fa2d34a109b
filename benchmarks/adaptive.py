"""`options.adaptive` against a fixed 10 samples, replayed on recorded ones.

    python benchmarks/adaptive.py DATA

DATA has the folder `wikibio`. The chat answers are model-written and model-labelled.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import planted_errors as planted
from fit_examples import biography_rows
from workloads import CHAT

from gauss_uq import Result, Scorer
from gauss_uq.evaluation.disk_cache import DiskCache
from gauss_uq.evaluation.metrics import auroc

MOST = 10


@dataclass(frozen=True)
class Labelled:
    """A request with 10 samples. `errors` gives, for each error, the facts that hold it."""

    request: dict
    errors: Callable[[Result], list[list[int]]]


def chat(split: str) -> Iterator[Labelled]:
    for case in planted.read_cases(CHAT, split, MOST):
        yield Labelled(
            case.request,
            lambda result, case=case: [
                [i for i, fact in enumerate(result.facts) if planted.overlap(fact.span, piece)]
                for piece in case.wrong
            ],
        )


def wikibio(data: Path, split: str) -> Iterator[Labelled]:
    for row, _ in biography_rows(data / "wikibio", split, MOST):
        errors = [[i] for i, is_true in enumerate(row.labels) if not is_true]
        yield Labelled(row.request, lambda _, errors=errors: errors)


def figures(rows: Sequence[Labelled], results: Sequence[Result]) -> str:
    scores, is_wrong, found, alarms = [], [], [], []
    for row, result in zip(rows, results, strict=True):
        errors, flags = row.errors(result), list(map(planted.is_flagged, result.facts))
        wrong = {index for error in errors for index in error}
        scores += [1.0 if fact.uncertainty is None else fact.uncertainty for fact in result.facts]
        is_wrong += [index in wrong for index in range(len(flags))]
        found += [any(flags[index] for index in error) for error in errors]
        alarms += [flag for index, flag in enumerate(flags) if index not in wrong]
    share = np.mean([result.sample_counts.drawn for result in results]) / MOST
    return (
        f"{share:.1%} of the samples, AUROC {auroc(scores, is_wrong):.3f}, "
        f"errors flagged {np.mean(found):.1%}, other facts flagged {np.mean(alarms):.1%}"
    )


def score_all(scorer: Scorer, requests: Sequence[dict]) -> list[Result]:
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(scorer.score, requests))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--cache", type=Path, default=Path("gauss-uq-cache.sqlite"))
    args = parser.parse_args()
    sets = {"Chat": list(chat(args.split)), "WikiBio": list(wikibio(args.data, args.split))}
    with DiskCache(args.cache) as cache, Scorer(cache=cache) as scorer:
        for name, rows in sets.items():
            for title, adaptive in (("fixed", False), ("adaptive", True)):
                requests = [row.request | {"options": {"adaptive": adaptive}} for row in rows]
                found = figures(rows, score_all(scorer, requests))
                print(f"{name}, {len(rows)} answers, {title}: {found}", flush=True)


if __name__ == "__main__":
    main()
