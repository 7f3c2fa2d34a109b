"""Structures, anchors, LUQ and convergence, on the real default models."""

import numpy as np
import pytest

from gauss_uq.pipeline.assess import assess
from gauss_uq.pipeline.gather import gather
from gauss_uq.run import Run
from gauss_uq.schema import ScoreRequest

ODD = "Saturn has no rings. Saturn is a small rocky planet."
TYPICAL = "Saturn has rings. Saturn is a gas giant."
LONG = "Saturn has rings. Saturn is a gas giant. Titan orbits Saturn. Saturn is very cold."
LONGER = LONG + " Cassini visited Saturn."
SAMPLES = [ODD, TYPICAL, LONG, LONGER, "Saturn is a gas giant. Saturn has rings. Saturn is cold."]


def score_anchor(scorer, anchor, samples=SAMPLES):
    return scorer.score(samples=samples, options={"anchor": anchor})


def as_response(scorer, position):
    return scorer.score(
        response=SAMPLES[position], samples=SAMPLES[:position] + SAMPLES[position + 1 :]
    )


def test_the_first_sample_that_is_not_empty_is_the_default_anchor(scorer):
    result = scorer.score(samples=["", *SAMPLES])
    assert (result.response, result.anchors.chosen) == (ODD, 1)
    assert result.scores == as_response(scorer, 0).scores
    assert (result.sample_counts.requested, result.sample_counts.used) == (5, 4)
    assert min(quote.sample for fact in result.facts for quote in fact.evidence) >= 2


def test_the_median_anchor_has_the_middle_number_of_facts(scorer):
    result = score_anchor(scorer, "median")
    assert (result.anchors.chosen, len(result.facts)) == (4, 3)


def test_the_medoid_is_closest_to_the_others(scorer):
    distances = [as_response(scorer, i).scores["gauss"] for i in range(len(SAMPLES))]
    result = score_anchor(scorer, "medoid")
    assert result.anchors.chosen == np.argmin(distances) != 0
    assert result.scores["gauss"] == min(distances)


def test_all_anchors_report_the_first_with_the_spread(scorer):
    each = [as_response(scorer, i).uncertainty for i in range(len(SAMPLES))]
    result = score_anchor(scorer, "all", [*SAMPLES, ""])
    assert (result.response, result.uncertainty) == (ODD, each[0])
    assert result.anchors.uncertainties == [*each, None]
    assert result.anchors.mean == pytest.approx(np.mean(each))
    assert result.anchors.coefficient_of_variation == pytest.approx(np.std(each) / np.mean(each))


def test_luq_is_the_mean_over_every_answer_as_the_anchor(scorer):
    def one_anchor(response, samples):
        support = scorer.score(response=response, samples=samples, include=["support"]).details
        cells = [cell for row in support.support for cell in row]
        return 1 - np.mean(
            [(c.supported + 1e-6) / (c.supported + c.contradicted + 2e-6) for c in cells]
        )

    texts = SAMPLES[:3]
    expected = np.mean([one_anchor(text, [t for t in texts if t != text]) for text in texts])
    options = {"baselines": ["luq"]}
    with_response = scorer.score(response=texts[0], samples=[*texts[1:], ""], options=options)
    assert with_response.scores["luq"] == pytest.approx(expected)
    assert scorer.score(samples=texts, options=options).scores["luq"] == pytest.approx(expected)
    assert with_response.usage.judge_pairs == 0


def test_reversed_causal_edges_raise_the_papers_score(scorer):
    facts = ["Rain fell for a week.", "The river burst its banks.", "The town was evacuated."]

    def score(edges):
        return scorer.score(
            response=" ".join(facts),
            facts=facts,
            causal_edges=[[0, 1], [1, 2]],
            samples=[{"text": " ".join(facts), "facts": facts, "causal_edges": edges}],
            support=[[1]] * 3,
            options={"structure": "causal", "method": "gauss"},
        ).uncertainty

    assert score([[0, 1], [1, 2]]) == pytest.approx(0, abs=1e-9)
    assert score([[1, 0], [2, 1]]) > 0.05


def test_one_gathering_serves_other_options(scorer):
    request = {"response": TYPICAL, "samples": SAMPLES[2:]}
    changes = {"structure": "heat", "alpha": 0.8, "method": "gauss", "convergence": True}
    evidence = gather(ScoreRequest(**request), scorer.models, Run())
    swept = assess(evidence, evidence.options.model_copy(update=changes))
    direct = scorer.score(request, options=changes)
    assert (swept.scores, swept.fingerprint) == (direct.scores, direct.fingerprint)
    assert swept.scores["gauss"] != assess(evidence).scores["gauss"]
    assert swept.convergence.references == [1, 2, 3]
    assert swept.convergence.uncertainty[-1] == pytest.approx(swept.uncertainty)


def test_one_reference_gives_no_bound_rather_than_a_perfect_one(scorer):
    result = scorer.score(response=TYPICAL, samples=SAMPLES[2:3], options={"convergence": True})
    assert (result.status, result.convergence) == ("scored", None)
