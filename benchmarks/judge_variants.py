"""The local judge with parts taken away, and the scoring of labelled rows with any of them."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gauss_uq import Result, Scorer
from gauss_uq.evaluation import metrics
from gauss_uq.files import Row, read_rows
from gauss_uq.models.local import NliJudge
from gauss_uq.models.local.classifier import Pair
from gauss_uq.models.local.verdicts import weigh
from gauss_uq.models.protocols import Findings

JOBS_AT_ONCE = 2


class ChosenPremise(NliJudge):
    """The NLI model's own probabilities, with no weighing."""

    def verdicts(self, rows, run):
        return self.probabilities([[c.pair for c in row] for row in rows], run)

    def probabilities(self, pairs: list[list[Pair]], run) -> np.ndarray:
        readings = self.read([pair for row in pairs for pair in row], run)
        logarithms = np.array([[readings[pair][:2] for pair in row] for row in pairs], float)
        return np.exp(logarithms) * (1 - 1e-6)  # fp32 may sum to just over 1


class ClosestSentence(ChosenPremise):
    def judge(self, facts, references, run):
        pairs = [
            [
                Pair(reference.statements[(reference.vectors @ vector).argmax()], fact)
                for fact, vector in zip(facts.statements, facts.vectors, strict=True)
            ]
            for reference in references
        ]
        return Findings(self.probabilities(pairs, run).swapaxes(0, 1))


class EveryPairRead(NliJudge):
    def verdicts(self, rows, run):
        comparisons = list(rows)
        readings = self.read([c.pair for row in comparisons for c in row], run)
        return np.array([[weigh(readings[c.pair], c) for c in row] for row in comparisons])


# Each adds one idea to the one before.
VARIANTS = {
    "closest": ClosestSentence,
    "chosen": ChosenPremise,
    "weighed": EveryPairRead,
    "default": NliJudge,
}


def add_row_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("answers", type=Path, help="rows with `facts`, `labels` and `samples`")
    parser.add_argument("--split", choices=["tune", "report", "all"], default="report")
    parser.add_argument("--rows", type=int, help="only the first so many of the split")
    parser.add_argument("--samples", type=int, default=5)


def chosen_rows(arguments: argparse.Namespace) -> list[Row]:
    rows = [
        row.first_samples(arguments.samples)
        for row in read_rows(arguments.answers)
        if row.labels and arguments.split in ("all", row.split)
    ]
    return rows[: arguments.rows]


def score_rows(scorer: Scorer, variant: str, rows: list[Row]) -> list[Result]:
    if type(scorer.models.nli) is not VARIANTS[variant]:
        scorer.models.nli = VARIANTS[variant](scorer.settings)
    with ThreadPoolExecutor(JOBS_AT_ONCE) as pool:
        return list(pool.map(lambda row: scorer.score(row.request), rows))


def fact_scores(results: list[Result], method: str) -> list[list[float]]:
    return [[fact.scores[method] for fact in result.facts] for result in results]


def accuracy(scores: list[list[float]], rows: list[Row]) -> str:
    false_by_answer = [~np.array(row.labels) for row in rows]
    pooled = metrics.auroc(np.concatenate(scores), np.concatenate(false_by_answer))
    within = metrics.within_answer_auroc(scores, false_by_answer)
    truth = [np.mean(row.labels) for row in rows]
    spearman = metrics.spearman([np.mean(answer) for answer in scores], truth)
    return f"AUROC {pooled:.3f}  within answers {within:.3f}  Spearman {spearman:.3f}"
