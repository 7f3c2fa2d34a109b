"""How much faster a large job aligns on two cores than on one.

    python benchmarks/alignment_cores.py

Cores that share a cache, a clock or a host don't double anything. So it also times separate
processes that share no lock and already hold their part of the job, to show what the machine gives.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

from gauss_uq.method.graphs import build_graph
from gauss_uq.method.scores import Weights, compare


@cache
def job(facts: int, count: int) -> tuple:
    threadpool_limits(1)
    # Answers to one query share a subject and a few topics, so their embeddings cluster.
    rng = np.random.default_rng(0)
    subject, topics = rng.normal(size=384), rng.normal(size=(30, 384))
    anchor, *references = (
        build_graph(subject + rng.choice(topics, facts) + rng.normal(size=(facts, 384)))
        for _ in range(count + 1)
    )
    return anchor, references, rng.dirichlet([0.4] * 3, size=(facts, count))[..., :2]


def align(facts: int, count: int, share: slice = slice(None), workers: int = 1) -> None:
    anchor, references, verdicts = job(facts, count)
    compare(anchor, references[share], verdicts[:, share], Weights(0.5, 0.35, 0.1), workers=workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--references", type=int, default=20)
    parser.add_argument("--facts", type=int, default=150)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=41)
    arguments = parser.parse_args()
    work, workers = partial(align, arguments.facts, arguments.references), arguments.workers
    shares = [slice(first, None, workers) for first in range(workers)]

    with ProcessPoolExecutor(workers) as processes:
        ways = (work, partial(work, workers=workers), lambda: list(processes.map(work, shares)))
        seconds = np.empty((1 + arguments.rounds, len(ways)))
        for times in seconds:
            for index, way in enumerate(ways):
                started = time.perf_counter()
                way()
                times[index] = time.perf_counter() - started
    alone, spread, apart = np.median(seconds[1:], axis=0)  # the first round warms up
    print(f"1 thread: {alone:.2f} s; {workers} threads: {spread:.2f} s")
    print(f"speed-up: {alone / spread:.2f}x (median of {arguments.rounds} rounds)")
    print(f"separate processes: {alone / apart:.2f}x")


if __name__ == "__main__":
    main()
