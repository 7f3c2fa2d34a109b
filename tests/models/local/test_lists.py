import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.models.local.lists import without_other_items
from gauss_uq.models.local.terms import terms_of


def shorten(sentence, fact):
    return without_other_items(sentence, fact, terms_of(fact))


@pytest.mark.parametrize(
    ("sentence", "fact", "shorter"),
    [
        ("It has iron, tin, zinc, and lead.", "It has tin.", "It has iron and tin."),
        ("It has iron, tin, zinc and lead.", "It has lead.", "It has iron and lead."),
        ('She sang "Ash," "Elm," and "Oak."', "She sang Elm.", 'She sang "Ash" and "Elm".'),
        ("Ada Byron (1815–1852) wrote notes.", "Byron wrote notes.", "Ada Byron wrote notes."),
        (
            "It has iron, tin, zinc and lead, which is toxic.",
            "It has tin.",
            "It has iron, tin and lead, which is toxic.",
        ),
    ],
)
def test_other_items_go(sentence, fact, shorter):
    assert shorten(sentence, fact) == shorter


@pytest.mark.parametrize(
    ("sentence", "fact"),
    [
        ("It has metals such as iron, tin, zinc and lead.", "It has several metals."),
        ("It has iron, tin, zinc and lead.", "It has only tin."),
        ("It has iron, tin, zinc or lead.", "It has tin."),
        ("It has iron, allegedly, and tin.", "It has tin."),
        ("It has iron, according to legend, and tin.", "It has tin."),
        ("They made Ash (1985), Elm (1990) and Oak (1995).", "They made Oak in 1990."),
        ("After Curie died, Joliot, a chemist, won the prize.", "Curie won the prize."),
        ("The treaty (never signed in 1920) ended the war.", "The treaty ended the war."),
    ],
)
def test_what_may_deny_the_fact_stays(sentence, fact):
    assert shorten(sentence, fact) == sentence


WORDS = ["tin", "iron", "Oslo", "1990", "not", "which", "and", ",", ";", "(", ")", '"', "."]
texts = st.lists(st.sampled_from(WORDS), max_size=25).map(
    lambda words: " ".join(words).replace(" ,", ",").replace(" ;", ";")
)


@given(texts, st.sampled_from(["It has tin.", "It was in Oslo in 1990."]))
def test_no_term_of_the_fact_and_no_denial_is_lost_and_nothing_is_added(sentence, fact):
    shorter = shorten(sentence, fact)
    before, after = terms_of(sentence).keys(), terms_of(shorter).keys()
    assert before & terms_of(fact).keys() <= after <= before
    assert shorter.count("not") == sentence.count("not")
