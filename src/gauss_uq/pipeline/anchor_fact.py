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
        is_pointer: It only points to a link, so the link's target is all there is to check.
    """

    span: Span | None  # type: ignore[assignment]
    code: Mapping[int | None, Counterpart | None] | None = None
    is_pointer: bool = False

    @property
    def is_prose(self) -> bool:
        """Whether a judge reads it."""
        return self.code is None and not self.is_pointer

    @classmethod
    def of(cls, claim: Claim) -> Self:
        return cls(**vars(claim))
