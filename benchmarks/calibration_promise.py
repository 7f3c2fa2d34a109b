"""Whether a calibration keeps its two promises on real answers.

    gauss-uq evaluate answers.jsonl --output run
    python benchmarks/calibration_promise.py run/evaluation.json

Each seeded split fits the conformal threshold on half of the answers and filters the other half.
It exits with 1 if a promise is broken.
"""

import argparse
import math
import sys
from pathlib import Path

import numpy as np

from gauss_uq.evaluation.fitting import FOLDS, LabelledScores, cross_validated_error
from gauss_uq.evaluation.summary import Evaluation
from gauss_uq.method.filtering import drop_at_or_above
from gauss_uq.schema import Calibration

SPLITS = 200
RATES = (0.1, 0.2)
MOST_CALIBRATION_ERROR = 0.05


def read_answers(path: Path) -> list[LabelledScores]:
    evaluation = Evaluation.model_validate_json(path.read_bytes())
    return [
        LabelledScores(
            np.array([fact.scores[evaluation.main] for fact in answer.facts], dtype=np.float64),
            np.array([fact.label for fact in answer.facts], dtype=np.float64),
        )
        for answer in evaluation.answers
    ]


def one_split(answers: list[LabelledScores], rate: float, seed: int) -> tuple[float, float]:
    """Of the held-out half: the share of answers that keep a false fact, and of facts kept."""
    order = np.random.default_rng(seed).permutation(len(answers))
    fitted, held_out = ([answers[i] for i in half] for half in np.array_split(order, 2))
    calibration = Calibration.model_construct(lowest_false=[each.lowest_false for each in fitted])
    threshold = calibration.threshold(rate)
    kept = [each.is_true[~drop_at_or_above(each.scores, threshold).dropped] for each in held_out]
    error = np.mean([(labels == 0).any() for labels in kept])
    return float(error), sum(map(len, kept)) / sum(len(each.scores) for each in held_out)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evaluation", type=Path, help="the evaluation.json of a run")
    answers = read_answers(parser.parse_args().evaluation)
    print(f"{len(answers)} answers, {SPLITS} splits")
    holds = True
    for rate in RATES:
        errors, kept = np.transpose([one_split(answers, rate, seed) for seed in range(SPLITS)])
        noise = errors.std(ddof=1) / math.sqrt(SPLITS)
        holds &= bool(errors.mean() <= rate + 2 * noise)
        low, high = np.percentile(errors, [5, 95])
        print(
            f"error_rate {rate}: mean error {errors.mean():.3f} (standard error {noise:.3f}), "
            f"{low:.2f} to {high:.2f} in 90% of splits; keeps {kept.mean():.1%} of facts"
        )
    error = cross_validated_error(answers)
    holds &= error <= MOST_CALIBRATION_ERROR
    print(f"Calibration error of probability_false, {FOLDS} folds by answer: {error:.3f}")
    print("Both promises hold." if holds else "A promise is broken.")
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
