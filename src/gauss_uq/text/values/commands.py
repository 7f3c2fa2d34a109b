"""Comparing a command or a line of code with its counterpart in the evidence."""

from gauss_uq.text.values.shell import compare_shell
from gauss_uq.text.values.source_code import compare_code
from gauss_uq.text.values.words import CommandMatch, is_code, split_words

__all__ = ["CommandMatch", "compare_commands"]

# Alignment is quadratic, so a longer line has no counterpart.
_MAX_CLAIMED, _MAX_FOUND = 120, 400


def compare_commands(claimed: str, found: str) -> CommandMatch | None:
    """Compare a line with a line of code, or with a sentence that may hold one.

    None means that `found` is no counterpart: another program or subcommand, or unrelated code.
    """
    code = is_code(claimed)
    own, other = split_words(claimed, code=code), split_words(found, code=code)
    if not own or not other or len(own) > _MAX_CLAIMED:
        return None
    return (compare_code if code else compare_shell)(own, other[:_MAX_FOUND])
