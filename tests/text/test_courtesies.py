import pytest

from gauss_uq.text.courtesies import is_courtesy


@pytest.mark.parametrize(
    "text",
    [
        "Hi, welcome back!",
        "You're very welcome.",
        "I'll need your email address to find the order.",
    ],
)
def test_phrases_that_state_nothing(text):
    assert is_courtesy(text)


@pytest.mark.parametrize(
    "text",
    [
        "Welcome to Acme, the only approved clinic.",
        "You are welcome to take 500 mg more.",
        "We need your payment within 3 days.",
        "No problem has been found with this drug.",
    ],
)
def test_claims_that_start_like_them(text):
    assert not is_courtesy(text)
