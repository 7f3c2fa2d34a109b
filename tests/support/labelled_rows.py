"""Labelled rows, and a script for the labeller's LLM."""

import random

from gauss_uq.schema import Mark
from support.scripted_llm import verdict
from support.shown_results import TRUE, answer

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


def with_facts(*facts, status="scored"):
    """A result against documents alone. Each fact is its span, its score, and its marks' spans."""
    result = answer(TRUE, {TRUE: "supported"})
    built = [
        result.facts[0].model_copy(
            update={
                "text": f"Fact {number}.",
                "span": span,
                "uncertainty": score,
                "scores": {"gauss_plus": score, "gauss": None, "gen_binary": None},
                "marks": [Mark(span=mark, text="x") for mark in marks],
            }
        )
        for number, (span, score, *marks) in enumerate(facts)
    ]
    risk = max((1 if fact[1] is None else fact[1] for fact in facts), default=None)
    return result.model_copy(
        update={
            "status": status,
            "response": "x" * 40,
            "facts": built,
            "risk": risk,
            "scores": {"gauss_plus": risk, "gauss": None, "gen_binary": None},
            "options": result.options.model_copy(update={"documents": 1}),
            "sample_counts": result.sample_counts.model_copy(update={"requested": 0, "used": 0}),
        }
    )


def spanned_answers():
    """With their wrong spans: a catch, a miss, a false alarm, a right answer and a refusal."""
    return [
        (with_facts(((0, 10), 0.1), ((10, 20), 0.9, (12, 16))), [(14, 18), (16, 20)]),
        (with_facts(((0, 10), 0.5, (0, 2))), [(0, 2)]),
        (with_facts(((0, 10), 0.7, (0, 10))), []),
        (with_facts(((0, 10), 0.5)), []),
        (with_facts(status="abstained"), [(0, 3)]),
    ]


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
