"""An evaluation's tables as plain cells, which the terminal and the page both lay out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from gauss_uq.evaluation.summary import Evaluation, Measure, Spread
from gauss_uq.evaluation.variants import BASE
from gauss_uq.render.wording import counted
from gauss_uq.schema import Calibration
from gauss_uq.schema.calibration import answers_needed

_TITLES = {
    "auroc": "AUROC",
    "auroc_within": "AUROC within answers",
    "auarc": "AUARC",
    "auc_pr_false": "AUC-PR, false",
    "auc_pr_true": "AUC-PR, true",
    "fact_ucce": "UCCE, facts",
    "fact_qcce": "QCCE, facts",
    "sc": "SC",
    "pc": "PC",
    "ucce": "UCCE",
    "qcce": "QCCE",
    "grade_pc": "Pearson, grade",
    "grade_sc": "Spearman, grade",
    "golden_sc": "SC, s_anchor",
    "golden_pc": "PC, s_anchor",
    "answer_precision": "Precision",
    "answer_recall": "Recall",
    "answer_f1": "F1",
    "answer_balanced_accuracy": "Balanced accuracy",
    "sentence_auroc": "Sentence AUROC",
    "span_precision": "Span precision",
    "span_recall": "Span recall",
    "span_f1": "Span F1",
}
_GROUPS = [
    (
        "Ranking facts",
        "Higher is better. Chance gives an AUROC of 0.5. A filter by rank depends on the AUROC "
        "within answers.",
        ("auroc", "auroc_within", "auarc"),
    ),
    (
        "Ranking answers",
        "SC and PC are Spearman's and Pearson's correlation with an answer's share of true facts: "
        "−1 is best. UCCE and QCCE are the gap between that share and 1 − score: 0 is best.",
        ("sc", "pc", "ucce", "qcce"),
    ),
    (
        "Precision, recall and grades",
        "Higher is better. AUC-PR is the trapezoid area for finding false facts, or true ones. "
        "The correlations are with an answer's mean grade, where rows have `annotation`.",
        ("auc_pr_false", "auc_pr_true", "grade_pc", "grade_sc"),
    ),
    (
        "Against golden texts",
        "s_anchor is the mean of an answer's share of true facts and an LLM's rating of its "
        "structure (model-labelled). −1 is best.",
        ("golden_sc", "golden_pc"),
    ),
]


@dataclass(frozen=True)
class ReportCell:
    text: str
    detail: str = ""
    strong: bool = False


@dataclass
class Table:
    """The first cell of each row names it. `brief` tables are the ones that a terminal shows."""

    title: str
    note: str
    header: list[str]
    brief: bool = True
    rows: list[list[ReportCell]] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)

    def measured(self, measure: Measure | None, *, signed: bool = False) -> ReportCell:
        if measure is None:
            return ReportCell("")
        if measure.value is None:
            return ReportCell("n/a", self.footnote(measure.message))
        value = _number(measure.value, signed)
        if measure.interval is None:
            return ReportCell(value, self.footnote(measure.message))
        low, high = (_number(end, signed) for end in measure.interval)
        return ReportCell(value, f"[{low}, {high}]", strong=signed and measure.excludes_zero)

    def footnote(self, message: str | None) -> str:
        if not message:
            return ""
        if message not in self.footnotes:
            self.footnotes.append(message)
        return f"({self.footnotes.index(message) + 1})"


def _number(value: float, signed: bool = False) -> str:
    return f"{value:+.3f}" if signed and value else f"{value:z.3f}"


def evaluation_tables(evaluation: Evaluation) -> Iterator[Table]:
    values = {score.name: score.metrics for score in evaluation.scores}
    tables = [
        *_span_tables(evaluation),
        *(_metric_table(title, note, names, values) for title, note, names in _GROUPS),
        _verdict_table(evaluation),
        _risk_table(evaluation),
        *_difference_tables(evaluation),
        _anchor_table(evaluation),
        _threshold_table(evaluation),
        _variant_table(evaluation),
        _metric_table(
            "Fact scores read as probabilities",
            "The gap between 1 − score and the share of true facts. A calibration narrows it.",
            ("fact_ucce", "fact_qcce"),
            values,
            brief=False,
        ),
    ]
    return (table for table in tables if table.rows and len(table.header) > 1)


def _metric_table(
    title: str,
    note: str,
    names: Sequence[str],
    by_score: Mapping[str, Mapping[str, Measure]],
    *,
    signed: bool = False,
    brief: bool = True,
) -> Table:
    names = [name for name in names if any(name in found for found in by_score.values())]
    table = Table(title, note, ["Score", *(_TITLES[name] for name in names)], brief)
    for score, found in by_score.items():
        cells = [table.measured(found.get(name), signed=signed) for name in names]
        table.rows.append([ReportCell(score), *cells])
    return table


def _span_tables(evaluation: Evaluation) -> Iterator[Table]:
    if not (spans := evaluation.coverage.spans):
        return
    values = {
        evaluation.main + f" {each.variant}" * (each.variant != BASE): each.metrics
        for each in evaluation.span_figures
    }
    yield _metric_table(
        "Finding wrong answers",
        f"Over {counted(spans.answers, 'answer')} with `wrong_spans`. Those that have a span are "
        f"wrong: {spans.wrong_answers:,}. One is called wrong if its `risk` is above 0.5. Refusals "
        f"and answers with no claim are called right: {spans.claimless:,}.",
        ("answer_precision", "answer_recall", "answer_f1", "answer_balanced_accuracy"),
        values,
    )
    yield _metric_table(
        "Finding wrong sentences and spans",
        "A fact is wrong if it overlaps a wrong span. The span figures pool the characters of all "
        "answers, and set the marks of facts above 0.5 against `wrong_spans`.",
        ("sentence_auroc", "span_precision", "span_recall", "span_f1"),
        values,
    )


def _verdict_table(evaluation: Evaluation) -> Table:
    table = Table(
        "Verdicts against labels",
        "The labelled facts that got each verdict. False facts that are `supported` are misses.",
        ["Verdict", "True facts", "False facts", "Share false"],
    )
    for count in evaluation.verdicts:
        true, false = count.true_facts, count.false_facts
        share = f"{false / (true + false):.1%}" if true + false else "none"
        texts = count.verdict or "unscored", f"{true:,}", f"{false:,}", share
        table.rows.append([*map(ReportCell, texts)])
    return table


def _risk_table(evaluation: Evaluation) -> Table:
    table = Table(
        "Risk against labels",
        "An answer is wrong if it holds a false fact, and right if every fact is labelled true. "
        "Where `risk` reads as a probability, its mean is near the share of wrong answers.",
        ["Score", "Answers", "Mean", "Share wrong", "AUROC"],
    )
    if risk := evaluation.risk:
        cells = map(table.measured, (risk.mean, risk.share_wrong, risk.auroc))
        table.rows.append([ReportCell("risk"), ReportCell(f"{risk.answers:,}"), *cells])
    return table


def _difference_tables(evaluation: Evaluation) -> Iterator[Table]:
    differences = {s.name: s.differences for s in evaluation.scores if s.differences}
    note = (
        f"Each score's metric minus that of `{evaluation.against}`, on the same resampled answers. "
        "A star marks an interval that leaves out 0."
    )
    title = f"Difference from {evaluation.against}"
    yield _metric_table(title, note, ("auroc", "auroc_within", "sc"), differences, signed=True)
    others = ("auarc", "auc_pr_false", "auc_pr_true", "pc")
    yield _metric_table(f"{title}, continued", "", others, differences, signed=True, brief=False)


def _anchor_table(evaluation: Evaluation) -> Table:
    table = Table(
        "Across anchors",
        "The mean and standard deviation, as each sample in turn is every row's anchor.",
        ["Score", "SC", "PC", "Anchors"],
    )

    def cell(spread: Spread) -> ReportCell:
        if spread.mean is None or spread.deviation is None:
            return ReportCell("n/a", table.footnote(spread.message))
        return ReportCell(_number(spread.mean), f"± {_number(spread.deviation)}")

    for score in evaluation.scores:
        if score.across_anchors:
            sc, pc = score.across_anchors["sc"], score.across_anchors["pc"]
            table.rows.append(
                [ReportCell(score.name), cell(sc), cell(pc), ReportCell(str(sc.anchors))]
            )
    return table


def _threshold_table(evaluation: Evaluation) -> Table:
    table = Table(
        f"What a threshold on {evaluation.main} buys",
        "On these labelled facts. For a guarantee on new answers, use `gauss-uq calibrate`.",
        ["max_uncertainty", "Facts kept", "True among them", "Answers that keep a false fact"],
    )
    for effect in evaluation.thresholds:
        shares = effect.share_kept, effect.share_true, effect.answers_with_false_fact
        cells = [ReportCell("none kept" if share is None else f"{share:.1%}") for share in shares]
        table.rows.append([ReportCell(f"{effect.max_uncertainty:g}"), *cells])
    return table


def _variant_table(evaluation: Evaluation) -> Table:
    by_anchor = any(variant.anchor_variation for variant in evaluation.variants)
    table = Table(
        "Convergence",
        f"D is the mean inconsistency of `{evaluation.main}`. At equal references, lower settles "
        "sooner." + " CV is its mean coefficient of variation over anchors." * by_anchor,
        ["Variant", "References", "D", *["CV"] * by_anchor],
    )
    unknown = Measure(message="It needs at least 2 references.")
    for variant in evaluation.variants:
        if variant.has_documents:
            continue
        inconsistency = variant.convergence.inconsistency if variant.convergence else unknown
        cells = [ReportCell(f"{variant.mean_references:.3g}"), table.measured(inconsistency)]
        cells += [table.measured(variant.anchor_variation)] * by_anchor
        table.rows.append([ReportCell(variant.name), *cells])
    return table


def calibration_table(calibration: Calibration, rates: Sequence[float]) -> Table:
    table = Table(
        "What each error rate keeps",
        "With `error_rate`, the filter keeps facts below the threshold. At most that share of "
        "new answers from the same source will then keep a false fact.",
        ["error_rate", "Threshold", "Facts kept", "Answers needed"],
    )
    points = {point.error_rate: point for point in calibration.operating_points}
    for rate in sorted(set(rates)):
        if point := points.get(rate):
            threshold = "none" if point.threshold is None else _number(point.threshold)
            cells = [ReportCell(threshold), ReportCell(f"{point.share_kept:.1%}")]
        else:
            cells = [ReportCell("too few answers"), ReportCell("")]
        table.rows.append(
            [ReportCell(f"{rate:g}"), *cells, ReportCell(f"{answers_needed(rate):,}")]
        )
    return table
