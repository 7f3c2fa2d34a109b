"""Setting one part of a fact against each reference: what to read, and what the words show."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from gauss_uq.retrieval.consensus import Consensus, find_consensus
from gauss_uq.retrieval.index import ExcerptIndex
from gauss_uq.retrieval.keywords import stems_of
from gauss_uq.retrieval.passages import Pair
from gauss_uq.retrieval.premises import ChosenExcerpts, to_pair
from gauss_uq.retrieval.reversals import is_reversed
from gauss_uq.retrieval.search_terms import SearchTerms
from gauss_uq.retrieval.value_checks import PLAIN_RIVAL, ValueCheck, check_value
from gauss_uq.text.words import has_digit

# The few references that fit a part best are read unless they are far off, and the rest if they
# are close. The best are also read together: the reader errs less when told one thing in four ways.
_POOLED = 4
_LEAST_FIT, _LEAST_FIT_OF_THE_REST = 0.35, 0.65
_WORTH_READING = 0.3  # a rival's closeness
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|lack\w*|exclud\w+"
    r"|except|avoid|instead of|rather than)\b|n['’]t\b"
)
_DOUBT = re.compile(
    r"(?i)\b(?:whether|unknown|unclear|uncertain|unconfirmed|unproven|myth|misconception|false"
    r"|untrue|debunked|rumou?r\w*|alleged\w*|supposedly|den(?:y|ies|ied)|doubt\w*)\b"
)


@dataclass(frozen=True)
class Match:
    """A part set against one reference.

    Attributes:
        best: The index of the excerpt that bears most on the part.
        telling: Of the excerpts to read, the one with most of its words other than the subject.
        pair: The premise and the hypothesis to read; None if the reference is too far off.
        cosine: Between the part and the closest excerpt.
        coverage: The share of the part's words and values that the reference has anywhere.
        near_coverage: The share of its whole statement's that the best excerpt has.
        missing_figure: It has nothing that agrees with one of the part's values in digits.
        missing_names: The words of its names that the reference has nowhere.
        values: A check for each of its values.
        clash: From 0 to 1, how surely the reference lacks a value and has another in its place,
            or has two things the other way round.
        misplaced: The same, for a value that the reference has only further off.
        consensus: What all the references together show.
        is_verbatim: The reference has the part's fact word for word, so nothing is read.
        denies: Only one of the part and the best excerpt has a negation, or a doubt.
        pooled: The best excerpts of several references, to read together; None if `pair` is.
        relative_fit: How well it fits the part, from 0 to 1, beside the reference that fits best.
    """

    best: int
    telling: int
    pair: Pair | None
    cosine: float
    coverage: float
    near_coverage: float
    missing_figure: bool
    missing_names: int
    values: tuple[ValueCheck, ...]
    clash: float
    misplaced: float
    denies: bool
    consensus: Consensus
    is_verbatim: bool = False
    pooled: Pair | None = None
    relative_fit: float = 0.0

    @property
    def differs(self) -> bool:
        """Whether the best excerpt lacks a word of the part, or has a denial that it lacks."""
        return self.near_coverage < 1 or self.denies

    def excerpt_to_quote(self, contradicts: bool) -> int:
        """The one with the value that decides, or else the most telling."""
        if contradicts:
            places = [c.rival_excerpt for c in self.values if c.closeness >= PLAIN_RIVAL]
        else:
            places = [check.agreeing for check in self.values]
        return next((place for place in places if place is not None), self.telling)


def match_part(
    terms: SearchTerms,
    indexes: Sequence[ExcerptIndex],
    cosines: Sequence[NDArray[np.float32]],
    repeated: Sequence[int | None],
) -> list[Match]:
    """One match for each reference.

    Args:
        cosines: Between the part and each of the reference's excerpts.
        repeated: The excerpt in which the reference has the part's fact word for word, if any.
    """
    ranks = [i.rank(terms.stems, terms.context, c) for i, c in zip(indexes, cosines, strict=True)]
    fits = [max(ranked.values()) for ranked in ranks]
    read_from = min(max(sorted(set(fits))[-_POOLED:][0], _LEAST_FIT), _LEAST_FIT_OF_THE_REST)
    checks = [
        [check_value(value, terms.values, index, ranked) for value in terms.values]
        for index, ranked in zip(indexes, ranks, strict=True)
    ]
    consensus = find_consensus(terms, indexes, ranks, checks)
    matches = [
        _match(terms, indexes[r], ranks[r], cosines[r], checks[r], consensus, read_from)
        if excerpt is None
        else _verbatim(terms, excerpt)
        for r, excerpt in enumerate(repeated)
    ]
    if all(match.pair is None for match in matches):
        return matches
    # A minority with another value would make the reader doubt what the rest bear out.
    clashing = {r for r, match in enumerate(matches) if match.clash >= _WORTH_READING}
    agreeing = sum(bool(own) and all(c.agreeing is not None for c in own) for own in checks)
    left_out = clashing if len(clashing) <= agreeing else set()
    members = [r for r, fit in enumerate(fits) if fit >= read_from and r not in left_out]
    pooled = _pool(terms, [(indexes[r], ranks[r]) for r in members])
    return [
        replace(m, pooled=pooled if r in members else m.pair, relative_fit=fits[r] / max(fits))
        if m.pair
        else m
        for r, m in enumerate(matches)
    ]


def match_alone(terms: SearchTerms, index: ExcerptIndex, cosines: NDArray[np.float32]) -> Match:
    """What the words and values of one index show of a part, with no pair to read."""
    ranked = index.rank(terms.stems, terms.context, cosines)
    # Sought by its own value, "the Pro plan costs $10" would find the plan that does.
    checks = [
        check_value(
            value,
            terms.values,
            index,
            index.rank(terms.stems - stems_of(value.text), terms.context, cosines),
        )
        for value in terms.values
    ]
    consensus = find_consensus(terms, [index], [ranked], [checks])
    return _match(terms, index, ranked, cosines, checks, consensus, math.inf)


def _pool(
    terms: SearchTerms, references: Sequence[tuple[ExcerptIndex, dict[int, float]]]
) -> Pair | None:
    """Each reference's best excerpt and, if there are too few of those, the next best."""
    # By text among equal fits, so that the references' order decides nothing.
    candidates = sorted(
        (place, -fit, index.excerpts[excerpt].titled, r, excerpt)
        for r, (index, ranked) in enumerate(references)
        for place, (excerpt, fit) in enumerate(islice(ranked.items(), _POOLED))
        if fit >= _LEAST_FIT
    )
    passages: dict[str, ChosenExcerpts] = {}
    for _, _, text, r, excerpt in candidates:
        index = references[r][0]
        passages.setdefault(text, (index, index.qualified(excerpt)))
    return to_pair(terms, list(passages.values())[:_POOLED]) if passages else None


