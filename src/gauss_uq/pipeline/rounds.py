"""Adaptive sampling: the rounds of a request, and whether its verdicts have settled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gauss_uq.method.stopping import FIRST_ROUND, crossing_chances, is_settled, round_sizes
from gauss_uq.method.verdicts import usable_references
from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.evidence import AnchorEvidence
from gauss_uq.pipeline.plan import Plan


def rounds_of(plan: Plan) -> list[Plan]:
    """A plan for each round, with all the samples so far. The last is the whole plan."""
    if not plan.options.adaptive:
        return [plan]
    return [
        replace(plan, references=size, draws=plan.draws and plan.draws - plan.references + size)
        for size in round_sizes(plan.references)
    ]


def has_settled(anchor: AnchorEvidence, samples: Sequence[Answer], most: int) -> bool:
    """Whether `most` references would be unlikely to flag other facts than these samples do."""
    if anchor.nodes is None:
        return not samples  # a later sample may have a counterpart for its code
    judged = usable_references(anchor.verdicts)
    used = [
        position
        for position, sample in enumerate(samples)
        if sample.state == "answered" and position != anchor.sample and judged[position]
    ]
    # A document that speaks decides, whatever further samples say.
    is_open = np.array([found.verdict == "unverified" for found in anchor.documents], bool)
    verdicts = anchor.verdicts[is_open] if anchor.documents else anchor.verdicts
    if not len(verdicts):
        return True
    return len(used) >= FIRST_ROUND and is_settled(crossing_chances(verdicts[:, used], most))
