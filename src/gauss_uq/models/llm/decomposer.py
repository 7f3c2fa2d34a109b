"""Break sentences into atomic facts, a piece of the answer at a time."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from gauss_uq.models.llm import prompts
from gauss_uq.models.llm.causes import find_causes
from gauss_uq.models.llm.client import ChatClient, second_try
from gauss_uq.models.llm.failures import ContextOverflowError
from gauss_uq.models.llm.reading import read_numbered
from gauss_uq.models.llm.tokens import size
from gauss_uq.models.llm.waiting import in_parallel
from gauss_uq.run import Run
from gauss_uq.text import is_refusal

PIECE_SENTENCES = 25
PIECE_BYTES = 4000

_BYTES_PER_FACT = 12
_NUMBER = re.compile(r"\d{2,}")
_DIGIT_SEPARATOR = re.compile(r"(?<=\d)[,.\s](?=\d{3}(?!\d))")


def pieces(sentences: Sequence[str]) -> list[range]:
    """The sentences of each call. A sentence that is too long for a piece goes alone."""
    found: list[range] = []
    used = 0
    for index, sentence in enumerate(sentences):
        used += size(sentence)
        if found and used <= PIECE_BYTES and len(found[-1]) < PIECE_SENTENCES:
            found[-1] = range(found[-1].start, index + 1)
        else:
            found.append(range(index, index + 1))
            used = size(sentence)
    return found


def most_facts(sentence_bytes: int) -> int:
    """More facts than this from one sentence mean that the model ran on."""
    return 2 + sentence_bytes // _BYTES_PER_FACT


def earlier_text(sentences: Sequence[str], start: int) -> str | None:
    """What pronouns in a later piece may point to: the opening, and what came just before."""
    return " ".join(sentences[i] for i in sorted({0, start - 2, start - 1}) if 0 <= i < start)


class LLMDecomposer:
    def __init__(self, client: ChatClient) -> None:
        self._client = client

    @property
    def name(self) -> str:
        return self._client.model

    def decompose(self, sentences: Sequence[str], query: str | None, run: Run) -> list[list[str]]:
        parts = in_parallel(
            lambda piece: self._decompose_piece(sentences, piece, query, run),
            pieces(sentences),
            self._client.threads,
        )
        facts = [sentence_facts for part in parts for sentence_facts in part]
        if not all(facts):
            run.warn(
                "decomposition_fallback",
                "The decomposer gave no usable facts for some sentences, even on a second try. "
                "Those sentences were scored whole.",
            )
        return facts

    def causal_edges(self, facts: Sequence[str], run: Run) -> list[tuple[int, int]]:
        return find_causes(self._client, facts, run)

    def _decompose_piece(
        self, sentences: Sequence[str], piece: range, query: str | None, run: Run
    ) -> list[list[str]]:
        own = [sentences[index] for index in piece]
        chat = prompts.decompose(own, earlier_text(sentences, piece.start), query)
        key = self._client.key("facts", run, chat.messages[0].content)
        if (stored := run.cache.get_many([key])[0]) is not None:
            return list(json.loads(stored))
        facts: list[list[str]] = [[] for _ in own]
        try:
            for choice in self._client.answers([chat, second_try(chat)], run):
                usable = _usable(own, read_numbered(choice, len(own)), query)
                facts = [old or new for old, new in zip(facts, usable, strict=True)]
                if all(facts):
                    break
        except ContextOverflowError:
            if len(piece) > 1:
                middle = len(piece) // 2
                facts = [
                    sentence_facts
                    for half in (piece[:middle], piece[middle:])
                    for sentence_facts in self._decompose_piece(sentences, half, query, run)
                ]
        if all(facts):
            run.cache.set_many({key: json.dumps(facts).encode()})
        return facts


def _usable(
    sentences: Sequence[str], listed: Sequence[object], query: str | None
) -> list[list[str]]:
    """Each sentence's facts, or none where they can't stand in for it."""
    facts = [_clean(sentence, entry) for sentence, entry in zip(sentences, listed, strict=True)]
    # A figure that no fact carries is a claim that would go unscored. One that is in the query
    # or in several sentences, as a heading's is, may be mere context.
    counts = Counter(number for sentence in sentences for number in _numbers(sentence))
    context = _numbers(query or "") | {number for number, count in counts.items() if count > 1}
    return [
        found if _numbers(sentence) <= context | _numbers(" ; ".join(found)) else []
        for sentence, found in zip(sentences, facts, strict=True)
    ]


def _clean(sentence: str, entry: object) -> list[str]:
    listed = [entry] if isinstance(entry, str) else entry
    if not isinstance(listed, list) or not all(isinstance(fact, str) for fact in listed):
        return []
    facts = list(dict.fromkeys(" ".join(fact.split()) for fact in listed if re.search(r"\w", fact)))
    refuses = any(map(is_refusal, facts)) and not is_refusal(sentence)
    return [] if refuses or len(facts) > most_facts(size(sentence)) else facts


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(_DIGIT_SEPARATOR.sub("", text)))
