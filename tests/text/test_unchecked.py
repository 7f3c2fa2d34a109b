import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gauss_uq.text import find_unchecked, parse_answer
from gauss_uq.text.thinking import VisibleText
from support.awkward_text import awkward_texts

# List markers, a fence's language, HTML tags and image targets.
MARKUP = re.compile(
    r"(?<![^\r\n])[ \t>*+#-]*(?:(?:\d{1,3}[.)]|\[x\])(?!\S)[ \t*+-]*)+|(?:```|~~~)[ \t]*[\w+#.-]*"
    r"|</?\w+(?:\s[^<>]*)?/?>|(?<=\])\([^\n]*?\)"
)


def unchecked(answer, query=None):
    covered = [claim.span for claim in parse_answer(answer, query).claims]
    return [(part.reason, part.text) for part in find_unchecked(answer, query, covered)]


def assert_accounted_for(answer, query, covered):
    skipped = find_unchecked(answer, query, covered)
    visible = VisibleText(answer)
    marks = [0] * len(answer)
    for start, end in [*covered, *visible.hidden]:
        marks[start:end] = [1] * (end - start)
    for part in skipped:
        start, end = part.span
        assert part.text == answer[start:end]
        assert not any(marks[start:end])
        marks[start:end] = [1] * (end - start)
    for markup in MARKUP.finditer(visible.text):
        start, end = visible.to_source(markup.span())
        marks[start:end] = [1] * (end - start)
    assert not [char for char, mark in zip(answer, marks, strict=True) if char.isalnum() > mark]


@pytest.mark.parametrize(
    ("answer", "parts"),
    [
        ("<think>Hm.</think>1. It is <b>old</b>.\n2. It is big.", []),
        ("Sure! It is old. Want more?", [("talk", "Sure!"), ("question", "Want more?")]),
        (
            "## Tower\nIt is old. I don't know.",
            [("heading", "Tower"), ("refusal", "I don't know.")],
        ),
        ("No idea. Ask a guide.", [("refusal", "No idea."), ("refusal", "Ask a guide.")]),
        ("```sh\nls\n\npwd\n```", [("code", "ls\n\npwd")]),
        ("| A | B |\n|-|-|\n| x | y |", [("heading", "A | B")]),
        ("It is old.\n\n[1]: https://a.org", [("source", "[1]: https://a.org")]),
        ("![A red tower](a.png)", [("image", "A red tower")]),
        ("<!-- It is red. -->", [("other", "<!-- It is red. -->")]),
        ('{"tower": {"age": 3}}', [("key", '"tower"')]),
    ],
)
def test_reasons(answer, parts):
    assert unchecked(answer) == parts


def test_claims_and_code_that_no_fact_covers():
    answer = "It is old and big.\n```sh\nls\npwd\ncd\n```"
    found = find_unchecked(answer, None, [(0, 9), parse_answer(answer).code[1].span])
    assert [(part.reason, part.text) for part in found] == [
        ("no_fact", "and big."),
        ("code", "ls"),
        ("code", "cd"),
    ]


@settings(max_examples=300)
@given(awkward_texts(), st.lists(st.tuples(st.integers(0, 80), st.integers(0, 20)), max_size=3))
def test_every_word_is_covered_or_listed_whatever_is_covered(answer, parts):
    size = len(answer)
    covered = [(min(start, size), min(start + length, size)) for start, length in parts]
    assert_accounted_for(answer, None, covered)


def test_every_word_of_the_arena_answers_is_covered_or_listed(shared_data):
    with (shared_data / "arena" / "answers.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            claims = parse_answer(row["response"], row["query"]).claims
            assert_accounted_for(row["response"], row["query"], [claim.span for claim in claims])
