import pytest
from markdown_it import MarkdownIt

from gauss_uq.text import PlacedFact, parse_answer, remove_facts


def without_wrong(response):
    """Drops each claim that holds the word "wrong"."""
    claims = parse_answer(response).claims
    return remove_facts(
        response, [PlacedFact(c.text, c.span, "wrong" not in c.text) for c in claims]
    )


def replaced(response, *kept):
    """Replaces the claim that holds the word "wrong" by the given facts."""
    facts = []
    for claim in parse_answer(response).claims:
        facts.append(PlacedFact(claim.text, claim.span, "wrong" not in claim.text))
        facts += [PlacedFact(text, claim.span, True) for text in kept if "wrong" in claim.text]
    return remove_facts(response, facts)


@pytest.mark.parametrize(
    ("response", "text"),
    [
        (
            "It is big.  It is old.\r\n\r\n\r\n* Red \n",
            "It is big.  It is old.\r\n\r\n\r\n* Red \n",
        ),
        ("It is big. It is wrong. It is old.", "It is big. It is old."),
        ("It is wrong. It is big. It is wrong.", "It is big."),
        ("It is big. It is wrong.\r\nIt is old.\r\n", "It is big.\r\nIt is old.\r\n"),
        ("It is big.\n\nIt is wrong.\n\nIt is old.", "It is big.\n\nIt is old."),
        ("Sure! It is wrong.[1] It is big.[2] Want more?", "Sure! It is big.[2] Want more?"),
        ("它很高。它wrong。它很老。", "它很高。它很老。"),
        ("<think>Lyon</think>\nIt is big.<think>Nice", "It is big."),
        ("**It is wrong. It is big.**", "**It is big.**"),
        ("**It is big. It is wrong.** It is old.", "**It is big.** It is old."),
        ("It is *big. It* is **wrong. It** is old.", "It is *big.* **It** is old."),
        ("[It is wrong. It is big.](https://a.org)", "[It is big.](https://a.org)"),
        ("<ul><li>It is wrong</li><li>It is big</li></ul>", "<ul><li>It is big</li></ul>"),
        ("- Big\n- Is wrong\n- Old", "- Big\n- Old"),
        ("1. Big\n\n2. Is wrong\n\n3. Old\n", "1. Big\n\n3. Old\n"),
        ("Facts:\n1. Is wrong\n2. Big", "Facts:\n\n2. Big"),
        ("- It is wrong. It is big.", "- It is big."),
        ("- It is wrong.\n  - Big\n    - Is old\n- Red", "- Big\n  - Is old\n- Red"),
        ("- Big\n- It is wrong.\n\n  It is old.", "- Big\n\nIt is old."),
        ("- Lyon\n  - Is wrong\n- Paris\n  - Is big", "- Paris\n  - Is big"),
        ("> It is wrong.\n> It is big.\n>\n> It is wrong.", "> It is big."),
        ("|a|b|\n|-|-|\n|x|wrong|\n|y|z|", "|a|b|\n|-|-|\n|y|z|"),
        ("It is big.\n\nData:\n\n|a|b|\n|-|-|\n|x|wrong|\n", "It is big.\n"),
        ("# T\n\n## A\n\nIt is wrong.\n\n## B\n\nIt is big.", "# T\n\n## B\n\nIt is big."),
        ("It is big. Key facts:\n- Is wrong\n\nWant more?", "It is big.\n\nWant more?"),
        ("It is big.\n\n---\n\n**B**\n\nIt is wrong.", "It is big."),
        ("It is big.\n## B\nIt is wrong.\n```\nx\n```", "It is big.\n## B\n```\nx\n```"),
        ("It is big.\n- Is wrong\n## B\nIt is old.", "It is big.\n## B\nIt is old."),
        ("It is wrong. 1912. It is big.", "1912\\. It is big."),
        ("[^1]: It is wrong.\n[^2]: It is old.", "[^2]: It is old."),
        ("It is big.\n- Is wrong\n---\nIt is old.", "It is big.\n\n---\nIt is old."),
        ("- Big\n## B\n- Is wrong\n\nWant more?", "- Big\n\nWant more?"),
        ("## Title\n\nIt is wrong. Want more?", ""),
    ],
)
def test_dropping_claims(response, text):
    assert without_wrong(response) == text


@pytest.mark.parametrize(
    ("response", "text"),
    [
        ("It is big. It is *wrong*. It is old.", "It is big. A is B. C is D. It is old."),
        ("- Big\n- **Year:** wrong\n", "- Big\n- A is B. C is D.\n"),
        ("|a|b|\n|-|-|\n|x|wrong|", "|a|b|\n|-|-|\n| A is B. C is D. | |"),
    ],
)
def test_a_claim_that_lost_some_facts_is_replaced_by_the_rest(response, text):
    assert replaced(response, "A is B.", "C is D") == text


@pytest.mark.parametrize(
    "fact",
    [
        "# A *b* `c` _d_.",
        "<script>x</script> &amp;.",
        "1. [a](b) ![c](d) | ~~e~~.",
        "- a\n\n> b\\.",
    ],
)
def test_a_kept_fact_goes_in_as_text(fact):
    [_, inline, _] = MarkdownIt("js-default", {"html": True}).parse(replaced("It is wrong.", fact))
    assert [(part.type, part.content) for part in inline.children] == [
        ("text", " ".join(fact.split()))
    ]


def test_a_dropped_fact_with_no_span_leaves_only_the_kept_facts():
    facts = [PlacedFact("It is big", (2, 12), True), PlacedFact("It is red.", None, False)]
    assert remove_facts("- It is big.\n- It has a colour.", facts) == "It is big."


def test_a_claim_that_no_fact_covers_stays():
    facts = [PlacedFact("It is big.", (0, 10), True), PlacedFact("It is new.", (11, 21), False)]
    text = remove_facts("It is big. It is new.\r\n\r\n* It is  *red*.", facts)
    assert text == "It is big.\r\n\r\n* It is  *red*."


def test_a_kept_fact_with_no_span_changes_nothing():
    facts = [PlacedFact("It is big.", (0, 10), True), PlacedFact("Its hue: red.", None, True)]
    assert remove_facts("It is big. It is crimson.", facts) == "It is big. It is crimson."


def test_an_uncovered_copy_of_a_sentence_that_lost_a_fact_goes_too():
    facts = [PlacedFact("It is big.", (0, 10), True), PlacedFact("Oslo is new.", (11, 21), False)]
    assert remove_facts("It is big. It is new. It is new.", facts) == "It is big."


def test_a_heading_that_repeats_a_dropped_fact_goes_too():
    assert without_wrong("# Is wrong\n\n- Is wrong\n- Big") == "- Big"
