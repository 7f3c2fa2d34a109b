"""The head of the version 2 judge: from a reading and a match to a verdict.

It is a multinomial logistic model, with "not mentioned" as the base class. No step picks the
reader's likeliest label, so a small change in a reading is a small change in the verdict.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import softmax

from gauss_uq.method.arrays import Floats
from gauss_uq.method.fitted import Coefficients, fitted_weights
from gauss_uq.retrieval.matches import Match

# Stands for the reading of a pair that is too far off to be worth reading.
UNREAD = (0.0, 0.0, 1.0)
_FLOOR = 0.02  # below this, differences between the reader's probabilities are noise
_PLAIN_CLASH = (0.6, 0.85)

Features = Mapping[str, Floats]


def pair_features(readings: Floats, matches: Sequence[Match]) -> tuple[Features, Features]:
    """The features for support and for contradiction, each of shape (pairs,).

    `readings` has the reader's probabilities of entailment, contradiction and neutral.
    """

    def column(name: str) -> Floats:
        return np.array([getattr(match, name) for match in matches], dtype=np.float64)

    entailed, contradicted, neutral = readings.T
    odds_for = np.log((entailed + _FLOOR) / (neutral + _FLOOR))
    odds_against = np.log((contradicted + _FLOOR) / (neutral + _FLOOR))
    cosine, coverage, near = column("cosine"), column("coverage"), column("near_coverage")
    agreed = np.array([np.mean([v.agreeing is not None for v in m.values] or 0) for m in matches])
    missing = np.array([any(v.agreeing is None for v in m.values) for m in matches], np.float64)
    names = np.minimum(column("missing_names"), 2) / 2
    # A denial or a doubt has all of a fact's words, so there they count for nothing.
    is_open = (1 - contradicted) * (1 - column("denies"))
    on_topic = np.clip(cosine + near / 2, 0, 1)
    shared = {"bias": np.ones(len(matches)), "clash": column("clash"), "missing_names": names}
    support = shared | {
        "odds": odds_for,
        "odds_against": odds_against,
        "coverage": coverage * is_open,
        "near_coverage": near * is_open,
        "cosine": cosine * is_open,
        "agreed_values": agreed * is_open,
        "missing_value": missing,
        "misplaced": column("misplaced"),
        "denies": column("denies"),
    }
    contradiction = shared | {
        "odds": odds_against,
        "reading_on_topic": contradicted * on_topic,
        "on_topic": on_topic,
        "misplaced": column("misplaced"),
        "agreed_values": agreed,
        "denies": column("denies") * near,
    }
    return support, contradiction


def head_verdicts(
    features: tuple[Features, Features], weights: Mapping[str, Coefficients] | None = None
) -> Floats:
    """The probabilities of support and of contradiction, shape (pairs, 2)."""
    weights = weights or fitted_weights()
    logits = [
        sum(weights[side][name] * feature for name, feature in own.items())
        for side, own in zip(("support", "contradiction"), features, strict=True)
    ]
    stacked = np.column_stack([*logits, np.zeros_like(logits[0])])
    return np.asarray(softmax(stacked, axis=1)[:, :2])


def overrule(verdicts: Floats, clashes: Floats) -> Floats:
    """The exact check, for any judge: a plain clash of values is a contradiction.

    Shapes (…, 2) and (…) give (…, 2). A missing verdict stays missing.
    """
    low, high = _PLAIN_CLASH
    sureness = np.clip((clashes - low) / (high - low), 0, 1)[..., None]
    return np.asarray((1 - sureness) * verdicts + sureness * np.array([0.0, 1.0]))
