"""The clauses, cells and fields that a claim is checked by."""

import pytest
from hypothesis import given

from gauss_uq.text import parse_answer
from gauss_uq.text.parts import split_parts
from support.awkward_text import awkward_texts


def parts_of(text):
    claims = parse_answer(text, None).claims
    return [(c, part) for c in claims for part in split_parts(c, c.span, text, len(claims) == 1)]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("Ada wrote a program and won a prize.", ["Ada wrote a program.", "Ada won a prize."]),
        ("The shop is open, but the café is shut.", ["The shop is open.", "The café is shut."]),
        ("The flag is red, white and blue.", ["The flag is red, white and blue."]),
        ("If it rains and you are late, call us.", ["If it rains and you are late, call us."]),
        ("list.sort() returns no value at all.", ["list.sort() returns no value at all."]),
        ("The rate is k[RX][Nu] in this case.", ["The rate is k[RX][Nu] in this case."]),
        (
            "| Plan | Price | Backups |\n|-|-|-|\n| Solo | $8 | No |",
            ["For Solo, the price is $8.", "Solo has no backups."],
        ),
        (
            "| Feature | DROP | DELETE |\n|-|-|-|\n| Can be undone | No | Yes |\n"
            "| Fires triggers | No | Yes |",
            [
                "DROP can not be undone.",
                "DELETE can be undone.",
                "DROP never fires triggers.",
                "DELETE fires triggers.",
            ],
        ),
    ],
)
def test_statements(text, statements):
    assert [part.statement for _, part in parts_of(text)] == statements


def test_a_lead_ins_own_claim_is_not_repeated_in_its_items():
    text = "Since renewal is free, here is all you need to do:\n- Sign in\n- Confirm your plate"
    assert ["free" in part.statement for _, part in parts_of(text)] == [True, False, False]


def test_a_parts_span_marks_its_words_through_markup():
    text = "**Ada** wrote a [program](https://example.com/p) and won a *prize*."
    assert [text[slice(*part.span)][:5] for _, part in parts_of(text)] == ["Ada**", "won a"]


@given(awkward_texts())
def test_each_claim_has_parts_and_they_lie_inside_it(text):
    parts = parts_of(text)
    assert {claim.span for claim, _ in parts} == {c.span for c in parse_answer(text, None).claims}
    assert all(c.span[0] <= part.span[0] <= part.span[1] <= c.span[1] for c, part in parts)
