from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gauss_uq.text import (
    PlacedFact,
    drop_unfinished_sentence,
    locate_facts,
    looks_english,
    parse_answer,
    remove_facts,
)
from support.awkward_text import awkward_texts


@settings(max_examples=400)
@given(awkward_texts(), st.none() | awkward_texts(), st.randoms(use_true_random=False))
def test_no_text_crashes_and_spans_lie_inside_it_in_order(text, query, random):
    answer = parse_answer(text, query)
    spans = [claim.span for claim in answer.claims]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert all(claim.text.strip() and claim.statement.strip() for claim in answer.claims)
    assert text.startswith(drop_unfinished_sentence(text))
    looks_english(text)

    facts = [*(claim.text for claim in answer.claims), query or ""]
    located = locate_facts(facts, text, answer)
    assert all(0 <= span[0] < span[1] <= len(text) for span in located if span)
    placed = [PlacedFact(*fact, random.random() < 0.6) for fact in zip(facts, located, strict=True)]
    remove_facts(text, placed, query)
    kept = [PlacedFact(claim.text, claim.span, True) for claim in answer.claims]
    assert remove_facts(text, kept, query) == (answer.visible if kept else "")


# Each {} becomes a claim of its own.
SHAPES = [
    "{} {} {}",
    "{}\n{}",
    "**{} {}** {}",
    "{} *{} {}*",
    "[{} {}](https://a.org)",
    "## Title\n{}",
    "**Title**\n\n{}",
    "Title\n-----\n{}",
    "Key facts:\n- {}\n- {} {}",
    "Key facts:\n1. {}\n2. {}\n   - {}\n   - {}\n3. {}",
    "* {}\n    * {}\n        * {}",
    "- Paris\n  - {}\n\n    {}",
    "> {}\n> {}\n>\n> - {}\n>   - {}",
    "| a | b |\n|---|---|\n| x | {} |\n| y | {} |",
    "{}\n```\ncode\n```\n{}",
    "{}\n## Title\n{}\n- {}\n---",
    "<think>Hidden.</think>\n{}",
]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(SHAPES), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n"]),
    st.randoms(use_true_random=False),
)
def test_filtered_markdown_is_well_formed_and_holds_exactly_the_kept_claims(shapes, ending, random):
    layout = "\n\n".join(shapes).replace("\n", ending)
    sentences = [f"Tower {number} is tall." for number in range(layout.count("{}"))]
    response = layout.format(*sentences)
    claims = parse_answer(response).claims
    assert len(claims) == len(sentences)
    kept = [random.random() < 0.5 for _ in claims]

    facts = [PlacedFact(c.text, c.span, keep) for c, keep in zip(claims, kept, strict=True)]
    text = remove_facts(response, facts)

    assert [sentence in text for sentence in sentences] == kept
    assert len(parse_answer(text).claims) == sum(kept)
    html = MarkdownIt("js-default").render(text)
    for debris in ("*", "|", "](", "Hidden", "<li></li>", "<code>Tower", "</thead>\n</table>"):
        assert debris not in html
    assert "tall.</h" not in html
