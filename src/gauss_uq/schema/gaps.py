"""How much of an answer no score covers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .result import Result

MOST = 0.5


@dataclass(frozen=True)
class Gaps:
    """What a result left unchecked.

    Attributes:
        reasons: How many unchecked parts have each reason.
        share: Of the answer's letters and digits, those in no scored fact. It is 1 if the answer
            has no score, and None if the first release scored it, since that kept no record.
    """

    reasons: Mapping[str, int]
    share: float | None

    @property
    def are_most(self) -> bool:
        return self.share is not None and self.share > MOST


def gaps_of(result: Result) -> Gaps:
    """Count a result's unchecked parts by reason, and measure the share that has no score."""
    return Gaps(Counter(part.reason for part in result.unchecked), _share(result))


def _share(result: Result) -> float | None:
    if result.status != "scored":
        return 1.0
    if result.risk is None and not result.unchecked:
        return None

    def letters(spans: Iterable[tuple[int, int] | None]) -> set[int]:
        # Letters, not words, since some scripts have no spaces.
        return {
            at
            for start, end in filter(None, set(spans))
            for at, character in enumerate(result.response[start:end], start)
            if character.isalnum()
        }

    # Thinking and markup lie in neither a fact nor an unchecked part, so they don't count.
    visible = letters([*(f.span for f in result.facts), *(p.span for p in result.unchecked)])
    checked = letters(fact.span for fact in result.facts if fact.uncertainty is not None)
    return len(visible - checked) / len(visible) if visible else 0.0
