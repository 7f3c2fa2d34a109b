"""The JSON that `gauss-uq evaluate` writes. The table and the report are drawn from it."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict

from gauss_uq.evaluation.outcomes import Cause, Provenance, UnlabelledReason
from gauss_uq.schema import FactVerdict, Mark, Unchecked, Usage, UsedModels, UsedOptions


class _SummaryModel(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Measure(_SummaryModel):
    """A value and its 95% interval. `message` says why either one is null."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    message: str | None = None

    @property
    def excludes_zero(self) -> bool:
        return self.interval is not None and (self.interval[0] > 0 or self.interval[1] < 0)


class Curve(_SummaryModel):
    x: list[float]
    y: list[float]


class Spread(_SummaryModel):
    """A correlation's mean and standard deviation over the positions that the anchor can take."""

    anchors: int
    mean: float | None = None
    deviation: float | None = None
    message: str | None = None


class ScoreSummary(_SummaryModel):
    """One score under one variant.

    Attributes:
        null_facts: Labelled facts that it gave no score. They rank as the most uncertain.
        differences: This score's metrics minus those of the score named in `against`.
        veracity_gain: By the percentage of facts that the filter drops.
    """

    name: str
    score: str
    variant: str
    null_facts: int
    null_answers: int
    metrics: dict[str, Measure]
    differences: dict[str, Measure]
    veracity_gain: dict[int, Measure]
    curves: dict[str, Curve]
    across_anchors: dict[str, Spread]


class ConvergenceSummary(_SummaryModel):
    """Means over answers of how the main score settles as references are added."""

    inconsistency: Measure
    references: list[int]
    gap: list[float]
    deviation: list[float]
    half_width: list[float]


class VariantSummary(_SummaryModel):
    """The options and models of most rows under one variant."""

    name: str
    options: UsedOptions
    models: UsedModels
    fingerprint: str
    mean_references: float
    convergence: ConvergenceSummary | None
    anchor_variation: Measure | None

    @property
    def has_documents(self) -> bool:
        return self.options.documents is not None


class ThresholdEffect(_SummaryModel):
    """What `max_uncertainty` would do to the labelled facts, under the main score."""

    max_uncertainty: float
    share_kept: float
    share_true: float | None
    answers_with_false_fact: float


class VerdictCount(_SummaryModel):
    """The labelled facts that got one verdict, under the base. Null stands for no score."""

    verdict: FactVerdict | None
    true_facts: int
    false_facts: int


class RiskSummary(_SummaryModel):
    """`risk` under the base, over the answers that are known to hold a false fact, or none."""

    answers: int
    mean: Measure
    share_wrong: Measure
    auroc: Measure


class SpanSummary(_SummaryModel):
    """The answer, sentence and span figures of one variant, over the rows with `wrong_spans`."""

    variant: str
    metrics: dict[str, Measure]


class SpanCoverage(_SummaryModel):
    """What the rows with `wrong_spans` hold, under the base.

    Attributes:
        claimless: The refusals and the answers with no claim. They are called right.
        in_no_fact: The wrong spans that no fact overlaps.
    """

    answers: int
    wrong_answers: int
    claimless: int
    wrong_spans: int
    in_no_fact: int


class UncheckedSummary(_SummaryModel):
    """The text of the measured answers that no fact covers.

    Attributes:
        parts: By reason.
        answers: Those that have such a part.
    """

    parts: dict[str, int]
    answers: int
    mostly_unchecked: int


class SkippedRow(_SummaryModel):
    line: int
    id: str | int | None
    cause: Cause
    message: str
    in_span_figures: bool = False


class Coverage(_SummaryModel):
    """What the figures rest on, and what they leave out.

    Attributes:
        rows: The rows that were chosen from the file, bad ones included.
        unlabelled_facts: By cause, in all rows that were scored.
        warnings: By variant, how many answers had each warning. A variant lists only those
            that the answer didn't have under the base.
        notes: How many answers each remark applies to.
    """

    rows: int
    answers: int
    true_facts: int
    false_facts: int
    labels: Provenance
    unlabelled_facts: dict[UnlabelledReason, int]
    left_out: list[SkippedRow]
    warnings: dict[str, dict[str, int]]
    notes: dict[str, int]
    unchecked: UncheckedSummary | None = None
    spans: SpanCoverage | None = None


class FactRecord(_SummaryModel):
    text: str
    label: bool | None
    model_labelled: bool
    scores: dict[str, float | None]
    verdict: FactVerdict | None = None
    marks: list[Mark] = []
    span: tuple[int, int] | None = None


class AnswerRecord(_SummaryModel):
    """One answer's scores, by the names in `scores`. `facts` are those of the base variant."""

    line: int
    id: str | int | None
    share_true: float
    scores: dict[str, float | None]
    facts: list[FactRecord]
    risk: float | None = None
    unchecked: list[Unchecked] = []
    unchecked_share: float | None = None
    wrong_spans: list[tuple[int, int]] | None = None


class Evaluation(_SummaryModel):
    format_version: Literal[1] = 1
    source: str
    split: str | None
    seed: int
    resamples: int
    main: str
    against: str
    coverage: Coverage
    usage: Usage
    variants: list[VariantSummary]
    scores: list[ScoreSummary]
    thresholds: list[ThresholdEffect]
    answers: list[AnswerRecord]
    verdicts: list[VerdictCount] = []
    risk: RiskSummary | None = None
    span_figures: list[SpanSummary] = []

    def to_json(self) -> str:
        # An id or a file name may hold a lone surrogate, which pydantic's own encoder refuses.
        return json.dumps(self.model_dump(), separators=(",", ":"), allow_nan=False)
