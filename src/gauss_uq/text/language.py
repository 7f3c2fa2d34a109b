"""Whether English-only models can be trusted with a text."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

from gauss_uq.text.thinking import strip_thinking

# A text with no clue to its language, such as "1912", gets 0.007 for each of 140 languages.
_LEAST_PROBABILITY = 0.003
_ENOUGH_CHARACTERS = 5_000


def looks_english(text: str) -> bool:
    """True also when the text is too short to tell."""
    probabilities = dict(_identifier().rank(strip_thinking(text)[:_ENOUGH_CHARACTERS]))
    return bool(probabilities["en"] >= _LEAST_PROBABILITY)


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
