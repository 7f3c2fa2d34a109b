"""Fit a calibration to labelled answers, then filter a new answer by an error rate.

    python examples/calibration.py

It needs no service, and writes calibration.json in the current folder. The twelve answers in
answers.jsonl are model-written and model-labelled, and only show the steps: fit yours to a few
hundred answers from your own model and traffic.
"""

import json
import subprocess
import sys
from pathlib import Path

from gauss_uq import Scorer

HERE = Path(__file__).parent
CALIBRATION = Path("calibration.json")
# On answers like the labelled ones, at most this share keeps a false fact, on average.
ERROR_RATE = 0.2


def main() -> None:
    fit = ["calibrate", str(HERE / "answers.jsonl"), "--output", str(CALIBRATION)]
    subprocess.run([sys.executable, "-m", "gauss_uq", *fit], check=True)

    request = json.loads((HERE / "request.json").read_text(encoding="utf-8"))
    with Scorer() as scorer:
        result = scorer.filter(request, calibration=CALIBRATION, error_rate=ERROR_RATE)
    if result.status != "scored" or result.filter is None:
        sys.exit(f"The answer couldn't be scored: {result.status}")

    print("\nP(false)  Verdict       Fact")
    for fact in result.facts:
        chance = "unknown" if fact.probability_false is None else f"{fact.probability_false:.2f}"
        print(f"{chance:>8}  {fact.verdict or 'unscored':<12}  {fact.text}")
    for part in result.unchecked:
        print(f"Unchecked ({part.reason}): {part.text!r}")
    for warning in result.warnings:
        print(f"Warning: {warning.message}")
    print(f"\nKept at an error rate of {ERROR_RATE:.0%}: {result.filter.text or '(nothing)'}")


if __name__ == "__main__":
    main()
