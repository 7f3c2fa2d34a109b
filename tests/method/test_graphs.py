import numpy as np
import pytest
from hypothesis import given
from scipy.linalg import expm
from scipy.sparse.csgraph import laplacian

from gauss_uq.method.graphs import affinity, build_graph
from support.graphs import random_graph, seeds, sizes


def test_cosine_structure():
    graph = build_graph([[1, 0], [3, 4], [-2, 0]])
    assert graph.structure == pytest.approx(np.array([[0, 0.4, 2], [0.4, 0, 1.6], [2, 1.6, 0]]))


def test_an_answer_with_no_claim_is_one_node_at_cosine_zero():
    graph = build_graph([[0, 0]])
    assert graph.structure.tolist() == [[0]]
    assert graph.vectors.tolist() == [[0, 0]]


def test_causal_structure_is_directed():
    graph = build_graph([[1, 0], [3, 4]], "causal", [(0, 1)])
    assert graph.structure == pytest.approx(np.array([[1, 0.4], [1.4, 1]]))


def test_heat_kernel_of_a_pair_and_an_isolated_node():
    # A pair's normalised Laplacian has eigenvalues 0 and 2, whatever its cosine.
    stays, leaves = (1 + np.exp(-1.98)) / 2, (1 - np.exp(-1.98)) / 2
    graph = build_graph([[1, 0], [3, 4], [-1, 0]], "heat")
    assert graph.structure == pytest.approx(
        np.array([[stays, leaves, 0], [leaves, stays, 0], [0, 0, 1]])
    )


@given(seeds, sizes)
def test_heat_kernel_agrees_with_scipy(seed, size):
    graph = random_graph(np.random.default_rng(seed), size, "heat")
    expected = expm(-0.99 * laplacian(affinity(graph.vectors), normed=True))
    assert graph.structure == pytest.approx(expected, abs=1e-9)
