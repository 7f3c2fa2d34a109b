"""Sentences that only point elsewhere: "See the docs for more", "To discard the changes:"."""

from gauss_uq.text.claims import Claim
from gauss_uq.text.values import ValueKind, find_values
from gauss_uq.text.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    has_digit,
    is_clause,
    word_set,
    words_of,
)

_POINTING_WORDS = FUNCTION_WORDS | word_set(
    "see visit read check out find learn refer consult go look click follow please also more here "
    "further full complete all additional official latest detail details detailed information info "
    "available found listed documented described explained our your page pages site website link "
    "doc docs documentation guide guides reference manual article advisory instructions help "
    "online list source sources terms policy examples faq center centre"
)


def is_purpose(claim: Claim) -> bool:
    """Whether it only says what the next lines are for. In a sample, that is still evidence."""
    words = words_of(claim.text)
    is_plain = "," not in claim.text and not has_digit(claim.text) and AUXILIARIES.isdisjoint(words)
    return (
        claim.text.startswith("To ") and claim.text.endswith(":") and is_plain and len(words) <= 12
    )


def is_pointer(claim: Claim) -> bool:
    """Whether the claim has a link, and says no more than where to look."""
    labels = [link.label for link in claim.links]
    addresses = [value.text for value in find_values(claim.text) if value.kind is ValueKind.URL]
    if not labels + addresses or any(is_clause(each) or has_digit(each) for each in labels):
        return False
    rest = claim.text
    for piece in labels + addresses:
        rest = rest.replace(piece, " ")
    return set(words_of(rest.lower())) <= _POINTING_WORDS
