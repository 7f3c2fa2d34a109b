"""Decide whether a sentence's facts can stand in for it. A claim they leave out goes unscored."""

import re
from collections import Counter
from collections.abc import Sequence

from gauss_uq.models.llm.tokens import size
from gauss_uq.text import is_refusal
from gauss_uq.text.short_answers import last_question

_BYTES_PER_FACT = 12
_LEAST_SHARE_OF_STEMS = 0.4

_NUMBER = re.compile(r"\d{2,}")
_DIGIT_SEPARATOR = re.compile(r"(?<=\d)[,.\s](?=\d{3}(?!\d))")
# The first four letters of a word, or one CJK character.
_STEM = re.compile(r"[\u3040-\ud7ff]|(?<![^\W\d_])[^\W\d_\u3040-\ud7ff]{4}")


def most_facts(sentence_bytes: int) -> int:
    """More facts than this from one sentence mean that the model ran on."""
    return 2 + sentence_bytes // _BYTES_PER_FACT


def usable_facts(
    sentences: Sequence[str], listed: Sequence[object], query: str | None
) -> list[list[str]]:
    """Each sentence's facts from the reply; none if they lose a figure or most of its words."""
    facts = [_clean(sentence, entry) for sentence, entry in zip(sentences, listed, strict=True)]
    return [
        found if _covers(" ; ".join(found), own) else []
        for found, own in zip(facts, _without_context(sentences, query), strict=True)
    ]


def _covers(facts: str, sentence: str) -> bool:
    stems = _stems(sentence)
    keeps_words = len(stems & _stems(facts)) >= _LEAST_SHARE_OF_STEMS * len(stems)
    return keeps_words and _numbers(sentence) <= _numbers(facts)


def _without_context(sentences: Sequence[str], query: str | None) -> list[str]:
    """What each sentence says itself, without a heading or a query that was put before it."""
    headings = Counter(sentence.rpartition(": ")[0] for sentence in sentences)
    question = last_question(query)
    own = []
    for sentence in sentences:
        heading, _, rest = sentence.rpartition(": ")
        text = rest if headings[heading] > 1 else sentence
        own.append(text.replace(question, "") if question else text)
    return own


def _clean(sentence: str, entry: object) -> list[str]:
    listed = [entry] if isinstance(entry, str) else entry
    if not isinstance(listed, list) or not all(isinstance(fact, str) for fact in listed):
        return []
    facts = list(dict.fromkeys(" ".join(fact.split()) for fact in listed if re.search(r"\w", fact)))
    refuses = any(map(is_refusal, facts)) and not is_refusal(sentence)
    return [] if refuses or len(facts) > most_facts(size(sentence)) else facts


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(_DIGIT_SEPARATOR.sub("", text)))


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text.casefold()))
