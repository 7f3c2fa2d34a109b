"""One score over all answers, as the arrays that metrics and curves read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gauss_uq.evaluation.outcomes import Observation
from gauss_uq.evaluation.weighted_metrics import Floats

# The transport solver's rounding errors must not break ties between equal scores.
_DECIMALS = 9


@dataclass(frozen=True)
class Series:
    """A missing score is taken as the most uncertain, as the filter takes it.

    Attributes:
        facts: The score of each labelled fact; infinite where it has none.
        is_true: Those facts' labels.
        owners: Those facts' answers, as indices into `observations`.
        answers: The score of each answer.
    """

    score: str
    observations: Sequence[Observation]
    facts: Floats
    is_true: Floats
    owners: NDArray[np.intp]
    answers: Floats
    null_facts: int
    null_answers: int

    @classmethod
    def of(cls, score: str, observations: Sequence[Observation]) -> Self:
        truth = np.concatenate([each.truth for each in observations])
        labelled = ~np.isnan(truth)
        facts = np.concatenate([each.fact_scores(score) for each in observations])[labelled]
        owners = np.repeat(np.arange(len(observations)), [len(o.labels) for o in observations])
        answers = np.array([o.result.scores.get(score) for o in observations], dtype=np.float64)
        return cls(
            score=score,
            observations=observations,
            facts=np.nan_to_num(rounded(facts), nan=np.inf),
            is_true=truth[labelled],
            owners=owners[labelled],
            answers=np.nan_to_num(rounded(answers), nan=np.nanmax([1, *answers])),
            null_facts=int(np.isnan(facts).sum()),
            null_answers=int(np.isnan(answers).sum()),
        )

    @property
    def scores_facts(self) -> bool:
        return self.null_facts < self.facts.size

    @property
    def scores_answers(self) -> bool:
        return self.null_answers < self.answers.size

    def by_answer(self, values: Floats) -> list[Floats]:
        """Split one value for each labelled fact into one array for each answer."""
        return np.split(values, np.searchsorted(self.owners, np.arange(1, self.answers.size)))


def rounded(scores: Floats) -> Floats:
    return scores.round(_DECIMALS)
