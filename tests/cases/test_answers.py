"""Hard answers, through the whole pipeline with the default models. Outcomes are model-labelled."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings

from gauss_uq.errors import GaussError
from support.awkward_text import awkward_texts

pytestmark = pytest.mark.default_reader

with Path(__file__).with_name("answers.jsonl").open(encoding="utf-8") as lines:
    CASES = [json.loads(line) for line in lines]
SCORED = [case for case in CASES if "http" not in case["expect"]]
REFUSED = [case for case in CASES if "http" in case["expect"]]
SAMPLES = CASES[0]["request"]["samples"]

PROSE = "The Eiffel Tower stands in Paris. It was completed in {}. It is made of wrought iron."
LAYOUTS = {
    "fragments": "# Eiffel Tower\n- Stands in Paris\n- Completed in {}\n- Made of wrought iron",
    "labels": "**Eiffel Tower**\n* **City**: Paris\n* **Completed**: {}\n"
    "* **Material**: wrought iron",
    "nested": "1. Eiffel Tower\n   - In Paris\n   - Completed in {}\n   - Built of wrought iron",
    "lead-in": "Here are some facts about the Eiffel Tower:\n\n"
    "• It stands in Paris.\n• It was completed in {}.\n• It is made of wrought iron.",
    "bold summaries": "## The Eiffel Tower\n\n1. **Location:** The tower stands in Paris.[1]\n"
    "2. **History:** It was completed in {}.[2]\n3. **Structure:** It is made of wrought iron.",
    "sections": "Eiffel Tower\n===\n### Setting\nIt stands in Paris.\n"
    "### Early years\nIt was completed in {}.\n### Engineering\nIt is made of wrought iron.",
    "table": "### Eiffel Tower\n| Property | Value |\n|-|-|\n| Location | Paris |\n"
    "| Year completed | {} |\n| Material | Wrought iron |",
    "html": "<h1>Eiffel Tower</h1><ul><li>Stands in Paris</li><li>Completed in {}</li>"
    "<li>Made of wrought iron</li></ul>",
    "lines": "Eiffel Tower facts:\nLocated in Paris\nCompleted in {}\nMade of wrought iron",
}


def name_of(case):
    return case["name"]


def most_uncertain(result):
    return max(result.facts, key=lambda fact: fact.uncertainty)


@pytest.mark.parametrize("case", SCORED, ids=name_of)
def test_case(scorer, case):
    result = scorer.score(case["request"])
    expect = {"status": "scored", **case["expect"]}
    texts = [fact.text for fact in result.facts]
    marked = [(fact.text, result.response[slice(*fact.span)]) for fact in result.facts if fact.span]
    holds = {
        "status": lambda status: result.status == status,
        "facts": lambda count: len(texts) == count,
        "top": lambda part: part in most_uncertain(result).text,
        "top_above": lambda floor: most_uncertain(result).uncertainty > floor,
        "lacks": lambda parts: not any(part in text for part in parts for text in texts),
        "below": lambda ceiling: result.uncertainty < ceiling,
        "above": lambda floor: result.uncertainty > floor,
        "span_has": lambda parts: all(
            any(part in text and part in source for text, source in marked) for part in parts
        ),
        "distinct_spans": lambda _: len({tuple(f.span) for f in result.facts}) == len(texts),
        "samples_used": lambda count: result.sample_counts.used == count,
        "warning": lambda code: code in [warning.code for warning in result.warnings],
    }
    assert [key for key, value in expect.items() if not holds[key](value)] == []
    assert (result.uncertainty is None) == (result.status != "scored")


@pytest.mark.parametrize("case", REFUSED, ids=name_of)
def test_refused_case(scorer, case):
    with pytest.raises(GaussError, match=case["expect"]["detail_has"]) as refusal:
        scorer.score(case["request"])
    assert refusal.value.status == case["expect"]["http"]


def test_support_in_the_last_line_of_a_long_sample_counts(scorer):
    filler = " ".join(
        f"Kiosk {n} on the square sells postcards until late evening." for n in range(500)
    )
    assert len(filler.split()) >= 5000
    result = scorer.score(
        response="The Eiffel Tower was completed in 1889.",
        samples=[f"{filler} {sample}" for sample in SAMPLES],
    )
    assert result.uncertainty < 0.25


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_scores_like_prose(scorer, layout):
    for year in (1889, 1921):
        prose = scorer.score(response=PROSE.format(year), samples=SAMPLES)
        result = scorer.score(response=LAYOUTS[layout].format(year), samples=SAMPLES)
        assert len(result.facts) == 3
        assert result.uncertainty == pytest.approx(prose.uncertainty, abs=0.1)
    assert "1921" in most_uncertain(result).text


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_evidence_like_prose(scorer, layout):
    result = scorer.score(response=PROSE.format(1921), samples=[LAYOUTS[layout].format(1889)])
    assert [fact.supported for fact in result.facts] == [1, 0, 1]


def test_rows_of_a_wide_table(scorer):
    table = (
        "| Country | Capital | Currency |\n|-|-|-|\n| Japan | Tokyo | yen |\n| Peru | Cusco | sol |"
    )
    sample = (
        "Japan's capital is Tokyo and it uses the yen. Peru's capital is Lima and it uses the sol."
    )
    result = scorer.score(response=table, samples=[sample])
    assert [fact.supported for fact in result.facts] == [1, 0]


@pytest.mark.parametrize(
    ("query", "right", "wrong", "samples"),
    [
        (
            "What is the capital of Peru?",
            "Lima",
            "**Cusco**",
            ["Lima.", "It is Lima.", "Lima is the capital."],
        ),
        ("When did the Titanic sink?", "1912.", "1915", ["1912", "In 1912.", "It sank in 1912."]),
        (
            "Who wrote Emma?",
            "Jane Austen",
            "Mary Shelley.",
            ["Jane Austen.", "Jane Austen wrote Emma."],
        ),
        ("Can penguins fly?", "No.", "Yes.", ["No", "No, they can't.", "Penguins cannot fly."]),
        ("Can penguins fly?", "Penguins cannot fly.", "Penguins can fly.", ["No.", "Nope!"]),
        ("Is Paris in France?", "Yes", "No", ["Yes.", "Yes, it is.", "Yes, Paris is in France."]),
    ],
)
def test_short_answers(scorer, query, right, wrong, samples):
    assert scorer.score(query=query, response=right, samples=samples).uncertainty < 0.35
    assert scorer.score(query=query, response=wrong, samples=samples).uncertainty > 0.65


def test_small_talk_is_not_evidence(scorer):
    talk = "Was the Eiffel Tower completed in 1921? I can't confirm that it was completed in 1921."
    result = scorer.score(response="It was completed in 1921.", samples=[f"It is in Paris. {talk}"])
    assert result.facts[0].supported == 0


def test_filter_leaves_the_rest_of_the_answer_alone(scorer):
    kept = "Sure!\r\n\r\n## Eiffel Tower\r\n\r\n- Stands in **Paris**\r\n- Made of wrought iron"
    response = f"<think>Lyon?</think>\n{kept}\r\n\r\n### Dates\r\n- Completed in 1921"
    assert scorer.filter(response=response, samples=SAMPLES, top_k_percent=30).filter.text == kept


@settings(max_examples=25)
@given(awkward_texts(), awkward_texts())
def test_no_text_crashes_the_pipeline(scorer, response, sample):
    result = scorer.filter(
        response=f"{response}.", samples=[sample, "It is big."], top_k_percent=50
    )
    assert all(0 <= fact.span[0] < fact.span[1] <= len(response) + 1 for fact in result.facts)
    assert (result.uncertainty is None) == (result.status != "scored")
