"""The version 1 judge with parts taken away, and the scoring of labelled rows with any of them."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gauss_uq import Result, Scorer
from gauss_uq.evaluation import metrics
from gauss_uq.files import Row, read_rows
from gauss_uq.models.local import NliJudge
from gauss_uq.models.protocols import Findings
from gauss_uq.retrieval.passages import Pair

JOBS_AT_ONCE = 2


def bare_probabilities(reading: np.ndarray) -> np.ndarray:
    return np.exp(reading[:2].astype(float)) * (1 - 1e-6)  # fp32 may sum to just over 1


class ClosestSentence(NliJudge):
    def judge(self, facts, references, run):
        pairs = [
            [
                Pair(other.statements[(other.vectors @ vector).argmax()], fact)
                for other in references
            ]
            for fact, vector in zip(facts.statements, facts.vectors, strict=True)
        ]
        readings = self.read([pair for row in pairs for pair in row], run)
        return Findings(np.array([[bare_probabilities(readings[p]) for p in row] for row in pairs]))


class EveryPairRead(NliJudge):
    def _reads(self, comparison):
        return True


class ChosenPremise(EveryPairRead):
    def _verdict(self, comparison, readings):
        return bare_probabilities(readings[comparison.pair])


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
