"""Answers as chat models write them: claims, their places, and the text that a filter leaves."""

from gauss_uq.text.answer import (
    Claim,
    ParsedAnswer,
    drop_unfinished_sentence,
    is_refusal,
    parse_answer,
)
from gauss_uq.text.language import looks_english
from gauss_uq.text.locate import count_uncovered, locate_facts
from gauss_uq.text.removal import PlacedFact, remove_facts
from gauss_uq.text.thinking import strip_thinking

__all__ = [
    "Claim",
    "ParsedAnswer",
    "PlacedFact",
    "count_uncovered",
    "drop_unfinished_sentence",
    "is_refusal",
    "locate_facts",
    "looks_english",
    "parse_answer",
    "remove_facts",
    "strip_thinking",
]
