"""The head of the local judge for documents: from a reading and a lookup to a judgement."""

from dataclasses import dataclass

import numpy as np

from gauss_uq.method.arrays import Floats
from gauss_uq.models.local.word_reader import NO_STATES, WordReading
from gauss_uq.retrieval.documents.lookups import Lookup


@dataclass(frozen=True)
class Judgement:
    """A judge's opinion of one statement.

    Attributes:
        uncertainty: Above 0.5 if the documents don't bear it out. NaN if there is no verdict.
        contradiction: If so, the chance that they say otherwise, and are not just silent.
        words: For each word of the statement, the chance that it is at fault, if the judge knows.
    """

    uncertainty: float
    contradiction: float
    words: Floats | None = None

    @property
    def is_contradicted(self) -> bool:
        return self.contradiction >= 0.5


class DocumentHead:
    projection = NO_STATES

    def judge(self, lookup: Lookup, reading: WordReading) -> Judgement:
        supported, contradicted, _ = np.exp(reading.log_probabilities).tolist()
        return Judgement(1 - supported, contradicted / max(1 - supported, 1e-6))


def head_for(reader: str) -> DocumentHead:
    return DocumentHead()
