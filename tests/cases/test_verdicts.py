"""What version 2 says of plain cases, with room to spare, in each precision that a CPU has."""

import pytest

from gauss_uq import Scorer
from gauss_uq.settings import Settings
from support.judge_cases import PLAIN_CASES

pytestmark = pytest.mark.default_reader
LOW, HIGH = 0.3, 0.7
ENDLESS = " and ".join(["the kiosks sell postcards"] * 1000)
TOWER = "The Eiffel Tower was completed in 1889."
DOSES = ["Take 50 mcg daily.", "The dose is 50 mcg a day.", "You take 50 micrograms once a day."]


@pytest.fixture(scope="module", params=["auto", "fp32"])
def score(request, scorer):
    """`auto` is int8 wherever that passes its trial."""
    with Scorer(Settings(local_precision=request.param)) as own:
        chosen = scorer if request.param == "auto" else own
        yield lambda response, *samples: chosen.score(response=response, samples=samples).facts[-1]


def test_support_at_the_end_of_one_endless_sentence_counts(score):
    fact = score(TOWER, f"{ENDLESS} and the Eiffel Tower was completed in 1889")
    assert (fact.verdict, fact.uncertainty < LOW) == ("supported", True)


def test_a_denial_covers_the_whole_list(score):
    sample = "The soup contains rice, lacks dairy, gluten and peanuts."
    assert score("The soup contains peanuts.", sample).uncertainty > HIGH
    assert score("The soup contains rice.", sample).uncertainty < LOW


@pytest.mark.parametrize(("sample", "false", "true"), PLAIN_CASES[::2])
def test_plain_cases(score, sample, false, true):
    assert score(false, " ".join(sample)).uncertainty > HIGH
    assert score(true, " ".join(sample)).uncertainty < LOW


def test_a_wrong_unit_is_marked_with_the_right_one(score):
    fact = score("Take 50 mg once a day.", *DOSES)
    assert (fact.verdict, fact.uncertainty > 0.9) == ("contradicted", True)
    assert [(mark.text, mark.expected) for mark in fact.marks] == [("50 mg", "50 mcg")]
    assert score("Take 0.05 mg once a day.", *DOSES).uncertainty < LOW


def test_the_four_verdicts(score):
    agrees, differs = "The tower was finished in 1889.", "The tower was finished in 1921."
    facts = [
        score(TOWER, agrees, agrees, "It stands in Paris."),
        score(TOWER, agrees, agrees, differs, differs),
        score(TOWER, "It stands in Paris.", "Millions visit it."),
        score(TOWER, differs, differs, differs),
    ]
    assert [f.verdict for f in facts] == ["supported", "disputed", "unverified", "contradicted"]
    assert facts[0].uncertainty < 0.5 < facts[2].uncertainty < facts[3].uncertainty


@pytest.mark.parametrize(
    "sample",
    [
        "The drug does not cure migraines.",
        "Nobody knows whether the drug cures migraines.",
        "It is a myth that the drug cures migraines.",
        "The drug cures migraines. That is a myth.",
    ],
)
def test_shared_words_alone_are_not_support(score, sample):
    assert score("The drug cures migraines.", sample, sample).uncertainty > 0.55


def test_an_amount_on_another_basis_is_flagged(score):
    samples = ["There is a $250 annual deductible.", "The deductible is $250 per year."] * 2
    assert score("The deductible is $250 per claim.", *samples).uncertainty > 0.5
    assert score("Each year, you pay a deductible of $250.", *samples).uncertainty < 0.5


@pytest.mark.parametrize(
    ("false", "true"),
    [
        ("The child dose is 15 mg.", "The child dose is 15 mg/kg."),
        ("The rate rose by 2 percent.", "The rate rose by 2 percentage points."),
        ("Delivery takes 5 days.", "Delivery takes 5 business days."),
        ("100 kg is 210 pounds.", "100 kg is 220 pounds."),
        ("The file must be under 5 GB.", "The file must be over 5 GB."),
    ],
)
def test_a_difference_that_the_reader_overlooks(score, false, true):
    fact = score(false, true, true)
    assert fact.uncertainty > HIGH
    assert all(mark.expected != mark.text for mark in fact.marks)
