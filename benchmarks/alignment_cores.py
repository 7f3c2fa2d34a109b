"""How much faster a large job aligns on two cores than on one.

python benchmarks/alignment_cores.py
"""

import argparse
import time

import numpy as np
from threadpoolctl import threadpool_limits

from gauss_uq.method.graphs import build_graph
from gauss_uq.method.scores import Weights, compare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--references", type=int, default=20)
    parser.add_argument("--facts", type=int, default=150)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()

    # Answers to one query share a subject and a few topics, so their embeddings cluster.
    rng = np.random.default_rng(0)
    subject, topics = rng.normal(size=384), rng.normal(size=(30, 384))
    anchor, *references = (
        build_graph(
            subject + rng.choice(topics, arguments.facts) + rng.normal(size=(arguments.facts, 384))
        )
        for _ in range(arguments.references + 1)
    )
    verdicts = rng.dirichlet([0.4] * 3, size=(arguments.facts, arguments.references))[..., :2]

    seconds: dict[int, list[float]] = {1: [], arguments.workers: []}
    with threadpool_limits(1):
        for _ in range(arguments.rounds):
            for workers, times in seconds.items():
                started = time.perf_counter()
                compare(anchor, references, verdicts, Weights(0.5, 0.35, 0.1), workers=workers)
                times.append(time.perf_counter() - started)
    alone, spread = (float(np.median(times)) for times in seconds.values())
    print(f"1 thread: {alone:.2f} s; {arguments.workers} threads: {spread:.2f} s")
    print(f"speed-up: {alone / spread:.2f}x (median of {arguments.rounds} rounds)")


if __name__ == "__main__":
    main()
