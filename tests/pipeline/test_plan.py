import pytest

from gauss_uq import ScoreRequest, Settings
from gauss_uq.errors import InvalidRequestError, LimitExceededError, LLMRequiredError
from gauss_uq.pipeline.plan import plan_request, scoring_inputs

PRECOMPUTED = {"response": "A.", "samples": ["B.", "C."]}
WITH_LLM = {"llm_url": "http://127.0.0.1:1"}


def plan(fields, **settings):
    return plan_request(ScoreRequest(**fields), Settings(**settings))


def test_defaults_follow_whether_there_is_an_llm():
    local, served = plan(PRECOMPUTED).options, plan(PRECOMPUTED, **WITH_LLM).options
    assert (local.method, local.judge, local.decompose) == ("gauss_plus", "nli", "none")
    assert (served.judge, served.decompose) == ("llm_batch", "anchor")
    assert plan(PRECOMPUTED, **WITH_LLM, default_judge="nli").options.judge == "nli"


def test_the_paper_preset_can_be_overridden():
    paper = plan({"query": "Q", "options": {"preset": "paper"}}, **WITH_LLM)
    options = paper.options
    assert (options.method, options.decompose, options.judge) == ("gauss", "all", "llm")
    assert (paper.draws, paper.references, options.sampling.max_tokens) == (20, 19, 512)
    changed = {"query": "Q", "n_samples": 4, "options": {"preset": "paper", "judge": "nli"}}
    overridden = plan(changed, **WITH_LLM)
    assert (overridden.options.judge, overridden.references) == ("nli", 4)


@pytest.mark.parametrize("response", ["word" * 1000, "字" * 1000], ids=["English", "Chinese"])
def test_samples_get_room_for_a_long_response(response):
    planned = plan({"query": "Q", "response": response}, **WITH_LLM)
    assert (planned.draws, planned.options.sampling.max_tokens) == (10, 1500)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"query": "Q"}, "samples"),
        (PRECOMPUTED | {"options": {"judge": "llm"}}, "options.judge"),
        (PRECOMPUTED | {"options": {"decompose": "anchor"}}, "options.decompose"),
        (PRECOMPUTED | {"facts": ["A."], "options": {"decompose": "all"}}, "options.decompose"),
        (PRECOMPUTED | {"options": {"structure": "causal"}}, "options.structure"),
        (PRECOMPUTED | {"options": {"baselines": ["dis_rating"]}}, "options.baselines"),
    ],
)
def test_a_request_that_needs_an_llm_names_the_setting(fields, field):
    with pytest.raises(LLMRequiredError, match="GAUSS_UQ_LLM_URL") as raised:
        plan(fields)
    assert raised.value.field == field


def test_the_paper_preset_needs_no_llm_when_all_is_supplied():
    supplied = {
        "response": "A.",
        "facts": ["A."],
        "samples": [{"text": "B.", "facts": ["B."]}],
        "support": [[1]],
    }
    assert plan(supplied | {"options": {"preset": "paper"}}).options.judge == "supplied"


def test_one_sample_alone_has_nothing_to_be_compared_with():
    with pytest.raises(InvalidRequestError, match="at least two"):
        plan({"samples": ["A."]})


@pytest.mark.parametrize(
    ("fields", "setting", "size"),
    [
        (PRECOMPUTED, "max_samples", 2),
        ({"query": "Q", "n_samples": 7}, "max_samples", 7),
        (PRECOMPUTED | {"response": "12345"}, "max_text_chars", 5),
        (PRECOMPUTED | {"samples": [{"text": "", "facts": ["12345"]}]}, "max_text_chars", 5),
        (PRECOMPUTED | {"facts": ["A", "B"]}, "max_response_facts", 2),
        (PRECOMPUTED | {"samples": [{"text": "", "facts": ["A", "B"]}]}, "max_sample_facts", 2),
        (PRECOMPUTED | {"facts": ["A", "B", "C"]}, "max_judge_pairs", 6),
        ({"query": "Q", "options": {"anchor": "medoid"}}, "max_judge_pairs", 110),
        (PRECOMPUTED | {"options": {"baselines": ["luq"]}}, "max_judge_pairs", 8),
    ],
)
def test_each_limit_holds_at_its_exact_size(fields, setting, size):
    plan(fields, **WITH_LLM, **{setting: size})
    with pytest.raises(LimitExceededError, match=f"GAUSS_UQ_{setting.upper()}"):
        plan(fields, **WITH_LLM, **{setting: size - 1})


def test_only_what_decides_a_result_is_a_scoring_input():
    def inputs(**fields):
        return scoring_inputs(ScoreRequest(**PRECOMPUTED, **fields))

    assert inputs() == inputs(metadata={"user": 1}, options={"max_llm_tokens": 5})
    assert inputs() != inputs(options={"alpha": 0.4})
    assert inputs() != inputs(include=["samples"])
