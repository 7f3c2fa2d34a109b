"""What the pipeline asks of a judge and a sampler, and the data that passes between them.

Every model is thread-safe, keeps its work in `run.cache`, counts its cost with `run.count`, and
calls `run.check()` between model calls.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gauss_uq.retrieval.passages import Passage
from gauss_uq.run import Run
from gauss_uq.schema import Message, Sampling


@dataclass(frozen=True)
class Draw:
    """One sampled answer. `text` is None if it failed, and `error` then names the cause."""

    index: int
    text: str | None
    truncated: bool = False
    error: str | None = None


@dataclass(frozen=True)
class Findings:
    """Whether each reference, as a whole, bears out each fact.

    Attributes:
        verdicts: Shape (facts, references, 2): the probabilities of support and of contradiction,
            with a sum of at most 1. Both are NaN where there is no verdict.
        closest: Shape (facts, references): the index of the statement that the verdict rests on
            most. None from a judge that reads a reference whole.
    """

    verdicts: NDArray[np.float64]
    closest: NDArray[np.int32] | None = None


class Judge(Protocol):
    """A judge of your own, for `Scorer(judge=...)`. It is called from one thread at a time."""

    @property
    def name(self) -> str:
        """Part of the fingerprint, so change it whenever the judge's verdicts change."""

    def judge(self, facts: list[str], references: list[str]) -> ArrayLike:
        """How likely each reference is to support each fact, and to contradict it.

        Args:
            facts: The statements of one answer, in their order.
            references: Other answers, as plain text with one sentence on each line.

        Returns:
            Nested lists or an array of shape (facts, references, 2). Each pair holds the
            probabilities of support and of contradiction, with a sum of at most 1.
            (0, 0) means that the reference doesn't mention the fact, and NaN means no verdict.
        """


class PassageJudge(Protocol):
    """A judge as the pipeline calls it."""

    @property
    def name(self) -> str: ...

    def judge(self, facts: Passage, references: Sequence[Passage], run: Run) -> Findings:
        """A verdict doesn't depend on the other references. It times itself as `judge`."""


class Sampler(Protocol):
    @property
    def name(self) -> str: ...

    def draw(
        self, messages: Sequence[Message], sampling: Sampling, count: int, run: Run, first: int = 0
    ) -> Iterator[Draw]:
        """Yield draws `first` to `count` - 1 as they come. Raises LLMError if all `count` fail."""
