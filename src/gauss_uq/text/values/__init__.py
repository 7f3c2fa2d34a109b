"""Exact checks: finding the values in a sentence, and comparing values and commands."""

from gauss_uq.text.values.commands import CommandMatch, compare_commands
from gauss_uq.text.values.compare import closeness, compare_values
from gauss_uq.text.values.find import find_values
from gauss_uq.text.values.value import Relation, Value, ValueKind
from gauss_uq.text.values.words import Word, command_words

__all__ = [
    "CommandMatch",
    "Relation",
    "Value",
    "ValueKind",
    "Word",
    "closeness",
    "command_words",
    "compare_commands",
    "compare_values",
    "find_values",
]