def _verbatim(terms: SearchTerms, excerpt: int) -> Match:
    return Match(
        best=excerpt,
        telling=excerpt,
        pair=None,
        cosine=1.0,
        coverage=1.0,
        near_coverage=1.0,
        missing_figure=False,
        missing_names=0,
        values=(ValueCheck(agreeing=excerpt),) * len(terms.values),
        clash=0.0,
        misplaced=0.0,
        denies=False,
        consensus=Consensus(),
        is_verbatim=True,
    )


def _match(
    terms: SearchTerms,
    index: ExcerptIndex,
    ranked: dict[int, float],
    cosines: NDArray[np.float32],
    checks: Sequence[ValueCheck],
    consensus: Consensus,
    read_from: float,
) -> Match:
    best = next(iter(ranked))
    found = [index.has(word.stem) for word in terms.words]
    found += [check.agreeing is not None for check in checks]
    wording = {stem for stem in terms.stems if not stem[0].isdigit()}

    def share_in(excerpt: int) -> float:
        return len(wording & index.stems[excerpt]) / max(len(wording), 1)

    def strength(check: ValueCheck) -> float:
        if (excerpt := check.rival_excerpt) is None:
            return 0.0
        on_topic = max(_ramp(float(cosines[excerpt]), 0.3, 0.6), _ramp(share_in(excerpt), 0.2, 0.6))
        return check.closeness * on_topic

    places = [c.rival_excerpt for c in checks if c.closeness >= _WORTH_READING] + [
        c.agreeing for c in checks
    ]
    needed = [place for place in places if place is not None]
    chosen = index.choose(ranked, terms.stems, needed)
    own_stems = {word.stem for word in terms.words}
    statement, excerpt = terms.part.statement, index.excerpts[best].titled
    return Match(
        best=best,
        telling=max([best, *chosen], key=lambda each: len(own_stems & index.stems[each])),
        pair=to_pair(terms, [(index, chosen)]) if ranked[best] >= read_from else None,
        cosine=float(cosines.max()),
        coverage=(sum(found) + 0.25) / (len(found) + 0.5),
        near_coverage=share_in(best),
        consensus=consensus,
        missing_figure=any(
            check.agreeing is None and has_digit(value.text)
            for value, check in zip(terms.values, checks, strict=True)
        ),
        missing_names=sum(word.is_name and not index.has(word.stem) for word in terms.words),
        values=tuple(checks),
        clash=max(
            [float(is_reversed(statement, excerpt))]
            + [strength(check) for check in checks if check.agreeing is None]
        ),
        misplaced=max((strength(c) for c in checks if c.agreeing is not None), default=0.0),
        denies=differs_in_denial(statement, excerpt),
    )


def differs_in_denial(first: str, second: str) -> bool:
    """Whether only one of two texts has a negation, or a doubt."""
    return any(bool(cue.search(first)) != bool(cue.search(second)) for cue in (_NEGATION, _DOUBT))


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
