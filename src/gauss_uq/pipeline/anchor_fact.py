"""A fact of the answer that is being scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from gauss_uq.retrieval.counterparts import Counterpart
from gauss_uq.text import Claim, Span


@dataclass(frozen=True)
class AnchorFact(Claim):
    """A claim to score.

    Attributes:
        span: None for a supplied fact that has no place in the text.
        code: For a line of code, its counterpart in each sample, by the sample's position.
    """

    span: Span | None  # type: ignore[assignment]
    code: Mapping[int | None, Counterpart | None] | None = None

    @classmethod
    def of(cls, claim: Claim) -> Self:
        return cls(**vars(claim))
