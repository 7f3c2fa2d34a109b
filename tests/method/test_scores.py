import numpy as np
import pytest
from hypothesis import given

from gauss_uq.method.graphs import build_graph
from gauss_uq.method.scores import Weights, compare, luq, paper_cost
from gauss_uq.method.verdicts import binary_support, graded_support, usable_references
from support.graphs import kinds, random_graph, random_verdicts, seeds, sizes, unit_interval

DEFAULTS = Weights(alpha=0.5, smoothing=0.35, similarity=0.1)
SUPPORTED, CONTRADICTED, UNMENTIONED, MISSING = [1, 0], [0, 1], [0, 0], [np.nan, np.nan]


def verdicts(*rows):
    return np.array(rows, dtype=float)


def test_two_related_facts_of_which_one_is_contradicted():
    graph = build_graph([[1, 0], [0.6, 0.8]])
    found = compare(graph, [graph], verdicts([SUPPORTED], [CONTRADICTED]), DEFAULTS)
    # π = I/2. M⁺ has the diagonal (0, 0.9), and each fact's only neighbour is the other.
    assert found.own_uncertainty == pytest.approx([0, 0.9], abs=1e-5)
    assert found.scores["gauss_plus"].facts == pytest.approx([0.35 * 0.9, 0.65 * 0.9], abs=1e-5)
    assert found.scores["gauss_plus"].answer == pytest.approx(0.45, abs=1e-5)
    # M = [[0, 0], [1, 1]], so D = ½·½, and the second fact scores (1 + ½)/2.
    assert found.scores["gauss"].facts == pytest.approx([0, 0.75])
    assert found.scores["gauss"].answer == pytest.approx(0.25)
    assert found.scores["gen_binary"].facts.tolist() == [0, 1]
    assert found.scores["gen_binary"].answer == 0.5


def test_an_unrelated_fact_keeps_its_own_score():
    graph = build_graph(np.eye(2))
    found = compare(graph, [graph], verdicts([SUPPORTED], [CONTRADICTED]), DEFAULTS)
    assert found.scores["gauss_plus"].facts == pytest.approx([0, 0.9], abs=1e-5)


def test_one_fact_against_a_refusal():
    found = compare(
        build_graph([[1, 0]]), [build_graph([[0, 0]])], verdicts([UNMENTIONED]), DEFAULTS
    )
    assert found.scores["gauss_plus"].answer == pytest.approx(0.9 * 0.75 + 0.1)
    assert found.scores["gauss"].answer == 0.5
    assert found.scores["gen_binary"].answer == 1


def test_the_papers_cost_turns_at_its_threshold():
    cost = paper_cost(np.array([1.0, 0.0]), np.array([[0.4, 0.41, -1], [1, 1, 1]]))
    assert cost.tolist() == [[1, 0, 1], [1, 1, 1]]


def test_a_gap_takes_the_lower_of_not_mentioned_and_the_facts_mean():
    judged = verdicts(
        [SUPPORTED, SUPPORTED, MISSING], [CONTRADICTED, UNMENTIONED, MISSING], [MISSING] * 3
    )
    assert graded_support(judged)[:, 2] == pytest.approx([0.25, 0.125, 0], abs=1e-5)
    assert binary_support(judged)[:, 2].tolist() == [0, 0, 0]


def test_a_reference_needs_half_of_its_verdicts():
    judged = verdicts([SUPPORTED, MISSING, MISSING], [SUPPORTED, SUPPORTED, MISSING])
    assert usable_references(judged).tolist() == [True, True, False]


def test_luq_averages_within_each_anchor_first():
    first = verdicts([SUPPORTED], [UNMENTIONED], [UNMENTIONED], [SUPPORTED])
    assert luq([first, verdicts([CONTRADICTED])]) == pytest.approx((0.25 + 1) / 2, abs=1e-5)


def random_case(seed, n, references, kind):
    rng = np.random.default_rng(seed)
    graphs = [random_graph(rng, int(rng.integers(1, 8)), kind) for _ in range(references)]
    return random_graph(rng, n, kind), graphs, random_verdicts(rng, n, references, missing=0.15)


@given(seeds, sizes, sizes, kinds, unit_interval, unit_interval, unit_interval)
def test_scores_stay_in_range(seed, n, references, kind, alpha, smoothing, similarity):
    found = compare(*random_case(seed, n, references, kind), Weights(alpha, smoothing, similarity))
    for score in found.scores.values():
        assert ((score.facts >= 0) & (score.facts <= 1)).all()
        assert 0 <= score.answer <= score.ceiling + 1e-12
    assert found.scores["gauss_plus"].answer == pytest.approx(
        found.scores["gauss_plus"].facts.mean()
    )


@given(seeds, sizes, sizes, kinds)
def test_reordering_references_changes_nothing(seed, n, references, kind):
    anchor, graphs, judged = random_case(seed, n, references, kind)
    order = np.random.default_rng(seed).permutation(references)
    before = compare(anchor, graphs, judged, DEFAULTS)
    after = compare(anchor, [graphs[r] for r in order], judged[:, order], DEFAULTS)
    for name, score in before.scores.items():
        assert after.scores[name].facts.tolist() == score.facts.tolist()
        assert after.scores[name].answer == score.answer


@given(seeds, sizes, sizes)
def test_without_its_two_weights_gauss_plus_is_plain_support(seed, n, references):
    anchor, graphs, judged = random_case(seed, n, references, "cosine")
    found = compare(anchor, graphs, judged, Weights(0.5, 0, 0))
    assert found.scores["gauss_plus"].facts == pytest.approx(
        1 - graded_support(judged).mean(axis=1)
    )


@given(seeds, sizes, sizes)
def test_facts_that_tie_on_paper_tie_exactly(seed, n, references):
    anchor, graphs, _ = random_case(seed, n, references, "cosine")
    found = compare(anchor, graphs, np.full((n, references, 2), [0.3, 0.1]), Weights(0.5, 0, 0))
    assert [len(set(score.facts)) for score in found.scores.values()] == [1, 1, 1]


def test_threads_give_the_same_scores_and_can_be_stopped():
    rng = np.random.default_rng(0)
    case = (
        random_graph(rng, 55),
        [random_graph(rng, 55) for _ in range(3)],
        random_verdicts(rng, 55, 3),
    )
    alone, spread = compare(*case, DEFAULTS), compare(*case, DEFAULTS, workers=2)
    assert (
        spread.scores["gauss"].by_reference.tolist() == alone.scores["gauss"].by_reference.tolist()
    )
    assert spread.own_uncertainty.tolist() == alone.own_uncertainty.tolist()

    def stop():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        compare(*case, DEFAULTS, workers=2, on_aligned=stop)
