"""Cut documents into passages, and rank those by the words that they share with a query."""

from collections.abc import Iterable, Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

_PASSAGE_CHARS = 900
_OVERLAP_CHARS = 250
# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"


class WordIndex:
    """A TF-IDF index of texts.

    Raises:
        ValueError: The texts hold no word to search for.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._words = TfidfVectorizer(
            token_pattern=_WORD, stop_words="english", strip_accents="unicode", sublinear_tf=True
        )
        self._weights = self._words.fit_transform(texts)

    def search(self, query: str, count: int) -> list[int]:
        """The positions of up to `count` texts that share a word with the query, best first."""
        overlap = (self._weights @ self._words.transform([query]).T).toarray().ravel()
        best = np.argsort(-overlap, kind="stable")[:count]
        return [int(position) for position in best if overlap[position] > 0]


def split_into_passages(text: str) -> Iterator[str]:
    """Overlapping windows, so that a sentence cut by one is whole in the next."""
    text = " ".join(text.split())
    start = 0
    while start < len(text):
        end = _at_space(text, start + _PASSAGE_CHARS)
        yield text[start:end].strip()
        start = end if end >= len(text) else _at_space(text, end - _OVERLAP_CHARS)


def _at_space(text: str, position: int) -> int:
    space = text.find(" ", position, position + 40)
    return position if space < 0 else space
