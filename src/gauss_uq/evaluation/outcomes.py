"""What becomes of each row of a labelled file."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from gauss_uq.evaluation.weighted_metrics import Floats
from gauss_uq.pipeline.finish import identities_of
from gauss_uq.schema import Result

PLAIN_SUPPORT = "plain_support"

Cause = Literal["bad_row", "failed", "unlabelled", "abstained", "no_claims", "insufficient_samples"]
UnlabelledReason = Literal[
    "not_supplied", "unplaced", "no_evidence", "undecided", "search_failed", "llm_failed"
]
Provenance = Literal["supplied", "model-labelled", "mixed"]

FAILED_CAUSES: tuple[Cause, ...] = ("bad_row", "failed")


@dataclass(frozen=True)
class Label:
    """Whether a fact is true or, as its `gap` and `failure`, why nobody knows."""

    is_true: bool | None
    gap: UnlabelledReason | None = None
    by_model: bool = False
    sources: tuple[str, ...] = ()
    failure: str | None = None


@dataclass(frozen=True)
class Observation:
    """One answer's scores, beside one label and perhaps one grade for each of its facts.

    Attributes:
        statements: The facts as the models read them, with their headings.
        structure_rating: s_struct, if the row has a `golden` text and an LLM rated it.
        wrong_spans: The row's, if it has that column and this answer is its response.
    """

    result: Result
    labels: list[Label] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    grades: list[float] | None = None
    structure_rating: float | None = None
    wrong_spans: list[tuple[int, int]] | None = None

    @property
    def has_documents_alone(self) -> bool:
        result = self.result
        return result.options.documents is not None and not result.sample_counts.requested

    @property
    def truth(self) -> Floats:
        """1 for a true fact, 0 for a false one, NaN for one without a label."""
        return np.array([label.is_true for label in self.labels], dtype=np.float64)

    @property
    def is_labelled(self) -> bool:
        return any(label.is_true is not None for label in self.labels)

    @property
    def share_true(self) -> float:
        return float(np.nanmean(self.truth))

    def fact_scores(self, score: str) -> Floats:
        """NaN where a fact has none."""
        return np.array([fact.scores.get(score) for fact in self.result.facts], dtype=np.float64)

    @property
    def identities(self) -> list[str]:
        return identities_of(self.result)


@dataclass(frozen=True)
class LabelledAnswer:
    """A row that was scored and labelled under every variant.

    Attributes:
        observations: By the variant's name, the base first.
        anchors: Each sample as the anchor, by its position, where every sample has labels.
    """

    line: int
    id: str | int | None
    observations: dict[str, Observation]
    anchors: dict[int, Observation] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def base(self) -> Observation:
        return next(iter(self.observations.values()))


@dataclass(frozen=True)
class LeftOut:
    """A row that takes no part in the metrics, and why.

    Attributes:
        unlabelled: Its scores, if it was scored but no fact of it could be labelled.
        spanned: By variant, if its `wrong_spans` still count it in the answer and span figures.
    """

    line: int
    id: str | int | None
    cause: Cause
    message: str
    unlabelled: Observation | None = None
    spanned: dict[str, Observation] = field(default_factory=dict)


def provenance(labels: list[Label]) -> Provenance:
    by_model = {label.by_model for label in labels if label.is_true is not None}
    if len(by_model) == 2:
        return "mixed"
    return "model-labelled" if True in by_model else "supplied"
