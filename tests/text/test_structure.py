"""A claim's cells, links and citations; JSON fields; lines of code."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gauss_uq.text import PlacedFact, parse_answer, remove_facts, without_citations

THINKING = "<think>Hm.</think>\n"


def drop(answer, *words):
    parsed = parse_answer(answer)
    facts = [
        PlacedFact(part.text, part.span, not any(word in part.text for word in words))
        for part in (*parsed.claims, *parsed.code)
    ]
    return remove_facts(answer, facts)


def test_a_row_has_a_cell_for_every_column():
    answer = THINKING + "# Lands\n| Land | Capital | Note |\n|-|-|-|\n| Peru |  **Lima** | |"
    [row] = parse_answer(answer).claims
    assert (row.kind, row.titles) == ("row", ("Lands",))
    assert [(cell.column, cell.text, answer[slice(*cell.span)]) for cell in row.cells] == [
        ("Land", "Peru", "Peru"),
        ("Capital", "Lima", "**Lima**"),
        ("Note", "", ""),
    ]


@pytest.mark.parametrize(
    "link",
    [
        "[the *page*](https://a.org/x)",
        '[the page](<https://a.org/x> "Title")',
        '<a class="b" href="https://a.org/x">the page</a>',
        "[the page][docs]",
        "[the page][1]",
        "[the page][]",
        "[the page]",
    ],
)
def test_a_link_keeps_its_target_out_of_the_text(link):
    definitions = "".join(f"[{name}]: https://a.org/x\n" for name in ("docs", "1", "The Page"))
    answer = f"{THINKING}It is old. It is on {link}.\n\n{definitions}"
    first, second = parse_answer(answer).claims
    [found] = second.links
    assert (first.links, second.text) == ((), "It is on the page.")
    assert (found.label, found.target) == ("the page", "https://a.org/x")
    assert answer[slice(*found.span)] == "https://a.org/x"


@pytest.mark.parametrize(
    "citation",
    [
        "(Moreau & Tanaka, 2009, p. 41)",
        "([Lindqvist, 2016](https://a.org))",
        "(Ruiz et al., 2003a; van der Berg, 2012)",
        "(see World Health Organization, 2020)",
        "(Baker and Lee 2012)",
        "[2]",
    ],
)
def test_citations(citation):
    answer = f"Bees dance {citation}."
    [claim] = parse_answer(answer).claims
    assert [answer[slice(*span)].strip() for span in claim.citations] == [citation]
    assert (claim.links, without_citations(claim.text)) == ((), "Bees dance.")


@pytest.mark.parametrize(
    "aside", ["(1889)", "(March 2020)", "(Paris, 1889)", "(Windows 2000)", "(born 1950)", "[0, 1]"]
)
def test_an_aside_is_no_citation(aside):
    assert without_citations(f"It is old {aside}.") == f"It is old {aside}."


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "Here is the answer:\n{}"])
def test_json_gives_a_claim_for_each_field(form):
    data = '{"home_city": "Troms\\u00f8", "pets": [{"name": "Rex", "age": 3.0}], "tags": ["a", 1]}'
    answer = THINKING + form.format(data)
    claims = parse_answer(answer).claims
    assert {claim.kind for claim in claims} == {"field"}
    assert [(claim.path, answer[slice(*claim.span)], claim.statement) for claim in claims] == [
        (("home_city",), '"home_city": "Troms\\u00f8"', "The home city is Tromsø."),
        (("pets", 0, "name"), '"name": "Rex"', "For pets, the name is Rex."),
        (("pets", 0, "age"), '"age": 3.0', "For pets Rex, the age is 3.0."),
        (("tags",), '"tags": ["a", 1]', "The tags are a, 1."),
    ]
    [cell] = claims[2].cells
    assert (cell.column, cell.text, answer[slice(*cell.span)]) == ("age", "3.0", "3.0")
    assert claims[2].titles == ("Rex", "pets")


_KEYS = st.text('ab "\\{,', max_size=3)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('xé \n"]},:`*\\', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=100)
@given(st.dictionaries(_KEYS, _VALUES, min_size=1), st.sampled_from([None, 2]), st.randoms())
def test_dropping_fields_leaves_valid_json_with_the_kept_values(data, indent, random):
    answer = json.dumps(data, indent=indent)
    claims = parse_answer(answer).claims
    facts = [PlacedFact(claim.text, claim.span, random.random() < 0.6) for claim in claims]
    text = remove_facts(answer, facts)
    kept = [answer[slice(*fact.span)] for fact in facts if fact.kept]
    assert all(field in text for field in kept)
    assert isinstance(json.loads(text), dict) if kept else text == ""


def test_code_lines():
    answer = "Run this:\n\n> ```Bash\n> tar -c \\\n>   -f a.tar\n>\n> ls\n> ```"
    parsed = parse_answer(answer)
    assert parsed.claims == ()
    assert [(line.text, line.language, line.lead_in) for line in parsed.code] == [
        ("tar -c -f a.tar", "bash", "Run this:"),
        ("ls", "bash", "Run this:"),
    ]
    assert answer[slice(*parsed.code[0].span)] == "tar -c \\\n>   -f a.tar"


@pytest.mark.parametrize(
    ("answer", "words", "left"),
    [
        ("```sh\nrm \\\n  -r\nls\n```", ["rm"], "```sh\nls\n```"),
        ("It is old.\n\nRun:\n```sh\nrm\n```\n\nIt is big.", ["rm"], "It is old.\n\nIt is big."),
        ("It is old.\n\n```sh\nrm```\n\nIt is big.", ["rm"], "It is old.\n\nIt is big."),
        ('```json\n{\n  "a": 1,\n  "b": {"c": 2}\n}\n```', ["2"], '```json\n{\n  "a": 1\n}\n```'),
        ('It is old.\n\n```json\n{"a": 1}\n```', ["1"], "It is old."),
        ("# The Tower (1925)\n\nIt is old.", ["1925"], "It is old."),
        ("Facts on the tower of 1925:\n\n- It is old.", ["1925"], "- It is old."),
        ("**1.** It is old.\n\n**2.** It is big.", ["old"], "**2.** It is big."),
    ],
)
def test_removal(answer, words, left):
    assert drop(answer, *words) == left
