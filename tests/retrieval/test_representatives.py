import random

import numpy as np
import pytest

from gauss_uq.retrieval.representatives import choose_representatives
from support.matching import matches_of

FACT = "Regular exercise lowers blood pressure in adults."
AGREEING = [
    f"{opening} exercise lowers blood pressure in {who}."
    for opening in ("Regular", "Daily", "Doctors say that regular")
    for who in ("adults", "most adults", "healthy adults")
]
RIVALS = [
    "Regular exercise raises blood pressure in adults.",
    "Regular exercise does not lower blood pressure in adults.",
]


def test_samples_that_agree_are_read_once_and_each_gets_weights():
    matches = matches_of(FACT, *AGREEING, "Bananas are yellow.")
    chosen = choose_representatives(matches)
    assert len(chosen.pairs) == 4 < sum(match.pair is not None for match in matches)
    assert chosen.weights.sum(axis=1) == pytest.approx([float(bool(m.pair)) for m in matches])
    for match, weights in zip(matches, chosen.weights, strict=True):
        if match.pair in chosen.pairs:
            assert weights[chosen.pairs.index(match.pair)] == 1


@pytest.mark.parametrize("rival", RIVALS)
def test_a_lone_rival_is_read(rival):
    matches = matches_of(FACT, *AGREEING, rival)
    assert matches[-1].pair in choose_representatives(matches).pairs


def test_the_order_of_the_samples_decides_nothing():
    matches = matches_of(FACT, *AGREEING, *RIVALS)
    expected = choose_representatives(matches)
    for seed in range(10):
        order = random.Random(seed).sample(range(len(matches)), len(matches))
        found = choose_representatives([matches[index] for index in order])
        assert found.pairs == expected.pairs
        assert np.array_equal(found.weights, expected.weights[order])


@pytest.mark.default_reader
def test_every_sample_gets_its_own_verdict_from_few_readings(scorer):
    result = scorer.score(response=FACT, samples=AGREEING + RIVALS, options={"cache": False})
    [fact] = result.facts
    assert (fact.supported, fact.contradicted, fact.unjudged) == (9, 2, 0)
    assert result.usage.judge_pairs <= 5


@pytest.mark.default_reader
def test_a_majority_against_is_heard_over_the_closest_samples(scorer):
    against = [sample.replace("lowers", "raises") for sample in AGREEING]
    [fact] = scorer.score(response=FACT, samples=[AGREEING[1], *against]).facts
    assert (fact.verdict, fact.supported, fact.contradicted) == ("contradicted", 1, 9)
