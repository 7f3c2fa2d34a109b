"""`options.adaptive`, with the real local models."""

import pytest

from gauss_uq.errors import InvalidRequestError, JobCanceledError, TokenBudgetError
from gauss_uq.pipeline.gather import gather
from gauss_uq.run import Run
from gauss_uq.schema import ScoreRequest
from support.llm_scorer import scorer_on, warning_codes
from support.scripted_llm import Fault, ScriptedLLM

pytestmark = pytest.mark.default_reader

OPTIONS = {"adaptive": True, "judge": "nli", "decompose": "none"}
REQUEST = {"query": "Who was Ada Verne?", "sampling": {"seed": 0}, "options": OPTIONS}
PLAIN, DOUBTFUL = "Ada Verne was born in 1850. She taught at the Sorbonne.", "The ferry costs $9."


def split_opinion(draw):
    return ["The ferry costs $9.", "The ferry costs $4.", "It is a short trip."][draw % 3]


@pytest.fixture
def llm():
    with ScriptedLLM() as server:
        yield server


def drawn(llm):
    return [call.body.get("n", 1) for call in llm.calls_of("sample")]


def test_plain_verdicts_stop_after_one_round(llm):
    with scorer_on(llm.url) as scorer:
        result = scorer.score(REQUEST, response=PLAIN)
        fixed = scorer.score(REQUEST, response=PLAIN, options=OPTIONS | {"adaptive": False})
    counts = result.sample_counts
    assert (counts.requested, counts.drawn, counts.used, counts.dropped) == (10, 3, 3, {})
    assert [f.verdict for f in result.facts] == [f.verdict for f in fixed.facts]
    assert (result.options.adaptive, result.warnings) == (True, [])
    assert (drawn(llm), fixed.sample_counts.drawn) == ([3, 7], 10)  # the first three were cached


@pytest.mark.parametrize("judge", ["nli", "llm_batch"])
def test_split_verdicts_draw_on_and_pay_once_even_with_no_cache(llm, judge):
    llm.sample = split_opinion
    request = REQUEST | {"options": OPTIONS | {"cache": False, "judge": judge}}
    with scorer_on(llm.url) as scorer:
        result = scorer.score(request, response=DOUBTFUL)
        bound = scorer.estimate(request, response=DOUBTFUL)
    assert sum(drawn(llm)) == result.sample_counts.drawn > 3
    assert drawn(llm) == [3, 2, 2, 3][: len(drawn(llm))]
    assert result.usage.llm_calls <= bound.llm_calls
    assert result.usage.judge_pairs <= bound.judge_pairs


def test_supplied_samples_give_the_result_of_those_that_were_read(scorer):
    samples = [f"Ada Verne, born in {1901 + i}, taught at the Sorbonne." for i in range(10)]
    result = scorer.score(response=PLAIN, samples=samples, options=OPTIONS)
    fixed = scorer.score(response=PLAIN, samples=samples[:3])
    assert (result.sample_counts.drawn, result.facts) == (3, fixed.facts)
    assert result.interval[0] <= fixed.interval[0] < fixed.interval[1] < result.interval[1]


def test_samples_that_fail_are_not_counted_as_agreement(llm):
    llm.sample = lambda draw: "" if draw in (1, 2) else "Ada Verne taught at the Sorbonne, then."
    with scorer_on(llm.url) as scorer:
        result = scorer.score(REQUEST, response="Ada Verne taught at the Sorbonne.")
    assert (result.sample_counts.drawn, result.sample_counts.dropped) == (5, {"failed": 2})
    assert "2 of 5 samples failed" in result.warnings[0].message


def test_a_server_that_fails_in_a_later_round_is_reported(llm):
    llm.sample = split_opinion
    llm.script = lambda call: Fault(status=500) if call.body.get("seed") else None
    with scorer_on(llm.url) as scorer:
        result = scorer.score(REQUEST, response=DOUBTFUL)
    assert (result.sample_counts.used, "failed_samples" in warning_codes(result)) == (3, True)


def test_a_canceled_run_draws_no_further_round(llm):
    llm.sample = split_opinion
    request = ScoreRequest(**REQUEST, response=DOUBTFUL)
    with scorer_on(llm.url) as scorer:
        run = Run(is_canceled=lambda: run.usage.embedded_texts > 0)
        with pytest.raises(JobCanceledError):
            gather(request, scorer.models, run)
    assert drawn(llm) == [3]


def test_the_budget_covers_all_rounds_together(llm):
    llm.sample = lambda draw: split_opinion(draw) + " " * 400
    request = REQUEST | {"response": DOUBTFUL, "sampling": {"seed": 0, "max_tokens": 120}}
    run = Run(max_llm_tokens=500)
    with scorer_on(llm.url) as scorer, pytest.raises(TokenBudgetError):
        gather(ScoreRequest(**request), scorer.models, run)
    assert sum(drawn(llm)) >= 3
    assert run.usage.prompt_tokens + run.usage.completion_tokens <= 500


def test_a_fact_that_the_documents_decide_needs_no_more_samples(llm):
    llm.sample = split_opinion
    with scorer_on(llm.url) as scorer:
        result = scorer.score(REQUEST, response=DOUBTFUL, n_samples=10, documents=[DOUBTFUL])
    assert (result.sample_counts.drawn, result.facts[0].decided_by) == (3, "documents")


@pytest.mark.parametrize("other", [{"scoring_version": 1}, {"method": "gauss"}])
def test_scores_that_the_rule_was_not_fitted_for_are_refused(scorer, other):
    with pytest.raises(InvalidRequestError, match=r"options\.adaptive"):
        scorer.score(response=PLAIN, samples=[PLAIN], options=OPTIONS | other)
