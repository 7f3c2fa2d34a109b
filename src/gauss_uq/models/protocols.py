"""What the pipeline asks of a judge and a sampler, and the data that passes between them.

Every model is thread-safe, keeps its work in `run.cache`, counts its cost with `run.count`, and
calls `run.check()` between model calls.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gauss_uq.run import Run
from gauss_uq.schema import Message, Sampling

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Passage:
    """Statements taken from one answer, in their order.

    Attributes:
        text: All of the answer's claims as plain text, without thinking or small talk.
        statements: The facts to judge or, for a reference, its sentences. Never empty.
        embedding: Gives `vectors`, and may wait for them. An LLM judge never asks.
        query: What the answer replies to, if that is known.
    """

    text: str
    statements: tuple[str, ...]
    embedding: Callable[[], Vectors]
    query: str | None = None

    @property
    def vectors(self) -> Vectors:
        """One unit embedding for each statement."""
        return self.embedding()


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
    @property
    def name(self) -> str: ...

    def judge(self, facts: Passage, references: Sequence[Passage], run: Run) -> Findings:
        """A verdict doesn't depend on the other references. It times itself as `judge`."""


class Sampler(Protocol):
    @property
    def name(self) -> str: ...

    def draw(
        self, messages: Sequence[Message], sampling: Sampling, count: int, run: Run
    ) -> Iterator[Draw]:
        """Yield draws 0 to count - 1, each as it arrives. Raises LLMError if all of them fail."""
