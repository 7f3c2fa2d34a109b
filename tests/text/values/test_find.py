import subprocess
import sys
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gauss_uq.text.values import (
    Relation,
    closeness,
    compare_commands,
    compare_values,
    find_values,
)
from gauss_uq.text.values.unit_names import NAMES, SYMBOLS
from gauss_uq.text.values.units import conversion_of


@pytest.mark.parametrize(
    "marked",
    [
        "Store it at «quantity:-20 °C» for up to «quantity:5–7 days».",
        "Each loaf costs between «quantity:$3 and $6», or about «quantity:2500 dollars» in all.",
        "Take «quantity:500 mg» «quantity:twice a day», or every «quantity:8 hours».",
        "Rates rose from «quantity:5%» to «quantity:7%» in «date:2023».",
        "Only «number:5» in the room, «number:3» at home and «number:2» a short way off.",
        "It has «number:one» queen and «number:1500» workers.",
        "Take «number:1» in the morning, in «number:100» «number:200»-pill packs.",
        "By «date:1990» sales of «identifier:1080p» screens had doubled.",
        "They won «number:3»-«number:1» on «date:Friday, 3 May 1974» at «time:3 p.m.»",
        "The mill ran from «date:1921 until 1974».",
        "It failed at «date:2025-03-14»«time:T09:12:00Z».",
        "See «url:https://example.com/a_(b)» (or «url:example.org/x»), or «email:a.b@example.com».",
        "Tracking: «identifier:7741 2290 5518», order «identifier:AB-1234».",
        "Set «identifier:max_size» in «identifier:~/.config/app.toml» and pass «flag:--dry-run».",
        "Python «version:3.10» and «version:v2.0» need «quantity:1.5 GB».",
        "So «formula:A = πr²» = «quantity:78.5 cm²», where r = «number:5».",
        "Then «number:12» × «number:4» = «number:48», and FV = «number:70,000».",
        "It falls at «quantity:9.8 m/s²» in «formula:CO₂».",
        "The king moves «number:two» squares after «number:120» monthly payments.",
        "First, no one knows which one is best; second, one of them may march once it rains.",
        "The Second World War, a half-life, third-party I/O and/or a well-known e.g. U.S. case.",
        "",
    ],
)
def test_values_are_found_whole_and_nothing_else_is(marked):
    plain = "".join(piece.split(":", 1)[1] if i % 2 else piece for i, piece in pieces(marked))
    expected = [piece for i, piece in pieces(marked) if i % 2]
    assert [f"{value.kind}:{value.text}" for value in find_values(plain)] == expected


def pieces(marked: str):
    return enumerate(marked.replace("»", "«").split("«"))


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("5 to 7 million", "5 million", "7 million"),
        ("5–7 kg a week", "5 kg per week", "7 kg weekly"),
        ("from 1921 until 1974", "1921", "1974"),
    ],
)
def test_a_range_has_ends_that_compare_as_single_values(text, first, last):
    (value,) = find_values(text)
    for end, single in zip(value.ends, (first, last), strict=True):
        assert text[slice(*end.span)] == end.text
        assert compare_values(end, find_values(single)[0]) is Relation.EQUAL


def test_every_listed_unit_converts():
    units = "|".join([*SYMBOLS.values(), *NAMES.values()]).replace("/", "|").split("|")
    assert all(conversion_of(unit).factor > 0 for unit in units if unit)


def test_pint_is_not_loaded_until_units_differ():
    program = (
        "import sys; from gauss_uq.text.values import *; a, b = find_values('5 kg, 6 kg');"
        "print(compare_values(a, b), 'pint' in sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert output.stdout.split() == ["different", "False"]


@pytest.mark.parametrize(
    "text", ["9" * 5000, "x = " + "(" * 100 + "y" + ")" * 100, "y = x" + "^9" * 100, "y = x/0"]
)
def test_huge_figures_and_formulas_match_nothing_else(text):
    (other,) = find_values("y = x + 1")
    for value in find_values(text):
        assert compare_values(value, other) in (Relation.DIFFERENT, Relation.UNRELATED)


ATOMS = (
    r"0 1 5 12 31 1974 1e99 , . - – / : ^ ² ½ ( ) { } = + * $ % \frac x π log one half a and to "
    r"""per kg m h °C hours May Monday pm BC th million about v .com @ _ -- İ ٣ ' " #"""
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*ATOMS.split(), *" " * 25]), max_size=25).map("".join))
def test_any_text_gives_ordered_values_that_equal_themselves(text):
    values = find_values(text)
    assert all(text[slice(*value.span)] == value.text != "" for value in values)
    assert all(a.span[1] <= b.span[0] for a, b in pairwise(values))
    assert all(compare_values(value, value) is Relation.EQUAL for value in values)
    assert all(0 <= closeness(a, b) <= 1 for a, b in product(values, values))
    match = compare_commands(text, text)
    assert match is None or 0 < match.similarity <= 1
