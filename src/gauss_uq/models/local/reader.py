"""Reading pairs with the NLI model: each distinct pair once, whatever its length."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gauss_uq.models.local.classifier import CONTRADICTED, NEUTRAL, SUPPORTED, Classifier, Pair
from gauss_uq.models.local.lanes import Lanes, batch_by_length
from gauss_uq.models.local.tokens import count_tokens, split_to_fit
from gauss_uq.run import Run

LogProbabilities = NDArray[np.float32]

_WINDOWS_READ = 3  # of an overlong premise: those with most of the hypothesis's tokens
_PAIRS_AT_ONCE = 2048  # bounds the memory of a huge job


def read_pairs(
    classifier: Classifier, lanes: Lanes, pairs: Sequence[Pair], run: Run
) -> Iterator[dict[Pair, LogProbabilities]]:
    """Yield, batch by batch, the pairs that are finished."""
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        yield from _read(classifier, lanes, pairs[start : start + _PAIRS_AT_ONCE], run)


def _read(
    classifier: Classifier, lanes: Lanes, pairs: Sequence[Pair], run: Run
) -> Iterator[dict[Pair, LogProbabilities]]:
    parts = []
    for pair in pairs:
        run.check()
        parts += [(pair, part) for part in _fit(classifier, pair)]
    encodings = [classifier.encode(part) for _, part in parts]
    unread = Counter(pair for pair, _ in parts)
    readings: dict[Pair, dict[str, list[LogProbabilities]]] = {pair: {} for pair in pairs}
    for batch, outputs in lanes.map(
        lambda batch: classifier.classify([encodings[index] for index in batch]),
        batch_by_length([len(encoding.ids) for encoding in encodings], classifier.batch_tokens),
        run,
    ):
        finished = {}
        for index, output in zip(batch, outputs, strict=True):
            pair, part = parts[index]
            readings[pair].setdefault(part.hypothesis, []).append(output)
            unread[pair] -= 1
            if not unread[pair]:
                finished[pair] = _all_of([_any_of(piece) for piece in readings[pair].values()])
        yield finished


def _fit(classifier: Classifier, pair: Pair) -> list[Pair]:
    """The pair itself, or every piece of its hypothesis with the premise's closest windows."""
    tokenizer, window = classifier.tokenizer, classifier.window
    if sum(count_tokens(tokenizer, text) for text in pair) <= window:
        return [pair]
    parts = []
    for piece in dict.fromkeys(split_to_fit(tokenizer, pair.hypothesis, window // 3)):
        wanted = tokenizer.encode(piece, add_special_tokens=False).ids
        room = window - len(wanted)
        windows = split_to_fit(tokenizer, pair.premise, room, overlap=room // 2)
        shared = {text: set(wanted).intersection(tokenizer.encode(text).ids) for text in windows}
        closest = sorted(shared, key=lambda text: -len(shared[text]))[:_WINDOWS_READ]
        parts += [Pair(text, piece) for text in closest]
    return parts


def _any_of(readings: list[LogProbabilities]) -> LogProbabilities:
    """One window that supports a claim is enough; failing that, the most decided one speaks."""
    supporting = [reading for reading in readings if reading.argmax() == SUPPORTED]
    return min(supporting or readings, key=lambda reading: reading[NEUTRAL])


def _all_of(readings: list[LogProbabilities]) -> LogProbabilities:
    """A long fact is only as good as its worst piece."""
    return min(readings, key=lambda reading: _standing(np.exp(reading)))


def _standing(probabilities: NDArray[np.float32]) -> float:
    return float(np.nan_to_num(probabilities[SUPPORTED] - probabilities[CONTRADICTED], nan=-2))
