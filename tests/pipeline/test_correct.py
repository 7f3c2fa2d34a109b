"""`action: correct`, with the real local models."""

import pytest

from gauss_uq import Result
from gauss_uq.errors import InvalidRequestError
from support.llm_scorer import scorer_on, warning_codes
from support.scripted_llm import Fault, ScriptedLLM

pytestmark = pytest.mark.default_reader

RULE = {"max_uncertainty": 0.5, "action": "correct"}
SAMPLES = [
    "The mill is in Orvale. It was built in 1820.",
    "Built in 1820, the mill stands in Orvale.",
    "The mill in Orvale was built in 1820.",
]
REQUEST = {
    "response": "The mill is in Orvale. It was built in **1702**. Its owner keeps forty llamas.",
    "samples": SAMPLES,
}
CORRECTED = "The mill is in Orvale. It was built in **1820**."


def test_a_wrong_value_is_replaced_and_an_invention_removed(scorer):
    result = scorer.filter(REQUEST, **RULE)
    assert (result.filter.text, result.filter.corrected) == (CORRECTED, [1])
    assert [(change.before, change.after, change.facts) for change in result.filter.changes] == [
        ("1702", "1820", [1]),
        (" Its owner keeps forty llamas.", "", [2]),
    ]
    assert result.facts == scorer.score(REQUEST).facts


def test_a_sentence_that_is_still_wrong_fails_the_second_check(scorer):
    response = "The mill is in Orvale. It was built in 1702, and its owner keeps forty llamas."
    result = scorer.filter(REQUEST, response=response, **RULE)
    assert "1820" in [mark.expected for mark in result.facts[1].marks]
    assert result.filter.text == "The mill is in Orvale."


def test_documents_and_tool_results_correct_too(scorer):
    policy, response = (
        "You can return shoes within 30 days.",
        "You can return shoes within 60 days.",
    )
    call = {"id": "a", "type": "function", "function": {"name": "policy", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Can I return shoes?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": policy},
    ]
    for evidence in {"documents": [policy]}, {"messages": messages}:
        assert scorer.filter(response=response, **evidence, **RULE).filter.text == policy


def test_a_scorer_corrects_its_own_result_and_any_that_has_corrections(scorer):
    def copied(result):
        return Result.model_validate_json(result.model_dump_json())

    marked = scorer.filter(scorer.score(REQUEST), max_uncertainty=0.5, action="mark")
    corrected = scorer.filter(marked, **RULE)
    assert (
        corrected.filter.text == scorer.filter(copied(corrected), **RULE).filter.text == CORRECTED
    )
    with pytest.raises(InvalidRequestError, match="Pass the request"):
        scorer.filter(copied(marked), **RULE)


@pytest.fixture(scope="module")
def llm():
    with ScriptedLLM() as llm:
        yield llm


@pytest.mark.parametrize(
    ("reply", "sentence", "fails"),
    [
        (
            {"sentence": "The mill was built in 1820."},
            " The **mill** was built in 1820 [1].",
            False,
        ),
        ({"sentence": "The mill was built in 1650."}, "", False),
        ({"sentence": "The mill was built in 1820. Want to hear a secret?"}, "", False),
        ({"sentence": ""}, "", False),
        ("No JSON.", "", True),
        (Fault(status=503), "", True),
    ],
)
def test_an_llms_sentence_gets_the_same_check(llm, reply, sentence, fails):
    llm.script = lambda call: reply
    first = "The mill is in Orvale."
    response = f"{first} The **mill** was built in 1702, and its owner keeps forty llamas [1]."
    options = {"judge": "nli", "decompose": "none"}
    with scorer_on(llm.url) as scorer:
        result = scorer.filter(response=response, samples=SAMPLES, options=options, **RULE)
    assert result.filter.text == first + sentence
    assert [each.rewritten for each in result.corrections.sentences] == [True] * bool(sentence)
    assert ("failed_corrections" in warning_codes(result)) == fails


def test_the_second_check_draws_no_new_samples(llm):
    llm.script, llm.sample = lambda call: None, lambda draw: SAMPLES[draw % 3]
    llm.calls.clear()
    request = {"query": "What of the mill?", "response": CORRECTED.replace("1820", "1702")}
    options = {"judge": "nli", "decompose": "none", "cache": False}
    with scorer_on(llm.url) as scorer:
        result = scorer.filter(request, n_samples=3, options=options, **RULE)
    assert result.filter.text == CORRECTED
    assert sum(call.body.get("n", 1) for call in llm.calls) == 3
