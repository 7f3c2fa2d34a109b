"""What the reader is given, and what the words alone show."""

from itertools import permutations

import pytest

from gauss_uq.retrieval.keywords import bases_of
from gauss_uq.retrieval.reversals import is_reversed
from support.matching import matches_of

FILLER = " ".join(f"Kiosk {number} on the square sells postcards." for number in range(40))
YEARS = ["The tower opened in 1889.", "In 1889 the tower was opened.", "The tower opened in 1921."]


def test_the_premise_is_the_evidence_and_not_the_sample():
    [match] = matches_of("The tower opened in 1889.", f"{FILLER} {YEARS[1]} {FILLER}")
    assert match.pair.premise == YEARS[1]


def test_a_retraction_stays_with_its_sentence():
    sample = "Bats are blind. That is a myth."
    [match] = matches_of("Bats are blind.", sample)
    assert not match.is_verbatim
    assert sample in match.pair.premise
    assert sample in match.pooled.premise


def test_a_repeated_sentence_is_not_read():
    same, other = matches_of(YEARS[0], YEARS[0], YEARS[1])
    assert (same.is_verbatim, same.pair, other.is_verbatim) == (True, None, False)


def test_the_pool_leaves_out_a_minority_with_another_value_in_any_order():
    fact = "The tower was inaugurated in 1889."
    orders = permutations(YEARS)
    [pooled] = {matches_of(fact, *order)[order.index(YEARS[0])].pooled for order in orders}
    assert [year in pooled.premise for year in YEARS] == [True, True, False]
    assert "1889" in matches_of("The tower was inaugurated in 1921.", *YEARS)[0].pooled.premise


@pytest.mark.parametrize(
    ("fact", "sample", "premise"),
    [
        ("The warranty lasts 24 months.", "The warranty is for two years.", "for 24 months."),
        ("The discount is +$5.00.", "The discount is $5.", "is $5."),
        ("The bag is 55 × 40 × 20 cm.", "A bag may be 55×40×20 cm.", "55×40×20 cm."),
    ],
)
def test_an_equal_value_is_respelt_without_changing_what_it_says(fact, sample, premise):
    assert matches_of(fact, sample)[0].pair.premise.endswith(premise)


@pytest.mark.parametrize("sample", ["Mileage is paid at $0.62 a mile.", "Mileage: 62 cents a mile"])
def test_a_price_by_another_unit_clashes(sample):
    assert matches_of("Mileage is paid at $0.62 per kilometer.", sample)[0].clash > 0.5
    assert matches_of("Mileage is paid at $0.62 per mile.", sample)[0].clash == 0


def test_a_word_that_replaces_the_samples_own_stands_out():
    samples = ["A Genoese captain held the walls.", "The walls were held by a Genoese captain."]
    wrong = matches_of("The walls were held by a Venetian captain.", *samples)[0].consensus
    right = matches_of("The captain who held the walls was Genoese.", *samples)[0].consensus
    assert (wrong.unknown_names, wrong.omitted) == (1, 1)
    assert (right.unknown, right.omitted) == (0, 0)


@pytest.mark.parametrize(
    ("text", "bases"),
    [
        ("$9 a month, or $90 annually", {"month", "year"}),
        ("€12/day and a nightly fee", {"day"}),
        ("$250 per claim", {"claim"}),
        ("60 points every 3 years", {"several year"}),
        ("each of them took a daytime nap", set()),
    ],
)
def test_bases(text, bases):
    assert bases_of(text) == bases


@pytest.mark.parametrize(
    ("claimed", "found", "expected"),
    [
        ("Speed is time divided by distance.", "It is distance divided by time.", True),
        ("Add the eggs before the flour.", "Mix in flour before eggs.", True),
        ("Lead is denser than gold.", "Gold is denser than lead.", True),
        ("Lead is lighter than gold.", "Gold is denser than lead.", False),
        ("Area is width multiplied by height.", "It is height multiplied by width.", False),
        ("It turns AC into DC.", "It turns DC into AC, and AC into DC.", False),
    ],
)
def test_reversals(claimed, found, expected):
    assert is_reversed(claimed, found) == expected
