"""Accuracy against documents, at the default line, through `Scorer`.

    python benchmarks/documents.py DATA --sets ragtruth wice summedits expertqa cases

DATA has a folder for each public set, with its `answers.jsonl`.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from document_rows import PUBLIC, WRITTEN, Row, read_rows

from gauss_uq import Result, Scorer
from gauss_uq.evaluation.disk_cache import DiskCache
from gauss_uq.evaluation.span_figures import span_figures
from gauss_uq.models import document_head


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=PUBLIC + WRITTEN, default=PUBLIC)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--rows", type=int, help="a seeded sample of each set")
    parser.add_argument("--cache", type=Path, default=Path("gauss-uq-cache.sqlite"))
    parser.add_argument("--without-states", action="store_true", help="the head for other readers")
    args = parser.parse_args()

    with DiskCache(args.cache) as cache, Scorer(cache=cache) as scorer:
        if args.without_states:
            head = document_head.DocumentHead(document_head.stored_weights("without_states"))
            document_head._heads[scorer.models.reader(2)] = head

        def score(row: Row) -> tuple[Result, list]:
            return scorer.score(row.request), row.wrong

        for name in args.sets:
            rows = read_rows(name, args.split, args.data, args.rows)
            with ThreadPoolExecutor(3) as pool:
                figures = span_figures(list(pool.map(score, rows)))
            rounded = {key: value and round(value, 3) for key, value in figures.items()}
            print(f"{name}, {len(rows)} answers: {json.dumps(rounded)}", flush=True)


if __name__ == "__main__":
    main()
