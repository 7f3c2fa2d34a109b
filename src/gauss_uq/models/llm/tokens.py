"""Token counts without a tokenizer: a bound from above, a guess, and a bound from below."""

import math
import re
from collections.abc import Sequence

from gauss_uq.schema import Message

# What a chat template adds, a short default system prompt included.
_TEMPLATE_TOKENS = 112
_TURN_TOKENS = 16

_WORD = re.compile(r"[\u2e80-\ud7ff]{3}|[^\s\u2e80-\ud7ff]+")  # CJK has no spaces to count


def size(text: str) -> int:
    return len(text.encode())


def most_tokens(messages: Sequence[Message]) -> int:
    """No token is shorter than a byte."""
    return _TEMPLATE_TOKENS + sum(_TURN_TOKENS + size(turn.content) for turn in messages)


def likely_tokens(messages: Sequence[Message]) -> int:
    return sum(_TURN_TOKENS + likely_tokens_in(turn.content) for turn in messages)


def likely_tokens_in(text: str) -> int:
    """About right for Chinese, and a third too high for English prose."""
    return math.ceil(size(text) / 3)


def fewest_tokens(messages: Sequence[Message]) -> int:
    """No token spans two words."""
    return sum(len(_WORD.findall(turn.content)) for turn in messages)
