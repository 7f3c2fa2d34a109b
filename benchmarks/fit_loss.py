"""What the fit minimises. It runs the product's own functions, with the weights on trial."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np
from fit_examples import Example
from scipy.special import log_expit, logit

from gauss_uq.method.aggregation import fact_features, fact_logits
from gauss_uq.models.head import clashes_of, head_verdicts, overrule, pair_features

_SURE = 0.9  # a reading this sure, that agrees with the label, is taken as the pair's verdict
_TINY = 1e-3

# What 0.5 must mean with any number of references: supporting, contradicting, silent, score.
_MEANINGS = [
    *[(0, 0, count, 0.72) for count in (1, 2, 3, 5, 10)],
    *[(0, count, 0, 0.97) for count in (1, 3, 5, 10)],
    *[(count, 0, 0, 0.02) for count in (1, 3, 5, 10)],
    (1, 0, 2, 0.2),
    (1, 0, 4, 0.3),
    (2, 0, 8, 0.3),
    (0, 1, 4, 0.85),
    (1, 2, 0, 0.7),
    (1, 3, 1, 0.8),
    (1, 4, 0, 0.85),
    (2, 8, 0, 0.85),
    (2, 1, 0, 0.3),
    (4, 1, 0, 0.12),
    (2, 1, 2, 0.35),
]


class Batch:
    """Facts with the same number of references, as arrays."""

    def __init__(self, facts: Sequence[Example]) -> None:
        self.facts = facts
        self.readings = np.concatenate([fact.readings for fact in facts])
        self.least = self.readings.min(axis=2)
        self.is_silent = self.readings[..., 2].min(axis=2) > _SURE
        matches = [match for fact in facts for part in fact.parts for match in part.matches]
        self.features = pair_features(np.concatenate(self.readings), matches)
        self.clashes = clashes_of(np.concatenate(self.readings), matches)
        self.is_verbatim = np.array([match.is_verbatim for match in matches])
        self.lacks_words = np.reshape(
            [m.consensus.unknown > 0 for m in matches], self.is_silent.shape
        )
        self.sizes = [len(fact.parts) for fact in facts]
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        self.is_wrong = np.array([fact.is_wrong for fact in facts])
        self.support = np.array([fact.support for fact in facts])
        self.wrong_parts = np.array([each for fact in facts for each in fact.wrong_parts], bool)
        self.sound = np.repeat([fact.sound for fact in facts], self.sizes, axis=0)

    def verdicts(self, weights: dict) -> np.ndarray:
        """As `judge_parts` gives them, shape (parts, R, 2)."""
        verdicts = overrule(head_verdicts(self.features, weights), self.clashes)
        verdicts[self.is_verbatim] = (1.0, 0.0)
        return verdicts.reshape(len(self.readings), -1, 2)

    def logits(self, verdicts: np.ndarray, weights: dict) -> np.ndarray:
        """As `of_fact` does for one fact: `cap_part_support`, and then the weakest part."""
        ceiling = 1 - np.maximum.reduceat(verdicts[..., 1], self.starts)
        support = np.minimum(verdicts[..., 0], np.repeat(ceiling, self.sizes, axis=0))
        together = np.stack([support, verdicts[..., 1]], axis=-1)
        return np.maximum.reduceat(fact_logits(together, weights["fact"]), self.starts)

    def pair_losses(self, verdicts: np.ndarray) -> np.ndarray:
        """These keep "supported" and "contradicted" true to their names for each reference."""
        support, against = verdicts[..., 0], verdicts[..., 1]
        if self.support.size:
            whole = np.minimum.reduceat(support, self.starts)
            return _surprise(np.where(self.support, whole, 1 - whole)).ravel()
        if not self.sound.size:
            return np.empty(0)
        if_right = np.where(self.least[..., 0] > _SURE, support, 1 - against)
        if_right = np.where(self.is_silent & self.lacks_words, 1 - support - against, if_right)
        if_wrong = np.where(self.least[..., 1] > _SURE, against, 1 - support)
        return _surprise(np.where(self.wrong_parts[:, None], if_wrong, if_right))[self.sound]


def batches(facts: Sequence[Example]) -> list[Batch]:
    def references(fact: Example) -> int:
        return fact.readings.shape[1]

    return [Batch(list(own)) for _, own in groupby(sorted(facts, key=references), references)]


def cross_entropy(logits: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return -log_expit(np.where(truth, logits, -logits))


def meaning_loss(weights: dict) -> float:
    """The mean squared distance, in logits, from the scores that `_MEANINGS` asks for."""
    logits = sum(weights["fact"][name] * feature for name, feature in _plain_features().items())
    return float(np.mean(np.square(logits - logit([score for *_, score in _MEANINGS]))))


@cache
def _plain_features() -> dict[str, np.ndarray]:
    each = [fact_features(_plain(*counts)) for *counts, _ in _MEANINGS]
    return {name: np.concatenate([features[name] for features in each]) for name in each[0]}


def _plain(supporting: int, contradicting: int, silent: int) -> np.ndarray:
    kinds = [(0.95, 0.01), (0.01, 0.95), (0.02, 0.02)]
    return np.repeat(kinds, [supporting, contradicting, silent], axis=0)[None]


def _surprise(probability: np.ndarray) -> np.ndarray:
    return -np.log(probability + _TINY)
