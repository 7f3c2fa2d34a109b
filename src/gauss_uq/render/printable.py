"""Users' text, made safe to show: no character in it may act on what is around it."""

import re

# Control characters but tab and line feed, those that reorder text, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_EXCERPT = 200


def printable(text: str) -> str:
    """`text` with a replacement mark for each character that a terminal or page would act on."""
    return _ACTIVE.sub("\ufffd", re.sub("\r\n?", "\n", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def excerpt(text: str) -> str:
    """The start of `text` on one line, in quotation marks."""
    line = one_line(text)
    return f'"{line}"' if len(line) <= _LONGEST_EXCERPT else f'"{line[:_LONGEST_EXCERPT]}..."'
