"""Whether English-only models can be trusted with a text."""

import unicodedata

from gauss_uq.text.thinking import strip_thinking
from gauss_uq.text.words import FUNCTION_WORDS, word_set, words_of

# Common words of other languages in Latin script, none of them common in English.
_FOREIGN = word_set(
    "el la los las del es una un fue por con que en y se su está "
    "le les des est une et du dans été il elle au sur qui pour à "
    "der das und ist ein eine wurde von den dem im mit nicht auf er sie zu aus "
    "di della è che nel si gli stata stato da em uma foi não os na é um fica "
    "het een van zijn werd staat och är att på av det som og ett "
    "jest się w z nie je ve bir bu ile için yang dan adalah ini dari pada "
    "là của và ở được oli ja az egy este și în de"
)
_SHARED = word_set("a an in on as i am was do to is s will be her by for had at")
_PARTICLES = word_set("de del della da di du la van von der y")
_ENGLISH = FUNCTION_WORDS - _SHARED
_FEWEST_LETTERS = 4
_ENOUGH_CHARACTERS = 5_000


def looks_english(text: str) -> bool:
    """True also when the text is too short to tell."""
    sample = strip_thinking(text)[:_ENOUGH_CHARACTERS]
    letters = [char for char in sample if char.isalpha()]
    other_script = sum(
        not char.isascii() and not unicodedata.name(char, "").startswith("LATIN")
        for char in letters
    )
    if other_script >= min(_FEWEST_LETTERS, max(2, len(letters))) and (
        other_script > 0.3 * len(letters)
    ):
        return False
    words = words_of(sample)
    english = sum(word.lower() in _ENGLISH for word in words)
    english += sum(word in _SHARED for word in words) // 2
    # Names such as "Rio de Janeiro" keep their particles in English.
    foreign = sum(
        word.lower() in _FOREIGN
        and not (0 < index < len(words) - 1 and words[index - 1].istitle() and word in _PARTICLES)
        and (word.islower() or index == 0)
        for index, word in enumerate(words)
    )
    foreign += sum(word.islower() and not word.isascii() for word in words)
    return foreign < 2 or foreign <= english
