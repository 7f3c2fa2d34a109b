"""UQLM's half of `versus_uqlm.py`. It runs in UQLM's own environment: JSON in, JSON out."""

import json
import sys

import torch
from stopwatch import stopwatch
from uqlm.longform.luq.unit_response import UnitResponseScorer

UQLM_ORDER = ["contradiction", "neutral", "entailment"]


def main() -> None:
    task = json.load(sys.stdin)
    torch.set_num_threads(task["cores"])
    scorer = UnitResponseScorer(nli_model_name=task["model"], device="cpu")
    # UQLM assumes one order of labels, so the model's columns are put into that order.
    labels = {name.lower(): column for column, name in scorer.nli.model.config.id2label.items()}
    columns = [labels[name] for name in UQLM_ORDER]
    predict = scorer.nli.predict_batch
    scorer.nli.predict_batch = lambda pairs: predict(pairs)[:, columns]
    scorer.nli.predict_batch([("The model is warm.", "It has run once.")])

    with stopwatch() as cost:
        scores = scorer.evaluate(claim_sets=task["facts"], sampled_responses=task["samples"])
    uncertainties = {
        name: [[1 - confidence for confidence in answer] for answer in answers]
        for name, answers in scores.to_dict().items()
    }
    print(json.dumps(cost | {"scores": uncertainties}))


if __name__ == "__main__":
    main()
