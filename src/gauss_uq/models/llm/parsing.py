"""Turn a model's reply into a verdict, a rating or JSON. What is unclear becomes None."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gauss_uq.models.llm.replies import Choice, TokenLogprobs, load_json

VerdictProbabilities = tuple[float, float]  # of support and of contradiction

SUPPORTED: VerdictProbabilities = (1.0, 0.0)
CONTRADICTED: VerdictProbabilities = (0.0, 1.0)
NOT_MENTIONED: VerdictProbabilities = (0.0, 0.0)

_VERDICTS = {
    **dict.fromkeys(("yes", "supported"), SUPPORTED),
    **dict.fromkeys(("no", "contradicted"), CONTRADICTED),
    # Some tokenizers split "Unknown", and only its first token is asked for.
    **dict.fromkeys(("unknown", "un", "unk", "not", "not_mentioned"), NOT_MENTIONED),
}
# The word must end its clause: "Yes/No", "No idea" and "Yes, but…" are not verdicts.
_FIRST_WORD = re.compile(
    r"""[\s*_`"'#]*(?:(?:answer|verdict):[\s*_`"']*)?"""
    r"""(?P<word>not(?=[ _-]mentioned)|[a-z]+(?=[*_`"']*(?:[.,;!\n]|\s+[-–—(]|\s*$)))"""
    r"""(?!\W*(?:but|only|part(?:ial)?ly|in part)\b)""",
    re.IGNORECASE,
)
_NAMED_NUMBER = re.compile(r"(?:claim|sentence)[ _]?(?=\d+$)", re.IGNORECASE)
_RATING = re.compile(
    r"""[\s*_`"']*(?:[a-z ]{1,20}:[\s*]*)?(\d+(?:\.\d+)?)"""
    r"""(?:\s*(?:/|out of)\s*10)?[*_`"']*(?:[.,]?\s*$|[.,]\s|\s*\n|\s+[(–—])""",
    re.IGNORECASE,
)


def read_verdict(choice: Choice) -> VerdictProbabilities | None:
    """The judge's word, weighed by its log-probabilities if the server sent them."""
    word = _first_word(choice)
    if word not in _VERDICTS:
        return None
    mass: dict[VerdictProbabilities, float] = defaultdict(float)
    for other, probability in _first_word_odds(choice, word).items():
        if other in _VERDICTS:
            mass[_VERDICTS[other]] += probability
    if not mass[_VERDICTS[word]]:
        return _VERDICTS[word]
    total = sum(mass.values())
    return mass[SUPPORTED] / total, mass[CONTRADICTED] / total


def read_label(label: object) -> VerdictProbabilities | None:
    """One entry of a batch reply."""
    if isinstance(label, dict):
        label = label.get("verdict")
    if not isinstance(label, str):
        return None
    return _VERDICTS.get(re.sub(r"[ -]", "_", label.strip(" .").lower()))


def read_doubt(choice: Choice) -> float | None:
    """1 - P("true") at the reply's first word. None without log-probabilities."""
    word = _first_word(choice)
    if word not in ("true", "false"):
        return None
    odds = _first_word_odds(choice, word)
    return max(1.0 - odds.get("true", 0.0), 0.0) if odds else None


def read_rating(choice: Choice) -> float | None:
    """1 - rating / 10."""
    match = None if choice.may_be_thinking else _RATING.match(choice.text)
    if match is None or float(match[1]) > 10:
        return None
    return 1.0 - float(match[1]) / 10


def read_json(choice: Choice) -> Any:
    """The reply's JSON, which may stand in a code fence or among remarks."""
    if choice.truncated:
        return None
    text = choice.text
    # Bare JSON goes first, as a string inside it may hold a thinking tag.
    bracketed = (text[text.find(left) : text.rfind(right) + 1] for left, right in ("{}", "[]"))
    for candidate in (choice.content, text, *bracketed):
        with suppress(ValueError, RecursionError):
            return load_json(candidate)
    return None


def read_numbered(choice: Choice, count: int) -> list[Any]:
    """The values for items 1 to `count`, with None for each that the reply lacks."""
    document = read_json(choice)
    if isinstance(document, dict) and len(document) == 1 and not _number(*document).isdigit():
        (document,) = document.values()  # wrapped, as in {"verdicts": ...}
    if isinstance(document, list) and all(isinstance(entry, dict) for entry in document):
        document = {str(entry.get("claim")): entry for entry in document}
    if isinstance(document, dict):
        document = {_number(key): value for key, value in document.items()}
    if isinstance(document, list) and len(document) == count:
        return document  # a list of any other length can't be lined up
    numbers = [str(number) for number in range(1, count + 1)]
    if isinstance(document, dict) and "0" not in document:
        return [document.get(number) for number in numbers]
    return [None] * count


def _number(key: str) -> str:
    """Without a schema to hold them, models copy the prompt's "Claim 1"."""
    return _NAMED_NUMBER.sub("", key)


def _first_word(choice: Choice) -> str | None:
    match = None if choice.may_be_thinking else _FIRST_WORD.match(choice.text)
    return match["word"].lower() if match else None


def _first_word_odds(choice: Choice, word: str) -> Mapping[str, float]:
    """The probability of each word in the place of the answer's first; empty if unknown."""
    token = _first_word_token(choice)
    if token is None or not _plain(token.token) or not word.startswith(_plain(token.token)):
        return {}
    listed = token.top_logprobs or []
    is_listed = any(other.token == token.token for other in listed)
    odds: dict[str, float] = defaultdict(float)
    for other in listed if is_listed else [token, *listed]:
        if other.logprob is not None and other.logprob <= 1e-3:  # false for NaN
            spelling = word if other.token == token.token else _plain(other.token)
            odds[spelling] += math.exp(other.logprob)
    return odds


def _first_word_token(choice: Choice) -> TokenLogprobs | None:
    """Log-probabilities cover the thinking too, so the answer is looked for from the end."""
    match = _FIRST_WORD.match(choice.text)
    start = "".join(token.token for token in choice.tokens).rfind(choice.text)
    if match is None or start < 0:
        return None
    offset = start + match.start("word")
    for token in choice.tokens:
        offset -= len(token.token)
        if offset < 0:
            return token
    return None


def _plain(token: str) -> str:
    return token.strip(" \n\t*_`\"'.▁Ġ").lower()
