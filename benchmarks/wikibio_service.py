"""Accuracy, speed and memory of the running service on labelled answers.

    python benchmarks/wikibio_service.py answers.jsonl --samples 10 20 --verdicts verdicts.jsonl

It starts `gauss-uq serve` with empty caches and default settings, and sends every row through
`POST /score`, once for each sample count. A later count reuses the verdicts of an earlier one, so
only the first has a speed. The last pass, with `--verdicts`, sends those as `support`.
"""

import argparse
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from private_service import private_service
from rich.progress import track

from gauss_uq import Client, Result
from gauss_uq.evaluation import metrics
from gauss_uq.files import Row, read_rows
from gauss_uq.schema.fields import METHODS

CLIENTS = 4


def watch_memory(readings: list[int]) -> None:
    """Each second, the summed resident memory of `serve` and all of its children."""
    while True:
        with suppress(psutil.Error):
            family = psutil.Process().children(recursive=True)
            readings.append(sum(member.memory_info().rss for member in family))
        time.sleep(1)


def score_all(client: Client, requests: list[dict]) -> list[Result]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(track(pool.map(client.score, requests), total=len(requests), transient=True))


def accuracy(method: str, scored: list[tuple[Row, Result]]) -> dict[str, float]:
    by_answer = [np.array([fact.scores[method] for fact in result.facts]) for _, result in scored]
    false_by_answer = [~np.array(row.labels) for row, _ in scored]
    facts, is_false = np.concatenate(by_answer), np.concatenate(false_by_answer)
    answers = [result.scores[method] for _, result in scored]
    return {
        "AUROC": metrics.auroc(facts, is_false),
        "within": metrics.within_answer_auroc(by_answer, false_by_answer),
        "PR false": metrics.auc_pr(facts, is_false),
        "PR true": metrics.auc_pr(-facts, ~is_false),
        "SC true": metrics.spearman(answers, [np.mean(row.labels) for row, _ in scored]),
        "SC grade": metrics.spearman(answers, [np.mean(row.grades) for row, _ in scored]),
    }


def report(title: str, rows: list[Row], results: list[Result]) -> None:
    unscored = [row.id for row, r in zip(rows, results, strict=True) if r.status != "scored"]
    if unscored:
        sys.exit(f"These rows weren't scored: {unscored}")
    print(f"\n{title} ({results[0].models.backend})")
    for split in ("all", "report"):
        scored = [
            pair for pair in zip(rows, results, strict=True) if split in ("all", pair[0].split)
        ]
        for method in METHODS:
            figures = "  ".join(f"{k} {v:.4f}" for k, v in accuracy(method, scored).items())
            print(f"  {split:6} {len(scored):3} rows  {method:10}  {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--samples", type=int, nargs="+", default=[10])
    parser.add_argument("--verdicts", type=Path, help="JSON Lines with `id` and `support`")
    arguments = parser.parse_args()
    rows = list(read_rows(arguments.answers))

    memory: list[int] = []
    threading.Thread(target=watch_memory, args=(memory,), daemon=True).start()
    with private_service() as service, Client(service.url) as client:
        for count in arguments.samples:
            started = time.perf_counter()
            results = score_all(client, [row.first_samples(count).request for row in rows])
            minutes = (time.perf_counter() - started) / 60
            report(f"{count} samples, local judge", rows, results)
            if count == arguments.samples[0]:
                print(f"  {len(rows) / minutes:.1f} answers a minute, {CLIENTS} clients")
        if arguments.verdicts:
            lines = map(json.loads, arguments.verdicts.read_text().splitlines())
            support = {line["id"]: line["support"] for line in lines}
            requests = [row.request | {"support": support[row.id]} for row in rows]
            report("All samples, recorded verdicts", rows, score_all(client, requests))
        print(f"\nPeak resident memory of all processes: {max(memory) / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
