"""Random graphs and verdicts for the property tests of the mathematics."""

import numpy as np
from hypothesis import strategies as st

from gauss_uq.method.graphs import build_graph

seeds = st.integers(0, 2**32 - 1)
sizes = st.integers(1, 7)
unit_interval = st.sampled_from([0.0, 0.1, 0.35, 0.5, 0.9, 1.0])
kinds = st.sampled_from(["cosine", "heat", "causal"])


def random_graph(rng, size, kind="cosine"):
    edges = [(i, k) for i in range(size) for k in range(size) if i != k and rng.random() < 0.3]
    return build_graph(rng.normal(size=(size, 5)) + 0.4, kind, edges)


def random_verdicts(rng, facts, references, missing=0.0):
    verdicts = rng.dirichlet([0.4] * 3, size=(facts, references))[..., :2]
    verdicts[rng.random((facts, references)) < missing] = np.nan
    return verdicts
