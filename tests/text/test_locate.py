import pytest

from gauss_uq.text import count_uncovered, locate_facts, parse_answer


def locate(facts, response):
    return locate_facts(facts, response, parse_answer(response))


def places(facts, response):
    return [span and response[slice(*span)] for span in locate(facts, response)]


def test_repeated_sentences_take_their_places_in_order():
    facts = ["It is big.", "It is old.", "It is big."]
    assert locate(facts, " ".join(facts)) == [(0, 10), (11, 21), (22, 32)]


def test_facts_may_come_in_any_order():
    facts = ["It is old.", "It is big."]
    assert places(facts, "It is big. It is old.") == facts


def test_an_atomic_fact_gets_its_whole_sentence_or_item():
    response = "Ada Lee is a poet from Ohio.\n\n- **Born:** 1950 in Akron\n- Won a Pulitzer"
    facts = ["Ada Lee is a poet", "Ada Lee was born in Akron.", "She won a Pulitzer."]
    assert places(facts, response) == [
        "Ada Lee is a poet from Ohio.",
        "**Born:** 1950 in Akron",
        "Won a Pulitzer",
    ]


def test_a_caller_may_split_sentences_differently():
    facts = ["It is big. It is old.", "He met Dr.", "Lee left."]
    assert places(facts, " ".join(facts)) == facts


def test_chinese_facts():
    assert places(["铁塔建成于1889年"], "铁塔位于巴黎。它建成于1889年。") == ["它建成于1889年。"]


@pytest.mark.parametrize(
    "fact",
    ["The Eiffel Tower is blue.", "It was built in 1950.", "Cats purr.", "It is in Lyon.", "", "."],
)
def test_a_fact_that_the_response_lacks_has_no_place(fact):
    response = "<think>It is in Lyon.</think>The Eiffel Tower is in Paris. It was built in 1889."
    assert locate([fact], response) == [None]


def test_factscore_spans(factscore):
    hits = []
    for row in (row for row in factscore if not row["refusal"]):
        spans = locate(row["facts"], row["response"])
        for span, sentence in zip(spans, row["source_sentences"], strict=True):
            start = row["response"].find(sentence)
            hits.append(
                bool(span and start >= 0 and span[0] < start + len(sentence)) and start < span[1]
            )
    assert sum(hits) / len(hits) >= 0.9


def test_a_heading_tells_equal_items_apart():
    response = "## Oslo\n- It is a capital.\n\n## Rome\n- It is a capital."
    answer = parse_answer(response)
    spans = locate_facts(["Rome is a capital.", "Oslo is a capital."], response, answer)
    assert spans == [claim.span for claim in reversed(answer.claims)]


def test_any_overlap_covers_a_claim():
    claims = parse_answer("It is big. It is old. It is red.").claims
    assert count_uncovered(claims, [None, (10, 11)]) == 3
    assert count_uncovered(claims, [(9, 12), (0, 10)]) == 1
