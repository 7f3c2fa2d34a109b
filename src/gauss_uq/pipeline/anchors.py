"""Choose the anchors: the answers whose facts are scored."""

from collections.abc import Sequence
from statistics import median_low

from gauss_uq.pipeline.answers import Answer
from gauss_uq.pipeline.plan import Plan


def choose_anchors(response: Answer | None, samples: Sequence[Answer], plan: Plan) -> list[Answer]:
    """The response, or else the samples that `options.anchor` asks for. Never empty."""
    if response is not None:
        return [response]
    usable = [sample for sample in samples if not sample.is_blank]
    candidates = [sample for sample in samples if sample.has_facts]
    if plan.options.anchor == "first" or not candidates:
        return [(usable or samples)[0]]
    if plan.options.anchor == "all":
        return usable
    if plan.options.anchor == "medoid":
        return candidates  # `assess` picks the one that is closest to the others
    sizes = [len(candidate.node_statements) for candidate in candidates]
    return [candidates[sizes.index(median_low(sizes))]]
