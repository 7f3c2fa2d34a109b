import tracemalloc

import numpy as np
import pytest
from hypothesis import given

from gauss_uq.method.alignment import align, starting_plan
from gauss_uq.method.graphs import Graph, build_graph, cosines
from support.graphs import kinds, random_graph, seeds, sizes, unit_interval


def loss_tensor(anchor, reference):
    gaps = anchor.structure[:, None, :, None] - reference.structure[None, :, None, :]
    return np.abs(gaps) if anchor.kind == "heat" else gaps**2


def four_index_sum(cost, anchor, reference, alpha, plan):
    terms = (1 - alpha) * cost[:, :, None, None] + alpha * loss_tensor(anchor, reference)
    return np.einsum("ijkl,ij,kl->", terms, plan, plan)


def random_problem(seed, n, m, kind):
    rng = np.random.default_rng(seed)
    return rng.random((n, m)), random_graph(rng, n, kind), random_graph(rng, m, kind)


def solve(cost, anchor, reference, alpha=0.5):
    return align(cost, anchor, reference, alpha, starting_plan(anchor, reference))


def test_two_facts_against_one():
    # π = (½, ½). Content: (0.2 + 0.6)/2. Structure: two of four pairs differ by 1.
    aligned = solve(np.array([[0.2], [0.6]]), build_graph(np.eye(2)), build_graph([[1, 0]]))
    assert aligned.plan.tolist() == [[0.5], [0.5]]
    assert aligned.distance == pytest.approx(0.5 * 0.4 + 0.5 * 0.5)


def test_the_cost_can_overrule_the_start():
    for kind in ("cosine", "heat"):
        graph = build_graph([[1, 0], [1, 1]], kind)
        aligned = solve(np.eye(2), graph, graph)
        assert aligned.plan == pytest.approx(np.array([[0, 0.5], [0.5, 0]]))
        assert aligned.distance == pytest.approx(0, abs=1e-12)


@given(seeds, sizes, kinds, unit_interval)
def test_a_text_aligns_with_itself_at_zero_in_any_order(seed, size, kind, alpha):
    rng = np.random.default_rng(seed)
    graph = random_graph(rng, size, kind)
    order = rng.permutation(size)
    shuffled = Graph(graph.vectors[order], graph.structure[np.ix_(order, order)], kind)
    cost = 1 - cosines(graph.vectors, shuffled.vectors)
    assert 0 <= solve(cost, graph, shuffled, alpha).distance < 1e-12


@given(seeds, sizes, sizes, kinds, unit_interval)
def test_the_distance_is_the_four_index_sum_and_no_worse_than_the_start(seed, n, m, kind, alpha):
    problem = random_problem(seed, n, m, kind)
    aligned = solve(*problem, alpha)
    assert aligned.plan.min() >= -1e-15
    assert aligned.plan.sum(axis=1) == pytest.approx(np.full(n, 1 / n))
    assert aligned.plan.sum(axis=0) == pytest.approx(np.full(m, 1 / m))
    assert aligned.distance == pytest.approx(
        four_index_sum(*problem, alpha, aligned.plan), abs=1e-9
    )
    assert aligned.distance <= four_index_sum(*problem, alpha, starting_plan(*problem[1:])) + 1e-12


@given(seeds, sizes, sizes, kinds, unit_interval)
def test_lemma_4_1_bounds_a_perturbation_at_the_coupling(seed, n, m, kind, alpha):
    cost, anchor, reference = random_problem(seed, n, m, kind)
    aligned = solve(cost, anchor, reference, alpha)
    rng = np.random.default_rng(seed + 1)
    moved_cost = cost + rng.uniform(0, 0.1, cost.shape)
    noise = rng.uniform(0, 0.05, (m, m))
    moved = Graph(reference.vectors, reference.structure + noise + noise.T, kind)
    loss_gap = np.abs(loss_tensor(anchor, moved) - loss_tensor(anchor, reference)).max()
    bound = (1 - alpha) * np.abs(moved_cost - cost).max() + alpha * loss_gap + 1e-9

    at_coupling = four_index_sum(moved_cost, anchor, moved, alpha, aligned.plan)
    assert abs(at_coupling - aligned.distance) <= bound
    assert (
        align(moved_cost, anchor, moved, alpha, aligned.plan).distance <= aligned.distance + bound
    )


def test_reversing_causal_edges_raises_the_distance():
    vectors = np.eye(4) + 0.2
    chain = [(0, 1), (1, 2), (2, 3)]
    anchor = build_graph(vectors, "causal", chain)
    reversed_chain = build_graph(vectors, "causal", [(k, i) for i, k in chain])
    cost = 1 - cosines(anchor.vectors, anchor.vectors)
    assert solve(cost, anchor, anchor).distance == pytest.approx(0, abs=1e-12)
    assert solve(cost, anchor, reversed_chain).distance > 0.1


def test_absolute_loss_never_builds_the_four_index_tensor():
    problem = random_problem(0, 70, 71, "heat")
    tracemalloc.start()
    solve(*problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (70 * 71) ** 2 * 8 / 10
