"""The head of the version 2 judge: from a reading and a match to a verdict.

It is a multinomial logistic model, with "not mentioned" as the base class. No step picks the
reader's likeliest label, so a small change in a reading is a small change in the verdict.
"""

from collections.abc import Mapping, Sequence
from operator import attrgetter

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

    `readings` has shape (pairs, 2, 3): for the reference's own premise and for the pooled one, the
    reader's probabilities of entailment, contradiction and neutral.
    """

    def column(name: str) -> Floats:
        return np.array(list(map(attrgetter(name), matches)), dtype=np.float64)

    def up_to(most: int, name: str) -> Floats:
        return np.minimum(column(name), most) / most

    entailed, contradicted, _ = readings.T
    odds_for = np.log((entailed + _FLOOR) / (1 - entailed + _FLOOR))
    odds_against = np.log((contradicted + _FLOOR) / (1 - contradicted + _FLOOR))
    cosine, coverage, near = column("cosine"), column("coverage"), column("near_coverage")
    agreed = np.array([np.mean([v.agreeing is not None for v in m.values] or 0) for m in matches])
    words = column("consensus.words") + 1
    # A denial or a doubt has all of a fact's words, so there they count for nothing.
    is_open = (1 - contradicted[0]) * (1 - column("denies"))
    shared = {
        "bias": np.ones(len(matches)),
        "clash": column("clash"),
        "misplaced": column("misplaced"),
        "missing_names": up_to(2, "missing_names"),
        "any_unknown": up_to(1, "consensus.unknown"),
        "unknown": column("consensus.unknown") / words,
        "stray": column("consensus.stray") / words,
        "unknown_name": up_to(1, "consensus.unknown_names"),
        "unknown_value": up_to(1, "consensus.unknown_values"),
        "omitted": up_to(2, "consensus.omitted"),
        "other_basis": column("consensus.has_other_basis"),
        "relative_fit": column("relative_fit") ** 2 * is_open,
    }
    support = shared | {
        "own": odds_for[0],
        "pooled": odds_for[1],
        "pooled_against": odds_against[1],
        "own_against": odds_against[0],
        "coverage": coverage * is_open,
        "near_coverage": near * is_open,
        "cosine": cosine * is_open,
        "agreed_values": agreed * is_open,
        "missing_figure": column("missing_figure"),
    }
    contradiction = shared | {
        "own": odds_against[0],
        "pooled": odds_against[1],
        "agreed_values": agreed,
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


def clashes_of(readings: Floats, matches: Sequence[Match]) -> Floats:
    """Each match's clash, or more if the reader is sure of a denial that the words bear out.

    They do if they are nearly the same, or hold a rival value. Without this, the pooled reading
    would hide a lone reference's plain denial.
    """
    clash, near = np.array([(match.clash, match.near_coverage) for match in matches]).T
    sureness = np.clip((readings[:, 0, 1] - 0.5) / 0.48, 0, 1)
    differs = np.array([match.differs for match in matches])
    likeness = np.clip(np.maximum(near / 0.75 * differs, clash / 0.5), 0, 1)
    return np.asarray(np.maximum(clash, _PLAIN_CLASH[1] * sureness * likeness))


def is_overruled(match: Match) -> bool:
    """Whether its values clash so plainly that no reading could change the verdict."""
    return match.clash >= _PLAIN_CLASH[1]


def overrule(verdicts: Floats, clashes: Floats) -> Floats:
    """The exact check, for any judge: a plain clash of values is a contradiction.

    Shapes (…, 2) and (…) give (…, 2). A missing verdict stays missing.
    """
    low, high = _PLAIN_CLASH
    sureness = np.clip((clashes - low) / (high - low), 0, 1)[..., None]
    return np.asarray((1 - sureness) * verdicts + sureness * np.array([0.0, 1.0]))
