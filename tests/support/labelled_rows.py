"""Labelled rows, and a script for the labeller's LLM."""

import random

from support.scripted_llm import verdict

FACTS = [
    "Ada Verne was born in Lyon.",
    "Ada Verne studied chemistry.",
    "Ada Verne taught at the Sorbonne.",
    "Ada Verne wrote three books about dyes.",
]


def judged_rows(count, samples=4):
    """Rows with their own `support`, which is higher for true facts, with noise."""
    rng = random.Random(0)
    rows = []
    for number in range(count):
        labels = [True, False, *(rng.random() < 0.5 for _ in FACTS[2:])]
        rng.shuffle(labels)
        support = [
            [round(0.3 * label + 0.7 * rng.random(), 2) for _ in range(samples)] for label in labels
        ]
        rows.append(
            {
                "id": f"row-{number}",
                "split": ("tune", "report")[number % 2],
                "response": " ".join(FACTS),
                "facts": FACTS,
                "labels": labels,
                "samples": [" ".join(rng.sample(FACTS, 3)) for _ in range(samples)],
                "support": support,
            }
        )
    return rows


def careful_labeller(call):
    """Searches for the fact itself, and judges by comparing words."""
    if call.kind != "ask":
        return None
    if call.data("Model text"):
        return {"rating": int(call.data("Model text")[0].split()[-1])}
    [fact] = call.data("Fact to check")
    if not call.data("Excerpt"):
        return {"search": fact}
    found = verdict(" ".join(call.data("Excerpt")), fact)
    word = {"supported": "true", "contradicted": "false"}.get(found, "unknown")
    return {"reason": "The words match.", "verdict": word}
