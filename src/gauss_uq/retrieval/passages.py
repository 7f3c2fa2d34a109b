"""The texts that retrieval takes in and hands to a judge."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Passage:
    """Statements taken from one answer, in their order.

    Attributes:
        text: All of the answer's claims as plain text, without thinking or small talk.
        statements: The facts to judge or, for a reference, its sentences. Never empty.
        vectors: One unit embedding for each statement.
        query: What the answer replies to, if that is known.
    """

    text: str
    statements: tuple[str, ...]
    vectors: Vectors
    query: str | None = None


class Pair(NamedTuple):
    """What an NLI model reads: does the premise bear out the hypothesis?"""

    premise: str
    hypothesis: str
