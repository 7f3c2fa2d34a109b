"""The stemmer of scoring version 1.

Both versions split an answer in the same way, so the text stage has to keep this stemmer. Snowball
would put a heading in front of other statements, and so move the scores of stored calibrations.
"""

import re

from gauss_uq.text.words import FUNCTION_WORDS, UNSPACED, has_digit, words_of

_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|s|e|y|ie[sd])$")
_STEM_LENGTH = 6


def v1_stem(word: str) -> str:
    """The first six letters of a word in lower case, without its ending."""
    return _ENDING.sub("", word)[:_STEM_LENGTH]


def v1_stems(text: str) -> list[str]:
    """The stems of the words that carry meaning; pairs of characters in unspaced scripts."""
    found = []
    for word in words_of(text.casefold()):
        word = word.removesuffix("'s")
        if UNSPACED.search(word):
            found += [word[index : index + 2] for index in range(max(1, len(word) - 1))]
        elif word not in FUNCTION_WORDS:
            found.append(word if has_digit(word) else v1_stem(word))
    return found
