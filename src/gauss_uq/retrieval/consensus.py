"""What all the references together show of a part's words.

One reference lacks many words of a true part, since it says the same in others. A word that all of
them lack is likelier to be wrong, and more so if they share a word that the answer lacks.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from gauss_uq.retrieval.index import ExcerptIndex
from gauss_uq.retrieval.keywords import Keyword, bases_of
from gauss_uq.retrieval.search_terms import SearchTerms
from gauss_uq.retrieval.value_checks import ValueCheck

_NEARBY = 2  # excerpts of each reference
_ON_TOPIC = 0.6  # an excerpt's fit


@dataclass(frozen=True)
class Consensus:
    """Counts, for one part.

    Attributes:
        words: The part's keywords.
        unknown: Those that no reference has.
        unknown_names: Those of `unknown` that are names, or literals of code.
        stray: Those that no reference has near the part's subject.
        unknown_values: The part's values that no reference has.
        omitted: Words that most references have there, and that the whole answer lacks.
        has_other_basis: It says "per claim", say, where they say only "per year".
    """

    words: int = 0
    unknown: int = 0
    unknown_names: int = 0
    stray: int = 0
    unknown_values: int = 0
    omitted: int = 0
    has_other_basis: bool = False


def find_consensus(
    terms: SearchTerms,
    indexes: Sequence[ExcerptIndex],
    ranks: Sequence[dict[int, float]],
    checks: Sequence[Sequence[ValueCheck]],
) -> Consensus:
    """`indexes`, `ranks` and `checks` have one entry for each reference."""
    words = terms.words
    nearby: set[str] = set()
    bases: set[str] = set()
    votes: Counter[str] = Counter()
    for index, ranked in zip(indexes, ranks, strict=True):
        nearby.update(*(index.stems[excerpt] for excerpt in islice(ranked, _NEARBY)))
        bases.update(*(bases_of(index.excerpts[e].text) for e in islice(ranked, _NEARBY)))
        best, fit = next(iter(ranked.items()))
        if fit >= _ON_TOPIC:
            votes.update(index.stems[best] - terms.said)
    unknown = [word for word in words if not any(index.has(word.stem) for index in indexes)]
    own_bases = bases_of(terms.part.text) if terms.values else set()
    return Consensus(
        words=len(words),
        unknown=len(unknown),
        unknown_names=sum(word.is_name or _is_literal(word, terms.part.text) for word in unknown),
        stray=sum(word.stem not in nearby for word in words),
        unknown_values=sum(
            all(check.agreeing is None for check in value) for value in zip(*checks, strict=True)
        ),
        omitted=sum(count >= max(2, len(indexes) / 2) for count in votes.values()),
        has_other_basis=bool(own_bases - bases and bases - own_bases),
    )


def _is_literal(word: Keyword, text: str) -> bool:
    """True for "aPTT", for the key in "descending=True", and for a lone word in quotes."""
    start, end = word.span
    is_quoted = text[start - 1 : start] == text[end : end + 1] == '"'
    return is_quoted or text.startswith(("=", "()"), end) or not text[start + 1 : end].islower()
