from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gauss_uq.models.local.files import find_model
from gauss_uq.models.local.tokens import count_tokens, plain_tokenizer, split_to_fit
from gauss_uq.retrieval.subjects import find_subjects
from gauss_uq.retrieval.v1.comparisons import compare
from gauss_uq.retrieval.v1.premises import closest_sentences
from gauss_uq.retrieval.v1.terms import terms_of
from gauss_uq.run import Run
from gauss_uq.settings import Settings
from support.local_models import passage


@cache
def tokenizer():
    folder = find_model(Settings().nli_model_of(1), "nli_model").folder
    return plain_tokenizer((folder / "tokenizer.json").read_text("utf-8"))


def comparison(fact, *sample):
    return next(compare(passage(fact), [passage(*sample)], Run()))[0]


@given(st.text(max_size=300), st.integers(8, 40))
def test_pieces_fit_and_lose_nothing(text, size):
    pieces = split_to_fit(tokenizer(), text, size)
    assert "".join(pieces) == text
    assert all(count_tokens(tokenizer(), piece) <= size for piece in pieces)


def test_a_special_token_in_a_text_is_text():
    ids = tokenizer().encode("a </s> b", add_special_tokens=False).ids
    assert tokenizer().token_to_id("</s>") not in ids


@pytest.mark.parametrize(
    ("sentences", "last"),
    [
        (["The Eiffel Tower is tall.", "It opened in 1889."], "The Eiffel Tower opened in 1889."),
        (["The Eiffel Tower is tall.", "The tower is iron."], "The Eiffel Tower is iron."),
        (["Marie Curie (1867–1934) was a chemist.", "Curie won."], "Marie Curie won."),
        (
            ["Marie Curie was a chemist.", "In 1903, her work won."],
            "In 1903, Marie Curie's work won.",
        ),
        (["Marie Curie was a chemist.", "The prize was new.", "She won."], "Marie Curie won."),
        (["Rome is old.", "Oslo is cold.", "It has fjords."], "Oslo has fjords."),
        (["Rome is old.", "A new bridge opened.", "It is long."], "It is long."),
        (["Rome is old.", "Nero burned it.", "It grew."], "Rome grew."),
        (["It is long."], "It is long."),
    ],
)
def test_a_sentence_gets_its_subject(sentences, last):
    sentence = find_subjects(sentences)[-1]
    assert sentence.naming(sentence.subject) == last


@given(st.lists(st.text(max_size=40) | st.sampled_from(["It is.", "The X is.", "A, he is."])))
def test_any_text_has_subjects_and_terms(texts):
    for text, sentence in zip(texts, find_subjects(texts), strict=True):
        assert sentence.naming(None) == text
        assert "" not in terms_of(sentence.naming(sentence.subject))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("on 4th Jan 1,500", "January 04, 1500"),
        ("three studies", "3 study"),
        ("in Zürich", "in Zurich"),
        ("in the U.S.", "in the US"),
        ("2.50", "2.5"),
    ],
)
def test_spellings_of_one_term_match(first, second):
    assert terms_of(first).keys() == terms_of(second).keys() != set()


def test_terms_have_kinds_and_a_label_is_no_name():
    kinds = terms_of("Early Life: born in Oslo in 1950")
    assert list(kinds.values()) == ["word", "word", "word", "name", "number"]


def test_a_second_sentence_joins_only_if_it_adds_to_the_first():
    sample = ["Ada Byron was born in London.", "She liked horses.", "She died in 1852."]
    assert comparison("Ada Byron was born in London.", *sample).pair.premise == sample[0]
    both = comparison("Ada Byron, born in London, died in 1852.", *sample)
    assert both.pair.premise == "Ada Byron was born in London. Ada Byron died in 1852."


def test_a_middle_name_is_not_another_person():
    found = comparison("Ada Byron was a writer.", "Ada King Byron was a writer.")
    assert found.pair.premise == "Ada Byron was a writer."


def test_counts_what_the_sample_lacks():
    found = comparison("She moved to Oslo in 1950.", "She moved to the United States in 1960.")
    assert (found.missing_numbers, found.missing_names, found.numbers_clash) == (1, 1, True)
    assert comparison("She moved to the US.", "She moved to the United States.").missing_names == 0
    assert comparison("She moved to the United States.", "She moved to the US.").missing_names == 0


@pytest.mark.parametrize("colour", ["It is painted orange.", "Its colour is orange."])
def test_the_closest_sentence_is_about_the_claim_and_not_just_its_subject(colour):
    sample = passage("The Golden Gate Bridge is in San Francisco.", "It opened in 1937.", colour)
    facts = passage("The Golden Gate Bridge is painted bright green.")
    assert closest_sentences(facts, [sample], Run()) == [[2]]


def test_a_pair_that_is_a_little_near_in_both_meaning_and_words_is_related():
    sample = "Once the organism spreads, the immune response can produce Bell's palsy and carditis."
    found = comparison("It can cause facial palsy.", sample)
    assert max(found.cosine, found.coverage) < 0.5
    assert found.is_related
