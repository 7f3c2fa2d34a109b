"""Markup that takes a document's words back: struck-out text, and boxes that aren't ticked."""

import re

_STRUCK = re.compile(
    r"(?<!~)~~(?=[^\s~])(?:[^~\n]|~(?!~)|\n(?!\s*\n)){1,2000}+~~(?!~)"
    r"|(?i:<(del|s|strike)(?: [^<>]{0,200})?>[^<]{0,2000}+(?:<(?!/?\1\b)[^<]{0,2000}+){0,20}+</\1>)"
)
_UNTICKED = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)])[ \t]++)?(?:\[ \]|☐)")
_FILLER = "\u200b"  # unlike spaces, it can't indent a line into a block of code
_LONGEST_ITEM = 500  # characters


def mask_struck(text: str) -> str:
    """The text with its struck-out parts blanked, and every offset as it was."""
    return _STRUCK.sub(lambda found: re.sub(r".", _FILLER, found[0]), text)


def unmasked(text: str) -> str:
    """Words from a masked text, without the blanks."""
    return " ".join(text.replace(_FILLER, "").split()) if _FILLER in text else text


def is_unticked(source: str, position: int) -> bool:
    """Whether the line at that position is a checklist's open item."""
    line = source.rfind("\n", max(position - _LONGEST_ITEM, 0), position) + 1
    return bool(_UNTICKED.match(source, line)) and position - line <= _LONGEST_ITEM
