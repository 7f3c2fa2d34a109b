import json

import pytest

from gauss_uq.text import PlacedFact, parse_answer
from gauss_uq.text.edits import apply_edits
from gauss_uq.text.notes import notes


def marked(response, note="[?]", *more):
    """Marks each claim and line of code that holds "wrong" or "99"."""
    answer = parse_answer(response)
    facts = [
        PlacedFact(each.text, each.span, "wrong" not in each.text and "99" not in each.text)
        for each in (*answer.claims, *answer.code)
    ]
    return apply_edits(response, [edit for edit, _ in notes(response, [*facts, *more], note, None)])


@pytest.mark.parametrize(
    ("response", "text"),
    [
        ("It is big. It is wrong. It is old.", "It is big. It is wrong. [?] It is old."),
        ("**It is wrong.**[1] It is old.", "**It is wrong.**[1] [?] It is old."),
        ("- Big\r\n- Is wrong\r\n", "- Big\r\n- Is wrong [?]\r\n"),
        ("<think>Hm.</think>\nIt is wrong.<think>Or?", "It is wrong. [?]"),
        ("|a|b|c|\n|-|-|-|\n| x | wrong | |", "|a|b|c|\n|-|-|-|\n| x | wrong [?] | |"),
        (
            "```sh\nls\nrm wrong\ncp `wrong`\n```\nIt is old.",
            "```sh\nls\nrm wrong\ncp `wrong`\n```\n\n`rm wrong` [?]\n\n`` cp `wrong` `` [?]\n\n"
            "It is old.",
        ),
        ("> ```\n> rm wrong\n> ```", "> ```\n> rm wrong\n> ```\n>\n> `rm wrong` [?]"),
    ],
)
def test_the_note_follows_each_dropped_fact(response, text):
    assert marked(response) == text


def test_json_stays_valid_whatever_the_note():
    response = '{"name": "Ada", "city": "wrong", "age": 99, "pets": ["cat", "wrong"]}'
    assert json.loads(marked(response, '"?"')) == {
        "name": "Ada",
        "city": 'wrong "?"',
        "age": '99 "?"',
        "pets": ["cat", 'wrong "?"'],
    }


def test_a_note_makes_no_new_cell():
    assert marked("|a|b|\n|-|-|\n|x|wrong|", "a|b").endswith("|x|wrong a\\|b|")


def test_a_dropped_fact_with_no_place_is_added_with_its_note():
    lost = PlacedFact("It is *red*", None, False)
    assert marked("It is big.", "[?]", lost) == "It is big.\n\nIt is \\*red\\*. [?]"
