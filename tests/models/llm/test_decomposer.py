from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.models.llm.causes import fact_groups
from gauss_uq.models.llm.decomposer import pieces
from support.scripted_llm import MODEL, Say

SENTENCES = ["Ada was born in 1901, and Ada grew up in Lyon.", "Ada taught chemistry."]
FACTS = [["Ada was born in 1901.", "Ada grew up in Lyon."], ["Ada taught chemistry."]]
LONG = [f"Ship {n} left the port at dawn, and ship {n} came back full." for n in range(100, 220)]


def decompose(llms, run, sentences=SENTENCES, query=None):
    return llms.decomposer().decompose(sentences, query, run)


def codes(run):
    return [warning.code for warning in run.warnings]


def test_facts_are_tied_to_their_sentences_and_cached(llm, llms, run):
    assert decompose(llms, run) == decompose(llms, run) == FACTS
    assert (len(llm.calls), codes(run)) == (1, [])
    decompose(llms, run, query="Who was Ada?")
    assert llm.calls[1].data("Question") == ["Who was Ada?"]


def test_no_sentences_need_no_call(llm, llms, run):
    assert (decompose(llms, run, []), llm.calls) == ([], [])


def test_other_scripts_reach_the_model_as_they_are(llm, llms, run):
    assert decompose(llms, run, ["東京は日本の首都です"]) == [["東京は日本の首都です."]]
    assert "東京は日本の首都です" in llm.calls[0].prompt


@pytest.mark.parametrize("context", ["large", "stated", "refused"])
def test_a_long_text_goes_in_pieces_with_no_loss(llm, llms, run, context):
    llm.context = None if context == "large" else 1024
    llm.models = [{"id": MODEL, "max_model_len": 1024 if context == "stated" else None}]
    facts = decompose(llms, run, LONG)
    assert [", and ".join(fact.rstrip(".") for fact in pair) + "." for pair in facts] == LONG
    last = next(call for call in llm.calls if LONG[-1] in call.data("Sentence"))
    assert LONG[0] in last.data("Earlier in the answer")[0]
    assert codes(run) == []


UNUSABLE = {
    "refusal": "I'm sorry, but I can't help with that.",
    "refusal as facts": {n: ["I'm sorry, but I can't help with that."] for n in "12"},
    "cut off": Say('{"1": ["Ada was born in 1901."], "2": ["Ada', "length"),
    "null": Say(None),
    "not JSON": "- Ada was born\n- Ada taught",
    "wrong shape": {"1": [1901], "2": {"fact": "x"}},
    "empty": {"1": [], "2": ["..."]},
    "running on": {n: [f"Fact {i} of 1901." for i in range(40)] for n in "12"},
    "only thinking": '<think>{"1": ["Ada was born in 1901."], "2": ["b"]}</think>',
    "too deep": "[" * 5000,
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_an_unusable_reply_is_retried_once_then_falls_back(llm, llms, run, case):
    llm.fail(Say(UNUSABLE[case]) if case == "too deep" else UNUSABLE[case], times=2)
    assert decompose(llms, run) == [[], []]
    assert (len(llm.calls), codes(run)) == (2, ["decomposition_fallback"])
    assert decompose(llms, run) == FACTS  # the failure wasn't cached


def test_a_second_try_that_works_leaves_no_warning(llm, llms, run):
    llm.fail(UNUSABLE["cut off"])
    assert (decompose(llms, run), codes(run), run.usage.llm_retries) == (FACTS, [], 1)
    first, second = (call.body for call in llm.calls)
    assert second["max_tokens"] > first["max_tokens"]


@pytest.mark.parametrize(
    "first",
    [None, ["Ada was born.", "Ada grew up in Lyon."], ["Ada", "1901"], ["艾达生于1901年。"]],
    ids=["skipped", "lost figure", "fragments", "translated"],
)
def test_a_sentence_whose_facts_lose_its_claims_falls_back_alone(llm, llms, run, first):
    llm.script = lambda call: {"1": first, "2": FACTS[1]}
    assert decompose(llms, run) == [[], FACTS[1]]
    assert codes(run) == ["decomposition_fallback"]


def test_a_figure_from_a_heading_or_in_another_format_is_not_lost(llm, llms, run):
    sentences = ["Top 10: The hall seats 1,200.", "Top 10: The hall is red."]
    llm.script = lambda call: {"1": ["The hall seats 1200."], "2": ["The hall is red."]}
    assert all(decompose(llms, run, sentences))


def test_a_figure_may_be_left_out_only_where_the_query_was_put_before_the_answer(llm, llms, run):
    query = "Who won the cup in 1998?"
    llm.script = lambda call: {"1": ["France won the cup."], "2": ["France won the cup."]}
    sentences = [f"{query} France.", "France won the cup in 1998."]
    assert decompose(llms, run, sentences, query) == [["France won the cup."], []]


def test_a_sentence_past_the_context_is_scored_whole(llm, llms, run):
    llm.context = 1024
    assert decompose(llms, run, ["word " * 2000, SENTENCES[1]]) == [[], FACTS[1]]


def test_facts_are_tidied_and_can_be_stored(llm, llms, run):
    llm.script = lambda call: '{"1": [" Ada\\n taught chemistry\\ud800", "Ada taught chemistry?"]}'
    assert decompose(llms, run, SENTENCES[1:]) == [["Ada taught chemistry?"]]


@given(st.lists(st.integers(1, 5000), max_size=80))
def test_pieces_cover_each_sentence_once(sizes):
    found = pieces(["x" * size for size in sizes])
    assert [index for piece in found for index in piece] == list(range(len(sizes)))
    assert all(len(p) == 1 or sum(sizes[i] for i in p) <= 4000 for p in found)


def test_causal_edges_count_from_zero_and_are_cached(llm, llms, run):
    llm.script = lambda call: {"links": [[3, 1], [1, 2], [2, 2], [1, 2]]}
    for _ in range(2):
        assert llms.decomposer().causal_edges(["a", "b", "c"], run) == [(0, 1), (2, 0)]
    assert llms.decomposer().causal_edges(["a"], run) == []
    assert (len(llm.calls), codes(run)) == (1, [])


@pytest.mark.parametrize("reply", ["None.", {"links": [[0, 1]]}, {"links": [[1, 9]]}, Say(None)])
def test_unreadable_causal_edges_warn_and_are_not_cached(llm, llms, run, reply):
    llm.fail(reply, times=2)
    assert llms.decomposer().causal_edges(["a", "b"], run) == []
    assert codes(run) == ["missing_causal_edges"]
    assert llms.decomposer().causal_edges(["a", "b"], run) == [(0, 1)]


@pytest.mark.parametrize("context", [None, 2048])
def test_a_link_between_far_facts_is_found(llm, llms, run, context):
    def link_the_ends(call):
        facts = call.data("Fact")
        return {"links": [[1, len(facts)]] if {LONG[0], LONG[-1]} <= set(facts) else []}

    llm.script, llm.context = link_the_ends, context
    assert llms.decomposer().causal_edges(LONG, run) == [(0, len(LONG) - 1)]


@given(st.integers(0, 40), st.integers(1, 9))
def test_every_two_facts_meet_in_some_call(count, block):
    groups = fact_groups(range(count), block)
    met = {pair for group in groups for pair in combinations(group, 2)}
    assert met == set(combinations(range(count), 2))
