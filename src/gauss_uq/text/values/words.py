"""Splitting a command or a line of code into words."""

import re
from dataclasses import dataclass
from typing import NamedTuple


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
    """How a line compares with its counterpart. `missing` has the flags that only that one has."""

    similarity: float
    differences: tuple[Difference, ...]
    missing: tuple[str, ...] = ()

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
