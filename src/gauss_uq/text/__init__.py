"""Answers as chat models write them: claims, their places, and the text that a filter leaves."""

from gauss_uq.text.answer import ParsedAnswer, drop_unfinished_sentence, is_refusal, parse_answer
from gauss_uq.text.citations import without_citations
from gauss_uq.text.claims import Cell, Claim, CodeLine, Link, Span
from gauss_uq.text.language import looks_english
from gauss_uq.text.locate import count_uncovered, locate_facts
from gauss_uq.text.removal import PlacedFact, remove_facts
from gauss_uq.text.thinking import strip_thinking
from gauss_uq.text.unchecked import Skipped, find_unchecked

__all__ = [
    "Cell",
    "Claim",
    "CodeLine",
    "Link",
    "ParsedAnswer",
    "PlacedFact",
    "Skipped",
    "Span",
    "count_uncovered",
    "drop_unfinished_sentence",
    "find_unchecked",
    "is_refusal",
    "locate_facts",
    "looks_english",
    "parse_answer",
    "remove_facts",
    "strip_thinking",
    "without_citations",
]
