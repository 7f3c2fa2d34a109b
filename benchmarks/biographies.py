"""Fact AUROC of each scoring version on labelled answers, with the default local models.

python benchmarks/biographies.py DATA/wikibio/answers.jsonl --samples 10
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from judge_variants import JOBS_AT_ONCE, accuracy, add_row_arguments, chosen_rows, fact_scores

from gauss_uq import Scorer
from gauss_uq.evaluation.disk_cache import DiskCache


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_row_arguments(parser)
    parser.add_argument("--scoring-version", type=int)
    parser.add_argument("--cache", type=Path, default=Path("gauss-uq-cache.sqlite"))
    arguments = parser.parse_args()
    rows, options = chosen_rows(arguments), {"scoring_version": arguments.scoring_version}
    with (
        DiskCache(arguments.cache) as cache,
        Scorer(cache=cache) as scorer,
        ThreadPoolExecutor(JOBS_AT_ONCE) as pool,
    ):
        results = list(pool.map(lambda row: scorer.score(row.request, options=options), rows))
    scored = [pair for pair in zip(results, rows, strict=True) if pair[0].status == "scored"]
    results, kept = zip(*scored, strict=True)
    print(f"{len(kept)} of {len(rows)} answers scored")
    for method in ("gauss_plus", "gauss", "gen_binary"):
        print(f"{method:11}{accuracy(fact_scores(results, method), kept)}")


if __name__ == "__main__":
    main()
