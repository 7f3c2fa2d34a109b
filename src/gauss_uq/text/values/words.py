"""Splitting a command or a line of code into words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gauss_uq.text.values.context import word_set


@dataclass(frozen=True, slots=True)
class Word:
    """A word without its quotes. The span, in the line, includes them."""

    text: str
    span: tuple[int, int]
    quoted: bool = False


class Difference(NamedTuple):
    """A span in the claimed line, and the counterpart's word there. None means an extra word."""

    span: tuple[int, int]
    expected: str | None


@dataclass(frozen=True, slots=True)
class CommandMatch:
    """How a line compares with its counterpart. To have no differences is not to be the same.

    Attributes:
        missing: The flags that only the counterpart has.
        is_same: Nothing of substance differs, in either direction.
        swaps: Other words in an otherwise identical line, which may be their author's choice.
        is_drastic: The line is its counterpart with a forcing flag, or without its condition.
    """

    similarity: float
    differences: tuple[Difference, ...]
    missing: tuple[str, ...] = ()
    is_same: bool = False
    swaps: tuple[Difference, ...] = ()
    is_drastic: bool = False

    @property
    def only_extra(self) -> bool:
        """Whether the claimed line differs only by having more words."""
        return bool(self.differences) and all(d.expected is None for d in self.differences)


_PROMPT = re.compile(
    r"\s*(?:\(\w{1,30}\) )?(?:(?:[\w.-]{1,40}@[\w.:~/-]{1,80})?[$%❯] |>>> |> |\w{1,12}=?[>#] "
    r"|(?:PS )?[A-Z]:\\[^>]{0,80}> ?)?"
)
_STRING = (
    r"""(?P<string>"(?:[^"\\\n]|\\.){0,400}"|(?<!\w\w)'[^'\n]{0,400}'(?!\w)|“[^“”\n]{0,400}”)"""
)
_COMMENT = r"(?P<comment>(?<!\S)(?:#(?![\da-fA-F]{3,8}\b|include|define)|// |/\*).*)"
_SHELL = re.compile(
    rf"{_COMMENT}|{_STRING}|<[A-Za-z][\w -]{{0,40}}>|&&|\|\||\d?>>?(?:&\d)?|[|;<=()]"
    r"""|[^\s|;<>=()"“`'&]+|[^\s`]"""
)
_CODE = re.compile(
    rf"{_COMMENT}|(?P<remark>(?<!\S)-- .*)|{_STRING}|\d+(?:\.\d+)?(?:e-\d)?\w*|[$@]?\w+"
    r"|[=!]==?|[<>+*/%|&:-]=|=>|->|<>|<<|>>|&&|\|\||\*\*|//|\+\+|--|::|\?\?|[^\s`]"
)
_LOOKS_LIKE_CODE = re.compile(
    r"""[\w\]][(\[]|^\w+=[(\[]|\s(?:[-+*/:!=<>]?==?)\s|[:{;]\s*$|^\s*[\w"-]+: """
    r"|^\s*(?i:select|insert into|delete from|update \w+ set"
    r"|(?:create|alter|drop) (?:table|index))\s"
    r"|^\s*(?:[\d*][\d*/,-]* ){4}"  # a cron schedule
    r"|^\s*(?:import|from|return|const|let|var|def|class|raise|throw)\s"
)
_STRINGS = re.compile(_STRING)
PROSE_WORDS = word_set(
    "to and or which that then if will for in from with so is are does when instead but as on "
    "the a an it this you command lets shows lists removes creates because before after - – — ( )"
)
_SENTENCE = re.compile(r"""^[A-Z][a-z]*,? [A-Za-z`]|[\w)\]"'`;][.!?]$""")
_WARNS = re.compile(r"(?i)\b(?:never|not|avoid|instead of|rather than|unlike)\b|n['’]t\b")
_PLACEHOLDER = re.compile(
    r"^[<{\[$]|\.\.\.|path/to|(?i:(?<![a-z])(?:my(?!sql)|your|example|foo|bar\b|sample|demo))"
    r"|(?i:name\b)|^[A-Z]+_[A-Z_]+$"
)


def is_code(line: str) -> bool:
    """Whether the line is in a programming language, and not a shell command."""
    start = _start(line)
    bare = _STRINGS.sub("s", line[start:]).partition(" # ")[0]
    return bool(_LOOKS_LIKE_CODE.search(bare)) and not re.match(r"[\w. -]{1,80} --?[A-Za-z]", bare)


def _start(line: str) -> int:
    prompt = _PROMPT.match(line)
    return prompt.end() if prompt else 0


def command_words(line: str) -> tuple[Word, ...]:
    """The words of a command or a line of code, without prompt, comment and quotes."""
    return split_words(line, code=is_code(line))


def split_words(line: str, *, code: bool) -> tuple[Word, ...]:
    words = []
    for match in (_CODE if code else _SHELL).finditer(line, _start(line)):
        if match["string"]:
            words.append(Word(match[0][1:-1], match.span(), quoted=True))
        elif not match.lastgroup and match[0] != "\\":
            words.append(Word(match[0], match.span()))
    while words and words[-1].text == ";":
        words.pop()
    return tuple(words)


def is_quoted_whole(text: str, before: Sequence[Word], after: Sequence[Word]) -> bool:
    """Whether the words around a command are only a sentence that offers it."""
    if not before and not after:
        return True
    if not _SENTENCE.search(text):
        return False
    if before and (
        _WARNS.search(text[: before[-1].span[1]])
        or not re.search(r"[A-Za-z,:(]$", before[-1].text)
        or before[-1].text in ("sudo", "xargs", "await")
    ):
        return False
    rest = text[after[0].span[0] :] if after else ""
    ends = re.match(r";?[.,:!)]*(?:\s|$)", rest)
    return bool(ends) or (after[0].text in PROSE_WORDS and after[0].text not in ("(", "-"))


def is_placeholder(word: str) -> bool:
    return bool(_PLACEHOLDER.search(word))


def is_near_miss(a: str, b: str) -> bool:
    """Whether one letter is added, dropped, changed or swapped with the next."""
    own, other = (re.split(r"([\W_])", word) for word in (a, b))
    parts = [(x, y) for x, y in zip(own, other, strict=False) if x != y]
    if len(own) != len(other) or len(parts) != 1:
        return False
    a, b = parts[0]  # Short parts are alike by chance, as in `a.txt` and `b.txt`.
    if a.lower() == b.lower() or min(len(a), len(b)) < 5:
        return False
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    while a and b and a[-1] == b[-1]:
        a, b = a[:-1], b[:-1]
    return (a + b).isalpha() and (max(len(a), len(b)) == 1 or (len(a) == 2 and a == b[::-1]))
