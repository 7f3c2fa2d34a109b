"""The judge's opinion of statements that were looked up in the documents."""

from collections.abc import Iterable
from itertools import tee

import numpy as np

from gauss_uq.models.document_head import Judgement, head_for
from gauss_uq.models.head import overrule
from gauss_uq.models.llm import prompts
from gauss_uq.models.llm.tokens import size
from gauss_uq.models.registry import Models
from gauss_uq.pipeline.parallel import parallel_map
from gauss_uq.pipeline.plan import Plan
from gauss_uq.retrieval.documents.lookups import Lookup
from gauss_uq.retrieval.passages import Passage
from gauss_uq.run import Run

# An LLM or a user's judge reads more than the local one.
WIDE_ROOM = 500  # tokens
MOST_PASSAGE_BYTES = 3000
_SILENT = 0.8  # the uncertainty of what such a judge finds neither supported nor contradicted


def judge_lookups(
    lookups: Iterable[Lookup], query: str | None, plan: Plan, models: Models, run: Run
) -> list[Judgement]:
    """One judgement for each lookup. The local reader starts on the first as soon as it comes."""
    if plan.reads_parts:
        reader = models.reader(plan.options.scoring_version)
        with run.timed("judge"):
            head, (to_read, to_keep) = head_for(reader), tee(lookups)
            pairs = (pair for each in to_read for pair in (each.pair, *each.close_pairs))
            readings = reader.read_words(pairs, head.projection, run)
            close = {pair: reading.log_probabilities for pair, reading in readings.items()}
            return [head.judge(each, readings[each.pair], close) for each in to_keep]
    judge = models.judge(plan.judge, plan.options.scoring_version)

    def judge_one(lookup: Lookup) -> Judgement:
        passage = _as_passage(_within_limit(lookup), query)
        verdict = judge.judge(_as_passage(lookup.statement.text, query), [passage], run).verdicts
        clash = max(match.clash for match in lookup.matches)
        support, against = overrule(verdict[0, 0], np.array(clash)).tolist()
        doubt = 1 - support
        return Judgement(against + _SILENT * (doubt - against), against / max(doubt, 1e-9))

    return parallel_map(judge_one, list(lookups), run)


def _within_limit(lookup: Lookup) -> str:
    """The passage, less its least telling segments if `/estimate` didn't allow for them."""
    for count in range(len(lookup.chosen), 0, -1):
        passage = lookup.index.passage(lookup.chosen[:count])
        if size(prompts.quote(passage)) <= MOST_PASSAGE_BYTES:
            break
    return passage


def _as_passage(text: str, query: str | None) -> Passage:
    return Passage(text, (text,), np.zeros((1, 0), np.float32), query)
