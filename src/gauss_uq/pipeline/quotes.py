"""Choose the sentence of a sample to quote for a fact."""

import re
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from gauss_uq.models.protocols import Passage

_WORD = re.compile(r"\w+")


def closest_sentences(facts: Passage, reference: Passage) -> NDArray[np.intp]:
    """For each fact, the index of the reference's closest sentence.

    Embeddings alone favour any sentence that names the subject over "It was completed in 1889",
    so shared words count too, and the rarer in the two answers, the more.
    """
    closeness = facts.vectors @ reference.vectors.T
    sentences_with = defaultdict(list)
    for index, sentence in enumerate(reference.statements):
        for word in _words(sentence):
            sentences_with[word].append(index)
    words_by_fact = [_words(fact) for fact in facts.statements]
    facts_with = Counter(word for words in words_by_fact for word in words)
    for row, words in zip(closeness, words_by_fact, strict=True):
        weights = {word: 1 / (facts_with[word] + len(sentences_with[word])) for word in words}
        total = sum(weights.values())
        for word, weight in weights.items():
            if sentences_with[word]:
                row[sentences_with[word]] += weight / total
    return np.asarray(closeness.argmax(axis=1))


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text.casefold())))
