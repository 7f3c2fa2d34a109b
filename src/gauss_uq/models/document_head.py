"""The head of the local judge for documents: from a reading and a lookup to a judgement.

It is the mean of a few small networks. For a statement with features g, whose word i has the
features and projected hidden states xᵢ, and whose first token has the projected states x₀:

    hᵢ = relu(A·[xᵢ₋₁, xᵢ, xᵢ₊₁] + B·[g, x₀, mean x])        wᵢ = c·hᵢ
    z = E·[relu(D·[max h, mean h, g]), g, max w]

wᵢ is the logit that word i is at fault. z has two logits: that the documents don't bear the
statement out, and that they contradict it if so. A linear blend of the first with the worst
words' logits and the reader's own odds gives the score.
`benchmarks/fit_document_head.py` fits it all.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import expit

from gauss_uq.method.aggregation import FLAG_THRESHOLD
from gauss_uq.method.arrays import Floats
from gauss_uq.models.document_features import (
    FOCUS_IS_NULL,
    ODDS_OF_CONTRADICTION,
    ODDS_OF_SUPPORT,
    features_of,
)
from gauss_uq.models.head import overrule
from gauss_uq.models.local import NliJudge
from gauss_uq.models.local.classifier import STATE_LAYERS
from gauss_uq.models.local.reader import LogProbabilities
from gauss_uq.models.local.word_reader import NO_STATES, Matrix, Projection, WordReading
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.passages import Pair
from gauss_uq.run import Run

WEIGHTS_FILE = Path(__file__).with_name("document_head.npz")
# A reader whose states for this pair are the stored ones is the reader that the head was fitted on.
KNOWN_PAIR = Pair("The ferry leaves at noon and takes an hour.", "The ferry leaves in the evening.")
_SAME_STATES = 0.95  # a correlation
# Below a half, since samples may clear a fact that is taken for merely unverified.
_CONTRADICTS = 0.35
_FOR_SILENCE = 0.7  # of the way from the line to 1, so that a contradiction ranks higher

Weights = Mapping[str, Matrix]


@dataclass(frozen=True)
class Judgement:
    """A judge's opinion of one statement.

    Attributes:
        uncertainty: Above 0.5 if the documents don't bear it out. NaN if there is no verdict.
        contradiction: If so, the chance that they say otherwise, and are not just silent.
        words: For each word of the statement, the chance that it is at fault, if the judge knows.
    """

    uncertainty: float
    contradiction: float
    words: Floats | None = None

    @property
    def is_contradicted(self) -> bool:
        return self.contradiction >= _CONTRADICTS


class DocumentHead:
    """`weights` has each layer's `weight` and `bias`, with one network to a row."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.projection = NO_STATES
        if (matrix := weights.get("projection")) is not None:
            self.projection = Projection(hashlib.sha256(matrix.tobytes()).hexdigest()[:12], matrix)

    def judge(
        self, lookup: Lookup, reading: WordReading, close: Mapping[Pair, LogProbabilities]
    ) -> Judgement:
        by_word, whole = features_of(lookup, reading, close)
        words, logits = self.logits(by_word, whole, reading.states)
        blended = (
            blend_features(words[by_word[:, 0] > 0], logits[0], whole) @ self._weights["blend"]
        )
        wrong, contradiction = expit([blended, logits[1]]).tolist()
        clash = np.array(max(match.clash for match in lookup.matches))
        support, against = overrule(np.array([1 - wrong, wrong * contradiction]), clash).tolist()
        wrong, contradiction = 1 - support, against / max(1 - support, 1e-9)
        if wrong > FLAG_THRESHOLD:
            wrong = FLAG_THRESHOLD + (wrong - FLAG_THRESHOLD) * (
                _FOR_SILENCE + (1 - _FOR_SILENCE) * contradiction
            )
        return Judgement(wrong, contradiction, expit(words))

    def logits(self, words: Matrix, whole: Matrix, states: Matrix) -> tuple[Floats, Floats]:
        """w, shape (words,), and z, shape (2,), from the features and the projected states."""
        networks = len(self._weights["out.bias"])
        if self.projection is NO_STATES:
            words = words.copy()
            words[:, -STATE_LAYERS:] = 0
            own_states = np.zeros((networks, len(words) + 1, 0), np.float32)
        else:
            shifted = states + self._weights["offset"]
            own_states = shifted.reshape(len(states), networks, -1).swapaxes(0, 1)
        each = [self._run(n, words, whole, own_states[n]) for n in range(networks)]
        return np.mean([w for w, _ in each], axis=0), np.mean([z for _, z in each], axis=0)

    def _run(
        self, network: int, words: Matrix, whole: Matrix, states: Matrix
    ) -> tuple[Matrix, Matrix]:
        def layer(name: str, *inputs: Matrix) -> Matrix:
            weight, bias = (self._weights[f"{name}.{each}"][network] for each in ("weight", "bias"))
            return np.asarray(np.concatenate(inputs, axis=-1) @ weight.T + bias)

        is_own, x = words[:, :1], np.hstack([words, states[1:]])
        padded = np.pad(x, ((1, 1), (0, 0)))
        context = layer("context", whole, states[0], x.mean(axis=0))
        hidden = np.maximum(layer("word", padded[:-2], x, padded[2:]) + context, 0)
        logits = layer("word_out", hidden)
        own = hidden * is_own
        summary = np.maximum(layer("statement", own.max(axis=0), own.mean(axis=0), whole), 0)
        return logits[:, 0], layer("out", summary, whole, logits[is_own[:, 0] > 0].max(axis=0))


def blend_features(own_words: Floats, logit: float, whole: Matrix) -> Floats:
    """One word far worse than the next two is a surer sign than a doubt about them all."""
    worst = np.sort(own_words)[-3:]
    direct = whole[[ODDS_OF_SUPPORT, ODDS_OF_CONTRADICTION, FOCUS_IS_NULL]]
    return np.array([1, logit, worst[-1], worst.mean(), *direct])


_heads: WeakKeyDictionary[NliJudge, DocumentHead] = WeakKeyDictionary()


def head_for(reader: NliJudge) -> DocumentHead:
    """The head that takes hidden states if they are the default reader's, or else the other.

    The reader is known by its states and not by its name, which a copy in a folder lacks.
    """
    if reader not in _heads:
        weights = stored_weights("with_states")
        head = DocumentHead(weights)
        states = reader.read_words([KNOWN_PAIR], head.projection, Run())[KNOWN_PAIR].states
        is_default = states.shape == weights["known"].shape and _are_alike(
            states + weights["offset"], weights["known"] + weights["offset"]
        )
        _heads[reader] = head if is_default else DocumentHead(stored_weights("without_states"))
    return _heads[reader]


@cache
def stored_weights(head: str) -> Weights:
    with np.load(WEIGHTS_FILE) as stored:
        own = (name for name in stored.files if name.startswith(f"{head}/"))
        return {name.partition("/")[2]: stored[name].astype(np.float32) for name in own}


def _are_alike(first: Matrix, second: Matrix) -> bool:
    return bool(np.corrcoef(first.ravel(), second.ravel())[0, 1] >= _SAME_STATES)
