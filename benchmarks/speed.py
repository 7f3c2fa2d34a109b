"""How the time for one answer depends on the version, the samples, the documents and the cores.

    python benchmarks/speed.py DATA

DATA has the folders `wikibio` and `ragtruth`. The two sides of a ratio each have a new process,
with warm models and cold caches. They take turns on the same answers, one request at a time, so
that a change in the machine's speed falls on both.
"""

import argparse
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import workloads
from stopwatch import stopwatch

from gauss_uq import Scorer
from gauss_uq.cache import MemoryCache

WARM_UP = "The bridge opened on 3 May 1932, and it is 5 km long."


@dataclass(frozen=True)
class Side:
    """With `has_cached_documents`, another answer was checked against them before."""

    requests: list[dict]
    version: int = 2
    cores: int | None = None
    has_cached_documents: bool = False


class Timing(NamedTuple):
    wall: float
    cpu: float
    stages: dict[str, float]


@cache
def _scorer(version: int, cores: int | None) -> Scorer:
    if cores:
        for thread in psutil.Process().threads():
            os.sched_setaffinity(thread.id, sorted(os.sched_getaffinity(0))[:cores])
    scorer = Scorer()
    evidence = {"samples": ["It opened in 1932.", "The bridge is five kilometres long."]}
    scorer.score(response=WARM_UP, **evidence, options={"scoring_version": version})
    if version == 2:
        scorer.score(response=WARM_UP, documents=evidence["samples"])
    return scorer


def _time(side: Side, row: int) -> Timing:
    scorer, request = _scorer(side.version, side.cores), side.requests[row]
    scorer._cache = MemoryCache()
    if side.has_cached_documents:
        scorer.score(request | {"response": WARM_UP})
    with stopwatch() as cost:
        result = scorer.score(request, options={"scoring_version": side.version})
    return Timing(cost["wall"], cost["cpu"], result.timings)


def compare(title: str, first: Side, second: Side, profiled: str = "") -> None:
    """Print the first side's time over the second's."""
    with ExitStack() as stack:
        sides = [
            (stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))), side)
            for side in (first, second)
        ]
        rows = [
            [process.submit(_time, side, row).result() for process, side in sides]
            for row in range(len(first.requests))
        ]
    (wall, cpu), (other_wall, other_cpu) = np.sum([[t[:2] for t in row] for row in rows], axis=0)
    print(
        f"{title}: {wall / other_wall:.2f}× ({wall:.1f} s against {other_wall:.1f} s, "
        f"with {cpu / wall:.2f} and {other_cpu / other_wall:.2f} cores busy)",
        flush=True,
    )
    if profiled:
        _profile(profiled, [row[1] for row in rows])


def _profile(title: str, measured: Sequence[Timing]) -> None:
    seconds = np.array([each.wall for each in measured])
    median, slow = np.percentile(seconds, [50, 95])
    stages = sorted({stage for each in measured for stage in each.stages})
    shares = [
        f"{stage} {sum(each.stages.get(stage, 0) for each in measured) / seconds.sum():.0%}"
        for stage in stages
    ]
    print(f"  {title}: median {median:.2f} s, 95th percentile {slow:.2f} s; {', '.join(shares)}")


def main() -> None:
    measures = ["versions", "samples", "documents", "cores"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--measures", nargs="+", choices=measures, default=measures)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--rows", type=int, default=24)
    args = parser.parse_args()

    def chat(samples: int) -> list[dict]:
        return workloads.chat(args.split, args.rows, samples)

    def wikibio(samples: int) -> list[dict]:
        return workloads.wikibio(args.data, args.split, args.rows, samples)

    usual, tenfold = (workloads.ragtruth(args.data, args.split, args.rows, n) for n in (1, 10))
    print(f"{workloads.machine()}; {args.rows} answers; each ratio is of times")
    if "versions" in args.measures:
        compare("Chat, version 1 against 2", Side(chat(10), 1), Side(chat(10)), "A chat answer")
        compare("WikiBio, version 1 against 2", Side(wikibio(10), 1), Side(wikibio(10)))
    if "samples" in args.measures:
        compare("Chat, 10 samples against 5", Side(chat(10)), Side(chat(5)))
        compare("WikiBio, 20 samples against 5", Side(wikibio(20)), Side(wikibio(5)))
    if "documents" in args.measures:
        compare("Ten times the documents", Side(tenfold), Side(usual), "A RAG answer")
        cached = (Side(each, has_cached_documents=True) for each in (tenfold, usual))
        compare("The same, once they are cached", *cached)
    if "cores" in args.measures:
        compare("Chat, 1 core against 2", Side(chat(10), cores=1), Side(chat(10), cores=2))
        compare("RAG, 1 core against 2", Side(usual, cores=1), Side(usual, cores=2))


if __name__ == "__main__":
    main()
