"""Token counts without a tokenizer: a bound from above, a guess, and a bound from below."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from gauss_uq.schema import Message

# What a chat template adds, a short default system prompt included.
_TEMPLATE_TOKENS = 112
_TURN_TOKENS = 16
# Only the server knows what an image or a sound costs. This covers a large image on most models.
_MOST_MEDIA_TOKENS = 16_384
_LIKELY_MEDIA_TOKENS = 1000

_WORD = re.compile(r"[\u2e80-\ud7ff]{3}|[^\s\u2e80-\ud7ff]+")  # CJK has no spaces to count


def size(text: str) -> int:
    return len(text.encode())


def most_tokens(messages: Sequence[Message]) -> int:
    """No token is shorter than a byte."""
    return _TEMPLATE_TOKENS + sum(
        _TURN_TOKENS + size(_written(turn)) + sum(map(_most_media_tokens, turn.media))
        for turn in messages
    )


def _written(turn: Message) -> str:
    return turn.text + "".join(turn.other_fields.values())


def _most_media_tokens(part: dict[str, Any]) -> int:
    """A file may be all text."""
    return max(_MOST_MEDIA_TOKENS, len(json.dumps(part)) if part["type"] == "file" else 0)


def likely_tokens(messages: Sequence[Message]) -> int:
    return sum(
        _TURN_TOKENS + likely_tokens_in(_written(turn)) + _LIKELY_MEDIA_TOKENS * len(turn.media)
        for turn in messages
    )


def likely_tokens_in(text: str) -> int:
    """About right for Chinese, and a third too high for English prose."""
    return math.ceil(size(text) / 3)


def fewest_tokens(messages: Sequence[Message]) -> int:
    """No token spans two words."""
    return sum(len(_WORD.findall(turn.text)) for turn in messages)
