"""Fit the stopping rule of `options.adaptive` on `tune` rows, and add it to `method/fitted.json`.

    python benchmarks/fit_stopping.py DATA

A logistic model learns whether a fact ends on the other side of 0.5 once all 10 samples are in.
It needs no labels. They only show what each tolerance costs, in the table that is printed.
"""

import argparse
import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import adaptive
import numpy as np
from adaptive import MOST, Labelled
from planted_errors import is_flagged
from sklearn.linear_model import LogisticRegression

from gauss_uq import Result, Scorer
from gauss_uq.evaluation.disk_cache import DiskCache
from gauss_uq.method.fitted import WEIGHTS_FILE, fitted_weights
from gauss_uq.method.stopping import crossing_chances, crossing_features, is_settled, round_sizes

TOLERANCES = (0, 0.04, 0.06, 0.08, 0.1, 0.12)
WIKIBIO_ROWS = 60

# One answer's result after each round.
Rounds = Sequence[Result]


def replay(rows: Sequence[Labelled], scorer: Scorer) -> list[Rounds]:
    def first(size: int) -> list[Result]:
        cut = [row.request | {"samples": row.request["samples"][:size]} for row in rows]
        return adaptive.score_all(scorer, [request | {"include": ["support"]} for request in cut])

    return list(zip(*map(first, round_sizes(MOST)), strict=True))


def verdicts_of(result: Result) -> np.ndarray:
    rows = result.details.support
    return np.array([[(v.supported, v.contradicted) for v in row if v] for row in rows])


def fit(answers: Sequence[Rounds]) -> dict[str, float]:
    features, crossed = [], []
    for *early, last in answers:
        final = {(fact.text, fact.span): is_flagged(fact) for fact in last.facts}
        for result in early:
            features.append(crossing_features(verdicts_of(result), MOST))
            crossed += [is_flagged(f) != final.get((f.text, f.span), False) for f in result.facts]
    table = np.vstack([np.column_stack(list(each.values())) for each in features])
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(table, crossed)
    return dict(zip(features[0], model.coef_[0].round(3).tolist(), strict=True))


def stopped(rounds: Rounds, weights: dict[str, float], tolerance: float) -> Result:
    for result in rounds[:-1]:
        if is_settled(crossing_chances(verdicts_of(result), MOST, weights), tolerance):
            return result
    return rounds[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("gauss-uq-cache.sqlite"))
    args = parser.parse_args()
    sets = {"Chat": list(adaptive.chat("tune"))}
    sets["WikiBio"] = list(islice(adaptive.wikibio(args.data, "tune"), WIKIBIO_ROWS))
    with DiskCache(args.cache) as cache, Scorer(cache=cache) as scorer:
        answers = {name: replay(rows, scorer) for name, rows in sets.items()}
    weights = fit([rounds for own in answers.values() for rounds in own])
    for name, rows in sets.items():
        for tolerance in TOLERANCES:
            results = [stopped(rounds, weights, tolerance) for rounds in answers[name]]
            print(f"{name}, tolerance {tolerance}: {adaptive.figures(rows, results)}")
    WEIGHTS_FILE.write_text(json.dumps(fitted_weights() | {"crossing": weights}, indent=2) + "\n")


if __name__ == "__main__":
    main()
