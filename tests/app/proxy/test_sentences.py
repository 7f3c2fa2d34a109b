"""Where a reply that is still being written may be cut for a check."""

import pytest

from gauss_uq_app.proxy.sentences import finished_sentences


@pytest.mark.parametrize(
    ("finished", "rest"),
    [
        ("", "Shoes cost $60."),
        ("", "Shoes cost $60. [1"),
        ("", "Ask Dr. Verne about"),
        ("Shoes cost $60. [1]", " Boots cost"),
        ("Shoes cost $60. Boots cost $90.", " Laces"),
        ("Prices:\n\n- Shoes cost $60", "\n- Boots cost"),
        ("Item | Price\n---|---\nShoes | $60", "\nBoots | $9"),
        ("", "Shoes can be returned within thirty days of the\ndelivery"),
        ("", '{"note": "Shoes cost $60. Boots'),
        ("Shoes cost $60.", "\n\n```\nBoots cost $90. Laces"),
    ],
)
def test_only_whole_claims_are_finished(finished, rest):
    assert finished_sentences(finished + rest) == finished


def test_thinking_is_never_finished():
    assert finished_sentences("<think>Shoes cost $60. Boots") == ""
    assert finished_sentences("<think>Hmm.</think>Shoes cost $60. Boots") == "Shoes cost $60."
