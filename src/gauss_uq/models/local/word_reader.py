"""Reading a pair word by word: what the NLI model's inner layers hold at each hypothesis word.

The model's three probabilities speak for a whole sentence. Its hidden states also show which
words it found in the premise, at no further cost.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gauss_uq.models.local.classifier import STATE_LAYERS, Classifier
from gauss_uq.models.local.reader import LogProbabilities, ModelInput, any_of, standing
from gauss_uq.retrieval.passages import Pair
from gauss_uq.text import Span
from gauss_uq.text.words import word_spans

Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Projection:
    """Hidden states in, a few numbers out. `name` goes into cache keys.

    Attributes:
        matrix: Shape (layers × width, k). None keeps the states whole, for fitting one.
            A model of another shape gets no columns.
    """

    name: str
    matrix: Matrix | None

    def __call__(self, states: Matrix) -> Matrix:
        flat = states.reshape(len(states), -1)
        if self.matrix is None:
            return flat
        return flat @ self.matrix if len(self.matrix) == flat.shape[1] else flat[:, :0]


NO_STATES = Projection("none", np.zeros((0, 0), np.float32))


class WordReading(NamedTuple):
    """A hypothesis of W words, read against a premise.

    Attributes:
        likeness: Shape (W, layers): each word's largest cosine with a token of the premise.
        states: Shape (1 + W, k): the projected states of the whole pair, then of each word.
    """

    log_probabilities: LogProbabilities
    likeness: Matrix
    states: Matrix

    @classmethod
    def from_array(cls, flat: Matrix, pair: Pair) -> Self:
        rows = flat[3:].reshape(1 + len(word_spans(pair.hypothesis)), -1)
        return cls(flat[:3], rows[1:, :STATE_LAYERS], rows[:, STATE_LAYERS:])


class TokenReading(NamedTuple):
    """`rows` has the likeness and states of the first token, then of each token in `offsets`."""

    log_probabilities: LogProbabilities
    offsets: list[Span]
    rows: Matrix


def read_tokens(
    classifier: Classifier, batch: Sequence[ModelInput], project: Projection
) -> list[TokenReading]:
    readings = []
    outputs = zip(*classifier.inspect([part.encoding for part in batch]), strict=True)
    for part, (log_probabilities, states) in zip(batch, outputs, strict=True):
        sides = part.encoding.sequence_ids
        premise, hypothesis = ([i for i, s in enumerate(sides) if s == side] for side in (0, 1))
        own = [0, *hypothesis]
        by_layer = states.swapaxes(0, 1) - states.mean(axis=0)[:, None]
        by_layer /= np.linalg.norm(by_layer, axis=2, keepdims=True) + 1e-6
        cosines = by_layer[:, own] @ by_layer[:, premise].swapaxes(1, 2)
        likeness = np.zeros((len(own), STATE_LAYERS), np.float32)
        likeness[:, : len(by_layer)] = cosines.max(axis=2, initial=0).T
        offsets = part.encoding.offsets
        rows = np.hstack([likeness, project(states[own])])
        readings.append(TokenReading(log_probabilities, [offsets[i] for i in hypothesis], rows))
    return readings


def by_word(pair: Pair, readings: Sequence[tuple[str, TokenReading]]) -> Matrix:
    """The array that `WordReading.from_array` takes, from the readings of the pair's pieces."""
    windows = defaultdict(list)
    for piece, reading in readings:
        windows[piece].append(reading)
    chosen = {
        piece: found[any_of([each.log_probabilities for each in found])]
        for piece, found in windows.items()
    }
    worst = min(chosen.values(), key=lambda reading: standing(reading.log_probabilities))
    words = np.array(word_spans(pair.hypothesis), np.int64).reshape(-1, 2)
    sums, counts = np.zeros((len(words), worst.rows.shape[1]), np.float32), np.zeros(len(words))
    for piece, reading in chosen.items():
        tokens = np.array(reading.offsets, np.int64).reshape(-1, 2) + pair.hypothesis.find(piece)
        overlaps = (words[:, :1] < tokens[:, 1]) & (tokens[:, 0] < words[:, 1:])
        sums += overlaps.astype(np.float32) @ reading.rows[1:]
        counts += overlaps.sum(axis=1)
    means = sums / np.maximum(counts, 1)[:, None]
    return np.concatenate([worst.log_probabilities, worst.rows[0], means.ravel()], dtype=np.float32)
