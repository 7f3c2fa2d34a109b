import pytest

from gauss_uq.text import PlacedFact, parse_answer, remove_facts
from gauss_uq.text.edits import Edit, apply_edits
from gauss_uq.text.replacements import Replacer


def replaced(response, old, new):
    at = response.rindex(old)
    return apply_edits(response, Replacer(response, None).words([Edit(at, at + len(old), new)]))


@pytest.mark.parametrize(
    ("response", "old", "new", "text"),
    [
        ("<think>5</think>Take 50 mg.", "50 mg", "50 mcg", "<think>5</think>Take 50 mcg."),
        ("Take **50** mg daily.", "50** mg", "50 mcg", "Take **50** mcg daily."),
        ("It emits a neutron.", "neutron", "electron", "It emits an electron."),
        ("Copper melts first.", "Copper", "tin", "Tin melts first."),
        ("It is red.", "red", "![a](b) <i>", "It is !\\[a\\](b) \\<i\\>."),
        ("Call `a_b()` first.", "a_b()", "__c__()", "Call `__c__()` first."),
        ("```sh\nls -a *\n```", "-a", "-l", "```sh\nls -l *\n```"),
        ('{"a": "red", "b": 1}', "red", 'a "b"', '{"a": "a \\"b\\"", "b": 1}'),
        ('{"a": "red", "b": 1}', "1", "2.5", '{"a": "red", "b": 2.5}'),
        (
            "The form is on [a.org](https://a.org).",
            "https://a.org",
            "https://b.gov",
            "The form is on [b.gov](https://b.gov).",
        ),
    ],
)
def test_words_go_in_as_their_place_requires(response, old, new, text):
    assert replaced(response, old, new) == text


@pytest.mark.parametrize(
    ("response", "old", "new"),
    [
        ('{"a": "red", "b": 1}', "1", "two"),
        ("Call `a()` first.", "a()", "b` <i>"),
        ("It is **very** old now.", "very** old", "quite new"),
        ("It is on [the site](https://a.org).", "https://a.org", "b.org) ![x](c"),
        ("It is big. It is old.", "big. It", "small"),
    ],
)
def test_words_that_would_break_markup_stay_out(response, old, new):
    assert replaced(response, old, new) == response


def test_a_sentence_is_replaced_only_if_its_markup_is_its_own():
    response = "It is **old** and red.[1] It is *big. It* is tall."
    own, crossed, _ = (claim.span for claim in parse_answer(response).claims)
    replacer = Replacer(response, None)
    assert replacer.plain_sentence(own) == "It is old and red."
    assert replacer.sentence(own, "It is old and <b>").text == "It is **old** and \\<b\\> [1]."
    assert replacer.plain_sentence(crossed) is None


@pytest.mark.parametrize(
    ("response", "text"),
    [
        (
            "Ada lived in [Lyon](https://l.fr) and died in 1700.",
            "Ada lived in [Lyon](https://l.fr).",
        ),
        ("**Ada** lived in `Lyon` and died in *1700*.", "**Ada** lived in `Lyon`."),
        ("Ada lived in Lyon and died in [1700](https://y.fr).", "Ada lived in Lyon."),
        ("**Ada lived in *Lyon* and died in 1700.**", "**Ada lived in *Lyon*.**"),
        ("Ada lived in Lyon and died in 1700 [1][2].", "Ada lived in Lyon [1] [2]."),
        ("Ada lived in Lyon [1] and died in 1700 [2].", "Ada lived in Lyon [1]."),
        ("Ada lived in Lyon and died in 1700 (Ruiz, 2003).", "Ada lived in Lyon (Ruiz, 2003)."),
        ("Ada lived in Lyon and died in 1700 [bio-2].", "Ada lived in Lyon [bio-2]."),
        (
            "Ada lived in Lyon and died in 1700 ([source](https://s.fr)).",
            "Ada lived in Lyon ([source](https://s.fr)).",
        ),
        (
            "|a|b|\n|-|-|\n|**Ada**|Lyon, 1700|",
            "|a|b|\n|-|-|\n| **Ada** lived in Lyon. | |",
        ),
    ],
)
def test_a_partly_kept_sentence_keeps_the_markup_of_what_is_kept(response, text):
    [claim] = parse_answer(response).claims
    facts = [
        PlacedFact("Ada lived in Lyon.", claim.span, True),
        PlacedFact("Ada died in 1700.", claim.span, False),
    ]
    assert remove_facts(response, facts) == text
